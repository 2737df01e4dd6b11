"""Printing that survives any terminal, pipe or encoding."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from typing import TextIO
from unicodedata import normalize

from gd_regression.support.display import WIDTH, Block, as_text, plain

LOOKALIKES = {"─": "-", "−": "-", "–": "-", "·": "*", "×": "x", "²": "^2", "³": "^3", "⁻": "^-", "…": "...", "≤": "<="}
LOOKALIKES |= {"λ": "lambda", "κ": "kappa", "√": "sqrt ", "Σ": "sum ", "←": "<-", "→": "->", "∂": "d", "ŷ": "y^"}


def prepare_streams() -> None:
    """Redirected output on Windows is not UTF-8: spell out what it cannot hold."""
    codecs.register_error("lookalike", _lookalike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lookalike")


def show(blocks: list[Block]) -> None:
    width = min(max(get_terminal_size().columns, WIDTH), 120) if sys.stdout.isatty() else WIDTH
    say(as_text(blocks, width), sys.stdout)


def remark(text: str) -> None:
    """One line on standard error, unwrapped, so that a path in it can be copied."""
    say(plain(text), sys.stderr)


def say(text: str, stream: TextIO) -> None:
    with tolerant(stream):
        print(text, file=stream, flush=True)


@contextmanager
def tolerant(stream: TextIO) -> Iterator[None]:
    """A reader that has seen enough, such as `head`, is no error."""
    try:
        yield
    except OSError as error:
        # Python flushes once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    spelt = (LOOKALIKES.get(each) or normalize("NFKD", each).encode("ascii", "ignore").decode() for each in letters)
    return "".join(each or "?" for each in spelt), error.end
