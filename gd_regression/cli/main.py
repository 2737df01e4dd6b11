"""The commands. Each calls one job and prints its result."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

import gd_regression as gd
from gd_regression.cli.commands import Commands
from gd_regression.cli.console import prepare_streams, remark, say, show, tolerant
from gd_regression.support.errors import InputError
from gd_regression.support.version import VERSION
lazy from gd_regression.jobs.commands.animate import AnimateResult
lazy from gd_regression.jobs.job import Job
lazy from gd_regression.jobs.result import Result

DONE, DIVERGED, BAD_INPUT, INTERRUPTED, TERMINATED = 0, 1, 2, 130, 143
SOURCE_HELP = "SOURCE is a table (CSV, Excel, Parquet; - for a pipe), a TOML config, a results.json, or a name below."
DEFAULT_FOLDER = {"out": True}
CONTEXT = {"help_option_names": ["-h", "--help"], "token_normalize_func": lambda word: word.replace("_", "-")}


@click.group(cls=Commands, context_settings=CONTEXT, invoke_without_command=True)
@click.version_option(VERSION, prog_name="gd-regression", message="%(prog)s %(version)s")
@click.pass_context
def commands(context: click.Context) -> None:
    """A learning-rate laboratory: gradient descent on regression, held against the exact answer.

    \b
    gd-regression run
    gd-regression diagnose points.csv --history printed.txt --lr 0.01
    gd-regression animate four_regimes --size slide -o talk.gif
    gd-regression fit homes.csv --y Price
    gd-regression run --help
    """
    if context.invoked_subcommand is None:
        say(context.get_help())


@commands.command(help=f"Compare small, good and overshooting rates.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def run(source: str | None, **options: Any) -> None:
    _report(gd.run(source, **DEFAULT_FOLDER | options))


@commands.command(help=f"Write the same runs as one GIF, WebP, MP4 or HTML file.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def animate(source: str | None, **options: Any) -> None:
    job = Job.of("animate", source, options)
    if not job.settings.output:
        raise InputError("Name the file to write with -o, as in -o descent.gif (or .webp, .mp4, .html).")
    _report(AnimateResult.of(job))


@commands.command(help=f"Give the exact fit, beside a descent that tunes itself.\n\n{SOURCE_HELP}")
@click.argument("source")
def fit(source: str, **options: Any) -> int:
    result = gd.fit(source, **DEFAULT_FOLDER | options)
    _report(result)
    return DIVERGED if result.diverged else DONE


@commands.command()
@click.argument("model")
@click.argument("table")
def predict(model: str, table: str, **options: Any) -> None:
    """Apply a model from fit --save to a table.

    Writes the table again as CSV, with the prediction and its 95% interval added: to the file after -o, or else to
    standard output. A terminal is shown the first predictions instead, unless you give -o -.
    """
    wants_csv = options.get("output") == "-" or not sys.stdout.isatty()
    if options.get("output") == "-":
        del options["output"]
    result = gd.predict(model, table, **options)
    _note(result.notes)
    if options.get("as_json"):
        say(result.to_json())
    elif not result.written and wants_csv:
        with tolerant(sys.stdout):
            result.write(sys.stdout.buffer)
    elif not result.written:
        show(result.blocks())
        remark("Add -o FILE.csv to save every row and column.")
    for sentence in result.written:
        remark(sentence)


@commands.command(help=f"Try hundreds of rates at once, and name the best.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def sweep(source: str | None, **options: Any) -> None:
    _report(gd.sweep(source, **DEFAULT_FOLDER | options))


@commands.command(help=f"Say what is wrong with a loop that you wrote.\n\n{SOURCE_HELP}")
@click.argument("source")
def diagnose(source: str, **options: Any) -> None:
    _report(gd.diagnose(source, **DEFAULT_FOLDER | options))


@commands.command(help=f"Write an offline page to drag points and tune a descent.\n\n{SOURCE_HELP}")
@click.argument("source", required=False)
def playground(source: str | None, **options: Any) -> None:
    if not options.get("output"):
        raise InputError("Name the file to write with -o, as in -o playground.html.")
    _note(gd.playground(source, **options).notes)
    remark(f"Wrote {options['output']}. Open it in a browser.")


def _report(result: Result) -> None:
    _note(result.notes)
    if result.job.settings.as_json:
        say(result.to_json())
    else:
        show(result.blocks())
    for sentence in result.written:
        remark(sentence)


def _note(notes: Iterable[str]) -> None:
    for note in notes:
        remark(f"Note: {note}")


def _take_over_process() -> None:
    """What suits a process that ends with this command."""
    # Unwinding clears the drafts away, which dying on the spot would leave.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    # A notebook hands down a backend that may not be installed here, and matplotlib then fails to import.
    os.environ.pop("MPLBACKEND", None)
    # An idle BLAS thread spins for 2²⁸ cycles before it sleeps, which costs a core 0.1 s after each large product.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    # Or pydantic would look through every installed package for them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports make many objects and no garbage. Hunting it as often as usual, and at the end, takes a fifth of the time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    prepare_streams()
    if arguments is None:
        _take_over_process()
    try:
        return commands.main(arguments, "gd-regression", standalone_mode=False, windows_expand_args=False) or DONE
    except click.Abort:
        remark("Stopped. No file was left half-written.")
        return INTERRUPTED
    except click.ClickException as error:
        message = f"{error.format_message()} See --help."
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"Cannot use {error.filename or 'a file'}: {error.strerror or error}. Check it, and try again."
    except MemoryError:
        message = "Out of memory. Use fewer rows, features or runs."
    remark(f"Error: {message}")
    return BAD_INPUT
