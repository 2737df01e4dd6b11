"""Command-line options, generated from the settings, and their help."""

from typing import Any

import click

from gd_regression.jobs.settings import OPTIONS, Settings, flag

GROUPS = ("Data", "Descent", "Fit", "Sweep", "Pictures", "Output", "Reading")


class Command(click.Command):
    """A command with an option for each setting that it takes, listed in groups."""

    def __init__(self, name: str, **kwargs: Any) -> None:
        super().__init__(name, **kwargs)
        for key, option in OPTIONS.items():
            if name in option.commands:
                names = [*filter(None, [option.short]), flag(key), key]
                is_flag = isinstance(Settings.model_fields[key].default, bool)
                self.params.append(
                    click.Option(names, is_flag=is_flag or None, multiple=not is_flag, metavar=option.metavar)
                )
        if name != "predict":
            self.params.append(click.Option(["--plugin"], multiple=True, metavar="FILE"))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = {group: [] for group in GROUPS}
        choices = _choices()
        for key, option in OPTIONS.items():
            if self.name in option.commands:
                typed = ", ".join(filter(None, [option.short, flag(key)]))
                text = option.help.format(**choices) + " May be repeated." * option.repeats
                rows[option.group].append((f"{typed} {option.metavar}", text))
        if self.name != "predict":
            rows["Descent"].append(("--plugin FILE", "Import a Python file that defines parts of your own."))
        for group in filter(rows.get, GROUPS):
            with formatter.section(group):
                formatter.write_dl(rows[group], col_max=22)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.name != "predict":
            list_sources(formatter)


def typed_options(values: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed, so that a config's keys hold wherever no option overrides them."""
    options: dict[str, Any] = {}
    for key, value in values.items():
        if value is True:
            options[key] = not Settings.model_fields[key].default
        elif value and OPTIONS[key].repeats:
            options[key] = list(value)
        elif value and len(set(value)) > 1:
            raise click.UsageError(f"{flag(key)} takes one value. To compare several, use a config with [[runs]].")
        elif value:
            options[key] = value[0]
    return options


def list_sources(formatter: click.HelpFormatter) -> None:
    from gd_regression.data.examples import EXAMPLES
    from gd_regression.jobs.lessons import about, lessons

    with formatter.section("Built-in examples"):
        formatter.write_dl([(name, example.about) for name, example in EXAMPLES.items()])
    with formatter.section("Lessons"):
        formatter.write_dl([(name, about(path)) for name, path in lessons().items()])


def _choices() -> dict[str, str]:
    from gd_regression.losses import Loss
    from gd_regression.optimizers import Optimizer
    from gd_regression.pictures.look import PANELS
    from gd_regression.schedules import Schedule

    families: list[Any] = [Optimizer, Schedule, Loss]
    return {family.family: ", ".join(family.choices()) for family in families} | {"panels": ", ".join(PANELS)}
