"""What is wrong with a learner's own loop, with its path drawn beside a right one."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gd_regression.jobs.config.merge import single_entry
from gd_regression.jobs.config.settings import RUN_KEYS
from gd_regression.jobs.job import Job
from gd_regression.jobs.result import FILM_FILE, Result
from gd_regression.lab.advice.remedies import Remedy
from gd_regression.lab.mistakes.printout import MAX_CHARACTERS
from gd_regression.lab.mistakes.review import review
from gd_regression.lab.runs import Runs
from gd_regression.pictures.animation import Animation
from gd_regression.support.display import Block
from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.spelling import plain
from gd_regression.tables.formats.files import encoding_of, open_file
from gd_regression.tables.table import WORKBOOK_SIGNATURES
lazy from gd_regression.tables.formats.workbook import read_rows

PROGRAMS = {".py", ".ipynb", ".r", ".m", ".jl", ".js", ".ts", ".c", ".cpp", ".cs", ".java", ".go", ".rs"}


class DiagnoseResult(Result):
    """`runs` holds a right loop and, where it differs, the learner's."""

    command = "diagnose"
    films_and_pages = (FILM_FILE,)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        history = job.settings.history
        if history is None:
            raise InputError("Give the parameters that your loop printed with --history FILE, or - for a pipe.")
        if isinstance(history, str) and history == "-" == job.settings.data:
            raise InputError("The table and the history cannot both be piped in. Put one of them in a file.")
        if _names_file(history):
            history = _read(history)
        self.review = review(job.data, history, hint=job.settings.hint, **single_entry(job.given, job.options))
        self.finding, self.departs_at = self.review.finding, self.review.departs_at
        self.loss, self.lr = self.review.loss, self.review.lr

    @cached_property
    def runs(self) -> Runs:  # type: ignore[override]
        return self.review.runs

    @property
    def remedy(self) -> Remedy | None:
        return self.review.remedy

    @cached_property
    def animation(self) -> Animation:
        style = self.job.style
        title = "Your loop is right" if self.review.proven else "Your loop, as far as its rows show"
        title = title if self.finding == "correct" else "Your loop beside a right one"
        return Animation(self.runs, replace(style, title=style.title or title))

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.job.notes, *self.data.notes, *self.review.notes)

    def _draw(self, path: Path) -> None:
        self.animation.save(path)

    def config(self, folder: Path) -> dict[str, Any]:
        """The history itself is kept, since the learner's next try will write over its file."""
        shared = {key: value for key, value in super().config(folder).items() if key not in (*RUN_KEYS, "runs")}
        found = self.review.found
        return shared | dict(plain(found.stated)) | {"history": found.text.removesuffix("\n") + "\n"}

    def details(self) -> dict[str, Any]:
        return {"diagnosis": self.review.to_dict()}

    def blocks(self) -> list[Block]:
        return self.review.blocks()

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (self.animation._repr_html_() if self.job.settings.pictures else "")


def _names_file(history: Any) -> bool:
    return isinstance(history, os.PathLike) or (isinstance(history, str) and "\n" not in history)


def _read(path: str | os.PathLike[str]) -> str:
    file = open_file(path)
    if Path(path).suffix.lower() in PROGRAMS:  # its constants would pass for a row of parameters
        raise InputError(f"{file.name} is a program. Run it, and give --history the parameters that it prints.")
    refuse_above(MAX_CHARACTERS, file.size, "bytes of history", "Give its first few thousand rows.")
    if file.start(4) in WORKBOOK_SIGNATURES:
        return "\n".join("\t".join(row.cells) for row in read_rows(file, None)[0])
    content = file.start(file.size)
    if content and not (encoding := encoding_of(content)):
        raise InputError(f"{file.name} is not text. Give the history as it was printed, as CSV or as a workbook.")
    return content.decode(encoding or "ascii", errors="replace") if content else ""


def diagnose(source: Any, history: Any = None, **options: Any) -> DiagnoseResult:
    """Say what is wrong with your own loop, as `gd-regression diagnose` does.

    `source` is the data, as for `run`. `history` holds the parameters after each update: a list, an array, a frame,
    printed text, or a file. It may also be your function: `step(params, x, y, lr)`, which returns the next
    parameters, or `gradient(params, x, y)`. Give `lr`, `loss`, `optimizer` and `start` if you know them.
    """
    return DiagnoseResult.perform(source, options | {"history": history})
