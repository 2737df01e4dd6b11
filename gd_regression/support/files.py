"""Write files so that a failure or Ctrl-C leaves the earlier ones whole."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode, rmtree

from gd_regression.support.errors import InputError

PathLike = str | os.PathLike[str]


class WriteError(InputError):
    """Something could not be written. Its cause is the system's own error."""


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn a failure to write into one clear message, which names `path` and never a draft of it."""
    try:
        yield
    except OSError as error:
        raise WriteError(_explained(path, error)) from error
    except WriteError as error:
        if isinstance(cause := error.__cause__, OSError) and ".draft-" in str(error):
            raise WriteError(_explained(path, cause)) from cause
        raise


def _explained(path: PathLike, error: OSError) -> str:
    remedy = "Choose another place."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Free some space, or choose another place."
    elif isinstance(error, PermissionError):
        remedy = "Close it if another program has it open, or choose another place."
    return f"Cannot write {path}: {error.strerror or error}. {remedy}"


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Make the folder if need be. If the block fails, folders made for its sake go again."""
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for place in made:
            with suppress(OSError):
                place.rmdir()
        raise


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`.

    `tempfile` will not do on Windows. It retries for hours where it may not write, and its folders are private to
    their owner, as every file moved out of them would stay.
    """
    drafts = folder / f".draft-{os.urandom(6).hex()}"
    with making(folder):
        try:
            drafts.mkdir()
            yield drafts
        finally:
            rmtree(drafts, ignore_errors=True)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a draft's path, with the same name. The draft replaces `path` only if the block ends well."""
    target = Path(os.path.realpath(path))
    with writing(path), drafts_in(target.parent) as drafts:
        draft = drafts / Path(path).name
        if target.is_file():  # first, so that what replaces a private file is never open to others
            draft.touch()
            copymode(target, draft)
        yield draft
        draft.replace(target)


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse a file that cannot be written, or that is one of the job's own inputs."""
    check_writable(path)
    if Path(path).exists() and any(is_file(source) and Path(source).samefile(path) for source in inputs):
        raise InputError(f"Writing {path} would overwrite the input. Choose another name.")


def check_writable(path: PathLike) -> None:
    """Refuse a file that cannot be written: now, rather than after the work."""
    target = Path(os.path.realpath(path))
    with writing(path):
        if os.fspath(path).endswith(("/", os.sep)) or (_exists(target) and not target.is_file()):
            raise InputError(f"Cannot write {path}: it is not a file. Choose another name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
        _try_writing_in(target.parent)


def check_writable_folder(path: PathLike) -> None:
    folder = Path(os.path.realpath(path))
    with writing(path):
        if _exists(folder) and not folder.is_dir():
            raise InputError(f"Cannot write {path}: it is not a folder. Choose another name.")
        _try_writing_in(folder)


def _exists(path: Path) -> bool:
    """Unlike `Path.exists`, it raises for a name that could never be made, such as one too long."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return bool(path.stat())
    return False


def _try_writing_in(folder: Path) -> None:
    """Leaves nothing behind, not even the folder."""
    with drafts_in(next(place for place in (folder, *folder.parents) if place.exists())):
        pass


def is_file(path: PathLike) -> bool:
    """Like `Path.is_file`, but for any text at all, even one too long to be a path."""
    with suppress(OSError):
        return Path(path).is_file()
    return False
