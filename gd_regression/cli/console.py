"""Printing that survives any terminal, pipe or encoding."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from typing import TextIO
from unicodedata import normalize

from gd_regression.support.display import WIDTH, Block, as_text, plain, respelt
from gd_regression.support.files import writing

WIDEST = 120
LOOKALIKES = {
    "─": "-",
    "−": "-",
    "–": "-",
    "·": "*",
    "×": "x",
    "±": "+-",
    "…": "...",
    "′": "'",
    "‖": "||",
    "≤": "<=",
    "¹": "^1",
    "²": "^2",
    "³": "^3",
    "⁻": "^-",
    "ᵀ": "^T",
    "ᵏ": "^k",
    "←": "<-",
    "→": "->",
    "ŷ": "y^",
    "λ": "lambda",
    "κ": "kappa",
    "π": "pi",
    "√": "sqrt ",
    "Σ": "sum ",
    "∂": "d",
}


def prepare_streams() -> None:
    """Redirected output on Windows is not UTF-8: spell out what it cannot hold. A closed stream takes anything."""
    codecs.register_error("lookalike", _lookalike)
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO())
    sys.stderr = sys.stderr or io.TextIOWrapper(io.BytesIO())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lookalike")


def show(blocks: list[Block]) -> None:
    width = min(max(get_terminal_size().columns, WIDTH), WIDEST) if sys.stdout.isatty() else WIDTH
    # Spelling out comes before the layout, since it changes the widths.
    say(as_text([respelt(block, _as_it_will_print) for block in blocks], width))


def say(text: str) -> None:
    with tolerant(sys.stdout):
        print(text)


def remark(text: str) -> None:
    """One line on standard error, unwrapped, so that a path in it can be copied."""
    with tolerant(sys.stderr):
        print(plain(text), file=sys.stderr)


@contextmanager
def tolerant(stream: TextIO) -> Iterator[None]:
    """Flush after the block. A reader that has seen enough, such as `head`, is no error."""
    with writing("the output"):
        try:
            yield
            stream.flush()
        except OSError as error:
            # Python flushes once more on exit, and would complain again.
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, stream.fileno())
            os.close(nowhere)
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe invalid
                raise


def _as_it_will_print(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "lookalike").decode(encoding)


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    spelt = (LOOKALIKES.get(each) or normalize("NFKD", each).encode("ascii", "ignore").decode() for each in letters)
    return "".join(each or "?" for each in spelt).replace("^-^", "^-"), error.end
