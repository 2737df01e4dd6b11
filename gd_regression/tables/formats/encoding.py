"""Which encoding some bytes are in."""

import chardet

# Left to choose among all it knows, chardet garbles most short Western files.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def encoding_of(content: bytes) -> str | None:
    """None if they are not text."""
    return chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)["encoding"]
