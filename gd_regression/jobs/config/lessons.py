"""The lessons: the commented configs that ship with the package."""

from importlib.resources import files
from pathlib import Path


def lessons() -> dict[str, Path]:
    found = sorted(Path(str(entry)) for entry in files("gd_regression.configs").iterdir())
    return {path.stem: path for path in found if path.suffix == ".toml"}


def about(lesson: Path) -> str:
    """Its first line."""
    return lesson.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
