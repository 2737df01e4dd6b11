"""How click's commands are fitted out. Settings are imported only for the command in use, so --version is quick."""

from functools import cached_property
from typing import Any

import click

from gd_regression.cli.console import say
from gd_regression.cli.plugins import load_plugin
from gd_regression.support.errors import suggestion
from gd_regression.support.files import is_file
lazy from gd_regression.cli.help import brief, choices, full
lazy from gd_regression.cli.options import click_options, misplaced, typed_options
lazy from gd_regression.data.examples import EXAMPLES
lazy from gd_regression.jobs.config.lessons import about, lessons

HELP_ALL = "--help-all"
UNBROKEN = "\N{NON-BREAKING HYPHEN}"
"""Click breaks lines at hyphens, which would cut names in two."""


class Helpful(click.Command):
    """Prints its help as results are printed, so that a closed pipe is no error."""

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if option := super().get_help_option(ctx):
            option.callback = _show_help
        return option


class Command(Helpful):
    """A command with an option for each setting that it takes. Its function is called with those that were typed."""

    allow_extra_args = True  # to refuse them with a remedy

    @property
    def trains(self) -> bool:
        return self.name != "predict"

    @cached_property
    def options(self) -> list[click.Option]:
        options = click_options(str(self.name))
        options.append(click.Option([HELP_ALL], is_flag=True, is_eager=True, expose_value=False, callback=_show_help))
        return [*options, click.Option(["--plugin"], multiple=True)] if self.trains else options

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self.options]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise click.UsageError(misplaced(error.option_name, str(self.name)) or error.format_message()) from None

    def invoke(self, ctx: click.Context) -> Any:
        if ctx.args:
            remedy = "Repeat an option for each of its values (--x a --x b), and put a name with spaces in quotes."
            if self.name == "diagnose" and not ctx.params["history"]:
                remedy = "Put --history before the file that your loop printed."
            raise click.UsageError(f"There is no place for {ctx.args[0]!r}. {remedy}")
        for path in ctx.params.pop("plugin", ()):
            load_plugin(path)
        arguments = {argument.name: ctx.params.pop(argument.name) for argument in self.params if argument.name}
        ctx.params = arguments | typed_options(ctx.params)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name = str(self.name)
        _write(formatter, full(name) if HELP_ALL in ctx.meta else brief(name))
        if self.trains:
            sources = [("Examples", ", ".join(EXAMPLES)), ("Lessons", ", ".join(lessons()))]
            _write(formatter, {"Names": choices(name) + sources})
            formatter.write("\ngd-regression --help says what each example and lesson is.")


class Commands(Helpful, click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.commands and not ctx.resilient_parsing:
            remedy = f"Put one first, as in: gd-regression run {name}." if is_file(name) else ""
            raise click.UsageError(f"There is no command {name!r}. {remedy or suggestion(name, self.commands)}")
        return self.commands.get(name)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        examples = [(name, example.about) for name, example in EXAMPLES.items()]
        titles = [(name, about(path)) for name, path in lessons().items()]
        _write(formatter, {"Built-in examples": examples, "Lessons": titles})


def _show_help(context: click.Context, option: click.Parameter, asked: bool) -> None:
    if asked:
        context.meta.update(dict.fromkeys(option.opts))
        say(context.get_help())
        context.exit()


def _write(formatter: click.HelpFormatter, sections: dict[str, list[tuple[str, str]]]) -> None:
    for heading, rows in sections.items():
        with formatter.section(heading):
            formatter.write_dl([(term, text.replace("-", UNBROKEN)) for term, text in rows], col_max=22)
    formatter.buffer = [piece.replace(UNBROKEN, "-") for piece in formatter.buffer]
