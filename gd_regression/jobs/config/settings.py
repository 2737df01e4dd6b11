"""Every setting of a job, once. Each is a flag, a config key and a keyword. The descent's come from `Options`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from gd_regression.jobs.config.types import ColumnKey, FilePath, Number, Rows, Several, Share, Whole
from gd_regression.lab import options as descent
from gd_regression.support.spelling import DESCENDING, TRAINING, Option, as_flags, flag_of

FOLDER = ("run", "fit", "sweep", "diagnose")
FILMED = ("run", "animate", "diagnose")
EVERY = (*DESCENDING, "predict")

DESTINATIONS = ("out", "output", "save", "save_config")
"""The settings that name something to write."""
ORIGIN = ("fingerprint", "rows_dropped", "places")
"""What a result records of its table. Users do not set these."""
NAMES_ELSEWHERE = {
    "lr": ("rate", "rates", "learning_rate", "learning_rates", "alpha", "eta", "eta0"),
    "steps": ("iterations", "iters", "max_iter", "n_iter"),
    "seed": ("random_state",),
    "tolerance": ("tol",),
    "x": ("features",),
    "y": ("target",),
    "weights": ("weight", "sample_weight"),
    "data": ("file", "path", "table", "csv"),
}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    name: str | list[str] | None = None


def _descent_field(key: str) -> Any:
    """Here an option is only turned from text into its type. `Options` then checks what it means."""
    option, default = descent.OPTIONS[key], getattr(descent.Options, key)
    if isinstance(default, bool):
        return Annotated[bool, option], default
    types: dict[Any, Any] = {int: Whole, int | None: Whole, float: Number, descent.Strength: Number | Literal["auto"]}
    typed: Any = Annotated[list[Any], Several] if option.repeats else types.get(descent.HINTS[key].__origin__, Any)
    return Annotated[typed | None, option], None


if TYPE_CHECKING:
    RunSettings = _Strict
else:  # what one `[[runs]]` entry may set; None means the default
    RunSettings = create_model("RunSettings", __base__=_Strict, **{key: _descent_field(key) for key in descent.OPTIONS})


class Settings(RunSettings):
    name: str | None = None
    """Of the job, and so of its results folder."""
    data: Annotated[
        FilePath | None, Option("Data", "TABLE", "Use this table in place of a config's or a result's own.", DESCENDING)
    ] = None
    points: Rows = None
    fingerprint: str | None = None
    """In a result: a checksum of the table that it came from."""
    rows_dropped: Annotated[Whole, Field(ge=0)] = 0
    """In a result that holds its points: how many incomplete rows stood among them."""
    places: dict[Literal["line", "row"], list[Annotated[int, Field(ge=1, lt=2**53)]]] = Field(default_factory=dict)
    """And where each point stood in its table."""
    y: Annotated[
        ColumnKey | None,
        Option("Data", "COL", "The column to predict: a name, a position from 1, or as in log(y).", DESCENDING),
    ] = None
    x: Annotated[
        Annotated[list[ColumnKey], Several] | None,
        Option(
            "Data",
            "COL",
            "A column to predict from, or as in log(u) or u*v. By default, all others.",
            DESCENDING,
            repeats=True,
        ),
    ] = None
    weights: Annotated[
        ColumnKey | None, Option("Data", "COL", "How much each row counts: a column, or as in 1/sd^2.")
    ] = None
    degree: Annotated[
        Whole | Literal["auto"] | None,
        Option("Data", "N", "Fit powers of each numeric x up to N. auto chooses N by cross-validation."),
    ] = None
    intercept: Annotated[bool, Option("Data", "", "Fit through the origin.")] = True
    test_size: Annotated[Share | None, Option("Data", "F", "Hold out this share of the rows, as in 0.2.")] = None
    test_rows: Annotated[
        Literal["random", "last"] | None,
        Option("Data", "WHICH", "random (default), or last for a series: folds then run forward in time too."),
    ] = None
    category: Annotated[
        Annotated[list[ColumnKey], Several] | None,
        Option("Data", "COL", "A column whose numbers are codes for categories.", repeats=True),
    ] = None
    names: Annotated[
        str | list[str] | None, Option("Reading", "A,B", "Name the columns of a table that has no header.", EVERY)
    ] = None
    header: Annotated[
        Whole | None, Option("Reading", "LINE", "The line that names the columns; 0 if none does.", EVERY)
    ] = None
    all_rows: Annotated[bool, Option("Reading", "", "Keep rows that look like totals or notes.", EVERY)] = False
    missing: Annotated[
        Annotated[list[str | Number], Several] | None,
        Option("Reading", "CODE", "A value that means missing, as in -999; none if all are real.", EVERY, repeats=True),
    ] = None
    sheet: Annotated[ColumnKey | None, Option("Reading", "SHEET", "A workbook's sheet.", EVERY)] = None
    encoding: Annotated[str | None, Option("Reading", "NAME", "For text in an unusual encoding.", EVERY)] = None
    decimal: Annotated[str | None, Option("Reading", "MARK", "'.' or ',', where the file leaves doubt.", EVERY)] = None
    date_format: Annotated[
        str | None, Option("Reading", "FORMAT", "day-first, month-first, or a pattern like %d/%m/%Y.", EVERY)
    ] = None

    runs: list[RunSettings] = Field(default_factory=list)
    explain: Annotated[
        Annotated[Whole, Field(ge=1)] | None,
        Option("Output", "N", "Work the first N updates out as on paper.", ("run", "fit")),
    ] = None

    at: Annotated[Any, Option("Fit", "X", "Predict here: 3, or Area=1500,Town=Leeds.", ("fit",), repeats=True)] = None
    line: Annotated[Any, Option("Fit", "A,B", "Set a line of your own beside the best one.", ("fit",))] = None
    save: Annotated[FilePath | None, Option("Fit", "FILE", "Save the model, for predict.", ("fit",))] = None

    lr_range: Annotated[Any, Option("Sweep", "LOW,HIGH", "The rates to span. By default, chosen.", ("sweep",))] = None
    count: Annotated[Whole | None, Option("Sweep", "N", "How many rates to try.", ("sweep",))] = None
    vary: Annotated[
        str | None, Option("Sweep", "KEY=LOW:HIGH", "Map rate against a setting, as in beta=0:0.99.", ("sweep",))
    ] = None
    range_test: Annotated[bool, Option("Sweep", "", "Add Leslie Smith's one-run ramp.", ("sweep",))] = False
    repeats: Annotated[Whole | None, Option("Sweep", "N", "Repeat mini-batches over N seeds.", ("sweep",))] = None

    history: Annotated[
        Any, Option("Your loop", "FILE", "The parameters that it printed, in any layout; - for a pipe.", ("diagnose",))
    ] = None
    hint: Annotated[bool, Option("Your loop", "", "Stop before the cure.", ("diagnose",))] = False

    fps: Annotated[Number | None, Option("Pictures", "N", "Frames a second.", FILMED)] = None
    frames: Annotated[Whole | None, Option("Pictures", "N", "At most this many frames.", FILMED)] = None
    panels: Annotated[Any, Option("Pictures", "A,B", "The panels to draw, as in fit,contours.", FILMED)] = None
    layout: Annotated[
        str | None,
        Option("Pictures", "HOW", "overlay (default), or per-run: a column each.", FILMED),
    ] = None
    size: Annotated[Any, Option("Pictures", "WxH", "In pixels, as in 1200x450; or slide.")] = None
    theme: Annotated[str | None, Option("Pictures", "NAME", "light (default) or dark.", DESCENDING)] = None
    title: Annotated[
        str | None, Option("Pictures", "TEXT", "The heading of the pictures and the page.", DESCENDING)
    ] = None
    finding: str | None = None
    """What a config's runs show, in a sentence for the head of their page."""
    stills: Annotated[
        Literal["png", "svg", "pdf"], Option("Pictures", "FORMAT", "png (default), svg or pdf.", FOLDER)
    ] = "png"
    pictures: Annotated[bool, Option("Pictures", "", "Write no pictures and no page.", FOLDER)] = True

    output: Annotated[
        FilePath | None,
        Option("Output", "FILE", "The file to write.", ("animate", "predict", "playground"), short="-o"),
    ] = None
    out: Annotated[FilePath | None, Option("Output", "DIR", "The results folder (results/NAME).", FOLDER)] = None
    as_json: Annotated[
        bool, Option("Output", "", "Print the result as JSON, and nothing else.", (*TRAINING, "predict"))
    ] = False
    save_config: Annotated[
        FilePath | None, Option("Output", "FILE", "Write these settings as a TOML config to edit. Never overwrites.")
    ] = None

    def group(self, name: str) -> dict[str, Any]:
        """The values of one group of options."""
        return {key: getattr(self, key) for key, option in OPTIONS.items() if option.group == name}


OPTIONS: dict[str, Option] = {
    key: extra for key, field in Settings.model_fields.items() for extra in field.metadata if isinstance(extra, Option)
}
RUN_KEYS = tuple(descent.OPTIONS)
READING_KEYS = tuple(key for key, option in OPTIONS.items() if option.group == "Reading")
STYLE_KEYS = ("fps", "frames", "size", "panels", "theme", "layout", "title", "finding")
SHAPE_KEYS = ("degree", "intercept", "test_size", "test_rows", "seed")


def is_switch(key: str) -> bool:
    return isinstance(Settings.model_fields[key].default, bool)


def is_on_by_default(key: str) -> bool:
    return Settings.model_fields[key].default is True


def spelling(key: str) -> str:
    """The key as users write it: that of its option, which for a switch that is on by default turns it off."""
    if key == "as_json":
        return "json"
    return f"no_{key}" if is_on_by_default(key) else key


def flag(key: str) -> str:
    return flag_of(spelling(key))


def our_name(key: str) -> str:
    """The key for what courses and other libraries call this."""
    return next((ours for ours, others in NAMES_ELSEWHERE.items() if key.lower() in others), key)


def flags_of(values: dict[str, Any]) -> str:
    """Settings as they are typed. A default needs no flag, and a list needs several only if its option repeats."""
    return as_flags(
        {
            key: tuple(value) if isinstance(value, list) and not OPTIONS[key].repeats else value
            for key, value in values.items()
            if value is not Settings.model_fields[key].default
        }
    )
