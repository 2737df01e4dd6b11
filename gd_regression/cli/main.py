"""The commands. Each calls one job and prints its result."""

import runpy
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from gd_regression.cli.console import prepare_streams, remark, say, show, tolerant
from gd_regression.cli.options import Command, list_sources, typed_options
from gd_regression.support.errors import InputError
from gd_regression.support.version import VERSION

if TYPE_CHECKING:
    from gd_regression.jobs.result import Result

DIVERGED, BAD_INPUT, INTERRUPTED = 1, 2, 130
SOURCE_HELP = "SOURCE is a table (CSV, Excel, Parquet; - for a pipe), a TOML config, a results.json, or a name below."


class Commands(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        list_sources(formatter)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]}, invoke_without_command=True)
@click.version_option(VERSION, prog_name="gd-regression", message="%(prog)s %(version)s")
@click.pass_context
def commands(context: click.Context) -> None:
    """A learning-rate laboratory: gradient descent on regression, held against the exact answer.

    \b
    gd-regression run
    gd-regression run homes.csv --x SquareFeet --y Price
    gd-regression run --help
    """
    if context.invoked_subcommand is None:
        say(context.get_help(), sys.stdout)


@commands.command(help=f"Compare small, good and overshooting rates.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def run(source: str | None, **typed: Any) -> None:
    from gd_regression.jobs.run import run

    _report(run(source, **{"out": True} | _options(typed)))


@commands.command(help=f"Write the same runs as one GIF, WebP, MP4 or HTML file.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def animate(source: str | None, **typed: Any) -> None:
    from gd_regression.jobs.animate import animated

    _report(animated(source, _options(typed), needs_output=True))


@commands.command(help=f"Give the exact fit, beside a descent that tunes itself.\n\n{SOURCE_HELP}")
@click.argument("source")
def fit(source: str, **typed: Any) -> int:
    from gd_regression.jobs.fit import fit

    result = fit(source, **{"out": True} | _options(typed))
    _report(result)
    return DIVERGED if result.diverged else 0


@commands.command()
@click.argument("model")
@click.argument("table")
def predict(model: str, table: str, **typed: Any) -> None:
    """Apply a model from fit --save to a table.

    Writes the table again as CSV, with the prediction and its 95% interval added: to the file after -o, or else to
    standard output.
    """
    from gd_regression.jobs.predict import predict

    result = predict(model, table, **_options(typed))
    for note in result.notes:
        remark(f"Note: {note}")
    if typed["as_json"]:
        say(result.to_json(), sys.stdout)
    elif not result.written and sys.stdout.isatty():
        show(result.blocks())
        remark("Add -o FILE.csv to save every row and column.")
    elif not result.written:
        with tolerant(sys.stdout):
            result.write(sys.stdout.buffer)
            sys.stdout.flush()
    for sentence in result.written:
        remark(sentence)


@commands.command(help=f"Try hundreds of rates at once, and name the best.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def sweep(source: str | None, **typed: Any) -> None:
    from gd_regression.jobs.sweep import sweep

    _report(sweep(source, **{"out": True} | _options(typed)))


def _options(typed: dict[str, Any]) -> dict[str, Any]:
    for path in typed.pop("plugin", ()):
        try:
            runpy.run_path(path, run_name="plugin")
        except Exception as error:
            raise InputError(f"--plugin {path} failed with {type(error).__name__}: {error}. Mend the file.") from None
    return typed_options(typed)


def _report(result: "Result") -> None:
    for note in result.notes:
        remark(f"Note: {note}")
    if result.job.settings.as_json:
        say(result.to_json(), sys.stdout)
    else:
        show(result.blocks())
    for sentence in result.written:
        remark(sentence)


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        return commands.main(arguments, "gd-regression", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort:
        remark("Stopped. Earlier results are as they were.")
        return INTERRUPTED
    except click.ClickException as error:
        message = f"{error.format_message()} See --help."
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    except MemoryError:
        message = "Out of memory. Use fewer rows, features or runs."
    remark(f"Error: {message}")
    return BAD_INPUT
