"""The lessons: the commented configs that ship with the package."""

import tomllib
from pathlib import Path

PACKAGE = Path(__file__).parents[2]


def lessons() -> dict[str, Path]:
    """An installed package has `configs` inside it, and a checkout beside it."""
    folder = next(filter(Path.is_dir, [PACKAGE / "configs", PACKAGE.parent / "configs"]))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def about(lesson: Path) -> str:
    return str(tomllib.loads(lesson.read_text(encoding="utf-8"))["title"])
