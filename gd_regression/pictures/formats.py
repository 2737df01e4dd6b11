"""The kinds of picture file."""

from collections.abc import Sequence
from pathlib import Path

from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike

FILMS = (".gif", ".webp", ".mp4")
STILLS = (".png", ".svg", ".pdf")
PAGE = ".html"


def suffix_of(path: PathLike, known: Sequence[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"Cannot tell what kind of picture {path} should be. End its name in {', '.join(known)}.")
    return suffix
