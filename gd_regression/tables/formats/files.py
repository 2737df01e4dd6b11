"""A file, pipe or standard input as bytes that can be read more than once, and their encoding."""

import io
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gd_regression.support.errors import InputError

# Left to choose among all it knows, chardet garbles most short Western files.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], BinaryIO]

    def start(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)


def open_file(source: str | os.PathLike[str]) -> File:
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _held("standard input", sys.stdin.buffer.read())
    try:
        with (path := Path(source).absolute()).open("rb") as stream:
            if not path.is_file():
                return _held(os.fspath(source), stream.read())
        return File(os.fspath(source), path.stat().st_size, lambda: path.open("rb"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot open {os.fspath(source)!r}: {reason}. Give the path of a table file.") from None


def encoding_of(content: bytes) -> str | None:
    """None if they are not text."""
    import chardet

    return chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)["encoding"]


def _held(name: str, content: bytes) -> File:
    return File(name, len(content), lambda: io.BytesIO(content))
