"""The results folder. It holds the outputs of one job, whole, and never loses a file of the user's."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from gd_regression.support.errors import InputError
from gd_regression.support.files import check_writable, writing

MANIFEST = ".gd-regression.json"
"""Lists the checksum of each file that we wrote. Any other file, or one of these once edited, is the user's."""
LOCK = ".gd-regression.lock"

Writer = Callable[[Path], object]


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or in which one of these names is taken by the user's own file."""
    check_writable(folder, folder=True)
    if folder.exists():
        with writing(folder), FileLock(folder / LOCK):
            _our_files(folder, names)


def write_folder(folder: Path, writers: Mapping[str, Writer]) -> None:
    """Write every file aside, then swap them in for the earlier ones."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            for name, write in writers.items():
                with writing(folder / name):
                    write(new / name)
            (new / MANIFEST).write_text(json.dumps({name: _checksum(new / name) for name in writers}, indent=1))
            with FileLock(folder / LOCK):
                earlier = _our_files(folder, writers) + [MANIFEST] * (folder / MANIFEST).exists()
                leaving = [(folder / name, old / name) for name in earlier]
                _move_all_or_none(leaving + [(new / name, folder / name) for name in [MANIFEST, *writers]])


def _our_files(folder: Path, wanted: Iterable[str]) -> list[str]:
    listed: dict[str, str] = {}
    with suppress(FileNotFoundError, TypeError, ValueError):
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    present = {path.name: path for path in folder.iterdir()}
    ours = [
        name
        for name, path in present.items()
        if name in listed and path.is_file() and not path.is_symlink() and _checksum(path) == listed[name]
    ]
    for name in wanted:
        if name not in ours and (name in present or (folder / name).exists()):
            why = "has been edited since it was written" if name in listed else "is not from an earlier run"
            raise InputError(f"{folder / name} {why}, and would be overwritten. Move it, or choose another --out.")
    return ours


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
