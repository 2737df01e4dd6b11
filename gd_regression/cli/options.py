"""Command-line options, generated from the settings."""

from typing import Any

import click

from gd_regression.jobs.config.settings import OPTIONS, flag, is_on_by_default, is_switch, our_name
from gd_regression.support.errors import listing
from gd_regression.support.spelling import Option


def options_of(command: str) -> dict[str, Option]:
    return {key: option for key, option in OPTIONS.items() if command in option.commands}


def click_options(command: str) -> list[click.Option]:
    """Each that takes a value collects all it is given, so that a repeat is never dropped in silence."""
    return [
        click.Option([*names_of(key), key], is_flag=True)
        if is_switch(key)
        else click.Option([*names_of(key), key], multiple=True, metavar=option.metavar)
        for key, option in options_of(command).items()
    ]


def typed_options(values: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed, so that a config's keys hold wherever no option overrides them."""
    return {key: _value(key, typed) for key, typed in values.items() if typed}


def _value(key: str, typed: Any) -> Any:
    if is_switch(key):
        return not is_on_by_default(key)
    if OPTIONS[key].repeats:
        return list(typed)
    if len(set(typed)) > 1:
        remedy = " To compare several, use a config with [[runs]]." if OPTIONS[key].group == "Descent" else ""
        raise click.UsageError(f"{flag(key)} takes one value.{remedy}")
    return typed[0]


def misplaced(typed: str, command: str) -> str | None:
    """What to say of an option that is a sibling command's, or a course's word for one of ours."""
    key = our_name(typed.lstrip("-").replace("-", "_"))
    key = next((each for each in OPTIONS if typed in names_of(each)), key)
    if key not in OPTIONS:
        return None
    if command in OPTIONS[key].commands:
        return f"There is no option {typed}. Did you mean {flag(key)}?"
    instead = {"output": " Name a folder with --out.", "out": " Name a file with -o.", "lr": " Try --lr-range."}
    remedy = "" if (key, command) == ("lr", "predict") else instead.get(key, "")
    return f"{typed} is an option of {listing(OPTIONS[key].commands)}, not of {command}.{remedy}"


def names_of(key: str) -> list[str]:
    short = OPTIONS[key].short
    return [short, flag(key)] if short else [flag(key)]
