"""Time one contender in a process of its own, so that neither memory nor idle threads carry over to the next."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

Work = Callable[[], Any]
"""The part that is timed. It returns its answer."""
Contender = Callable[[], Work]
"""Imports, and makes the data; none of that is timed."""

SECONDS_OF_REPEATS = 1.0
SLOW_SECONDS = 6.0
"""In a peer's call this slow, warming up is lost in the noise. One of ours may have spent it all on compiling."""


class Measurement(NamedTuple):
    first: float
    """Seconds for the first call, which compiles or loads what was compiled."""
    seconds: float
    """The median of the later calls, or the first if it was too slow to repeat."""
    megabytes: float
    """The process's peak, libraries and data included."""
    answer: Any


def measure(contender: Contender, most_calls: int, too_slow: float = np.inf) -> Measurement:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_measure, contender, most_calls, too_slow).result()


def _measure(contender: Contender, most_calls: int, too_slow: float) -> Measurement:
    work = contender()
    times: list[float] = []
    for _ in range(most_calls):
        start = perf_counter()
        answer = np.asarray(work(), dtype=float)
        times.append(perf_counter() - start)
        if times[0] > too_slow or sum(times[1:]) > SECONDS_OF_REPEATS:
            break
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Measurement(times[0], float(np.median(times[1:] or times)), megabytes, answer)
