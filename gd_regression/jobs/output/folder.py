"""The results folder. It holds the outputs of one job, whole, and never loses a file of the user's."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from hashlib import file_digest
from pathlib import Path

from filelock import FileLock

from gd_regression.support.errors import InputError
from gd_regression.support.files import check_writable_folder, drafts_in, writing

MANIFEST = ".gd-regression.json"
"""Lists the checksum of each file that we wrote. Any other file, or one of these once edited, is the user's."""
LOCK = ".gd-regression.lock"

Writer = Callable[[Path], object]


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or in which one of these names is taken by the user's own file."""
    check_writable_folder(folder)
    if folder.exists():
        # Taking the lock would leave its file behind. Where there is none, no other job has been here.
        with writing(folder), FileLock(folder / LOCK) if (folder / LOCK).exists() else nullcontext():
            _our_files(folder, names)


def write_folder(folder: Path, writers: Mapping[str, Writer]) -> list[str]:
    """Write every file aside, then swap them in for the earlier ones. Returns the earlier names that are gone."""
    with writing(folder), drafts_in(folder) as drafts:
        new, old = drafts / "new", drafts / "old"
        new.mkdir()
        old.mkdir()
        for name, write in writers.items():
            with writing(folder / name):
                write(new / name)
        (new / MANIFEST).write_text(json.dumps({name: _checksum(new / name) for name in writers}, indent=1))
        with FileLock(folder / LOCK):
            earlier = _our_files(folder, writers)
            # In this order the manifest lists whatever is in the folder, even if the process is killed half-way.
            leaving = [(folder / name, old / name) for name in [*earlier, MANIFEST] if (folder / name).exists()]
            arriving = [(new / name, folder / name) for name in [MANIFEST, *writers]]
            _move_all_or_none(leaving + arriving, folder)
    return [name for name in earlier if name not in writers]


def _our_files(folder: Path, wanted: Iterable[str]) -> list[str]:
    """The files of an earlier job that are still as it wrote them. Refuses if a wanted name belongs to any other."""
    present = {path.name for path in folder.iterdir()}
    listed: dict[str, str] = {}
    with suppress(FileNotFoundError, TypeError, ValueError):
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    ours = [name for name in listed if name in present and _is_unchanged(folder / name, listed[name])]
    for name in wanted:
        if name not in ours and (name in present or (folder / name).exists()):  # some disks ignore case
            why = "has been edited since it was written" if name in listed else "is not from an earlier run"
            raise InputError(f"{folder / name} {why}, and would be overwritten. Move it, or choose another --out.")
    return ours


def _move_all_or_none(moves: list[tuple[Path, Path]], folder: Path) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            with writing(folder / source.name):
                source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _is_unchanged(path: Path, checksum: str) -> bool:
    return path.is_file() and not path.is_symlink() and _checksum(path) == checksum


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
