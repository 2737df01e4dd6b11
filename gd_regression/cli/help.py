"""What a command's help shows: its common options in full, and the names of all else."""

from collections.abc import Iterable

from gd_regression.cli.options import names_of, options_of
from gd_regression.jobs.config.settings import OPTIONS, flag
from gd_regression.losses import Loss
from gd_regression.optimizers import Optimizer
from gd_regression.pictures.style import PANELS
from gd_regression.schedules import Schedule
from gd_regression.support.part import Part
lazy from gd_regression.lab.mistakes.review import is_followed

Rows = list[tuple[str, str]]

GROUPS = ("Your loop", "Data", "Descent", "Fit", "Sweep", "Pictures", "Output", "Reading")
COMMON = {
    "run": ("y", "x", "lr", "steps", "loss", "optimizer", "scale", "batch_size", "explain", "out"),
    "animate": ("output", "y", "x", "lr", "steps", "optimizer", "size", "layout", "title"),
    "fit": ("y", "x", "test_size", "category", "degree", "loss", "ridge", "lasso", "at", "save"),
    "predict": ("output", "as_json"),
    "sweep": ("y", "x", "optimizer", "loss", "batch_size", "steps", "lr_range", "vary"),
    "diagnose": ("history", "lr", "hint", "y", "x", "start", "optimizer"),
    "playground": ("output", "y", "x", "lr", "loss", "title"),
}
PLUGIN = ("--plugin FILE", "Import a Python file that defines parts of your own.")


def brief(command: str) -> dict[str, Rows]:
    """The sections of --help."""
    rare = [key for key in options_of(command) if key not in COMMON[command]]
    more = [(group, ", ".join(map(flag, keys))) for group, keys in _grouped(rare).items()]
    if command != "predict":
        more.append(("Your parts", "--plugin"))
    return {
        "Common options": [_row(key, command) for key in COMMON[command]],
        "More options, which --help-all explains": more,
    }


def full(command: str) -> dict[str, Rows]:
    """The sections of --help-all."""
    sections = {group: [_row(key, command) for key in keys] for group, keys in _grouped(options_of(command)).items()}
    return sections | ({"Your parts": [PLUGIN]} if command != "predict" else {})


def choices(command: str) -> Rows:
    """The names that its options take."""
    families: list[type[Part]] = [Optimizer, Schedule, Loss]
    names = {family.family: _taken(family, command) for family in families} | {"panels": list(PANELS)}
    return [(flag(key), ", ".join(each)) for key, each in names.items() if key in options_of(command)]


def _taken(family: type[Part], command: str) -> list[str]:
    return [name for name, part in family.choices().items() if command != "diagnose" or is_followed(part())]


def _grouped(keys: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    for key in keys:
        groups[OPTIONS[key].group].append(key)
    return {group: members for group, members in groups.items() if members}


def _row(key: str, command: str) -> tuple[str, str]:
    option = OPTIONS[key]
    repeats = option.repeats and not (command in ("fit", "diagnose") and option.group == "Descent")
    explained = f"{option.help} May be repeated." if repeats else option.help
    return f"{', '.join(names_of(key))} {option.metavar}", explained
