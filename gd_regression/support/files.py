"""Write files so that a failure or Ctrl-C leaves the earlier ones whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from gd_regression.support.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn a failure to write into one clear message."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError(f"Cannot write {path}: {reason}. Choose another place, or mend that and try again.") from None


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a draft's path, with the same name. The draft replaces `path` only if the block ends well."""
    target = Path(os.path.realpath(path))
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=target.parent) as drafts:
            draft = Path(drafts, Path(path).name)
            yield draft
            draft.replace(target)


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse a file that cannot be written, or that is one of the job's own inputs."""
    check_writable(path)
    if Path(path).exists() and any(Path(source).exists() and Path(source).samefile(path) for source in inputs):
        raise InputError(f"Writing {path} would overwrite the input. Choose another name.")


def check_writable(path: PathLike, *, folder: bool = False) -> None:
    """Fail now, rather than after the work. Leaves nothing behind."""
    target = Path(os.path.realpath(path))
    with writing(path):
        if target.exists() and not (target.is_dir() if folder else target.is_file()):
            raise InputError(f"Cannot write {path}: it is not a {'folder' if folder else 'file'}. Choose another name.")
        nearest = next(place for place in [target] * folder + list(target.parents) if place.exists())
        TemporaryFile(dir=nearest).close()
