"""The results folder. It holds the latest job, whole, keeps the earlier ones, and never loses a file of the user's."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from hashlib import file_digest
from pathlib import Path

lazy from filelock import FileLock

from gd_regression.jobs.config.replay import EARLIER, RESULT_FILE
from gd_regression.support.errors import InputError
from gd_regression.support.files import check_writable_folder, drafts_in, making, writing

MANIFEST = ".gd-regression.json"
"""Lists the checksum of each file that we wrote. Any other file, or one of these once edited, is the user's."""
LOCK = ".gd-regression.lock"

Writer = Callable[[Path], object]


def check_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder that cannot be written, or in which the job would displace its input or a user's own file."""
    check_writable_folder(folder)
    if folder.exists():
        # Taking the lock would leave its file behind. Where there is none, no other job has been here.
        with writing(folder), FileLock(folder / LOCK) if (folder / LOCK).exists() else nullcontext():
            if _our_files(folder, names, inputs):
                check_writable_folder(folder / EARLIER)


def write_folder(folder: Path, writers: Mapping[str, Writer], inputs: Sequence[Path] = ()) -> Path | None:
    """Write every file aside, then swap them in. Returns where the earlier job now is, unless it was this one."""
    with writing(folder), drafts_in(folder) as drafts:
        new, old = drafts / "new", drafts / "old"
        new.mkdir()
        old.mkdir()
        for name, write in writers.items():
            with writing(folder / name):
                write(new / name)
        written = {name: checksum(new / name) for name in writers}
        (new / MANIFEST).write_text(json.dumps(written, indent=1))
        with FileLock(folder / LOCK):
            earlier = _our_files(folder, writers, inputs)
            # A result holds all its settings, so an equal one is the same job. It may have had more pictures, though.
            repeated = earlier.keys() <= written.keys() and earlier.get(RESULT_FILE) == written.get(RESULT_FILE)
            kept = _next_place(folder) if earlier and not repeated else None
            # In this order the manifest lists whatever is in the folder, even if the process is killed half-way.
            leaving = [(folder / name, old / name) for name in [*earlier, MANIFEST] if (folder / name).exists()]
            arriving = [(new / name, folder / name) for name in [MANIFEST, *writers]]
            with making(kept.parent) if kept else nullcontext():
                _move_all_or_none([*leaving, *([(old, kept)] if kept else []), *arriving], folder)
    return kept


def _next_place(folder: Path) -> Path:
    """For the job that is now in the folder: earlier/1-run, earlier/2-fit, and so on."""
    numbers = (path.name.partition("-")[0] for path in (folder / EARLIER).glob("*"))
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    command = None
    with suppress(OSError), (folder / RESULT_FILE).open(encoding="latin-1") as stream:
        command = re.search(r'"command": "([a-z]+)"', stream.read(200))
    return folder / EARLIER / f"{last + 1}-{command[1] if command else 'job'}"


def _our_files(folder: Path, wanted: Iterable[str], inputs: Sequence[Path]) -> dict[str, str]:
    """The files of an earlier job that are still as it wrote them. Refuses if a wanted name belongs to any other."""
    present = {path.name for path in folder.iterdir()}
    listed: dict[str, str] = {}
    with suppress(FileNotFoundError, TypeError, ValueError):
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    ours = {name: listed[name] for name in listed if name in present and _is_unchanged(folder / name, listed[name])}
    for name in ours:
        if any(each.exists() and each.samefile(folder / name) for each in inputs):
            raise InputError(f"Writing to {folder} would move the input itself, {name}, away. Choose another --out.")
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


def _is_unchanged(path: Path, expected: str) -> bool:
    return path.is_file() and not path.is_symlink() and checksum(path) == expected


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
