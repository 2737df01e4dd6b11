"""A progress bar that appears only once work has lasted a second, and only where someone is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

PATIENCE_SECONDS = 1.0


@contextmanager
def progress(total: int, label: str, unit: str = "step") -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each further amount of work done."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due = monotonic() + PATIENCE_SECONDS
    bar: Any = None
    done = 0

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif watched and monotonic() > due:
            from tqdm import tqdm

            bar = tqdm(total=total, initial=done, desc=label, unit=unit, unit_scale=total > 9999, leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
