"""Which setting holds: an option beats a `[[runs]]` value, which beats a shared key."""

from collections.abc import Iterable

from gd_regression.jobs.config.settings import ORIGIN, READING_KEYS, RUN_KEYS, SHAPE_KEYS
from gd_regression.jobs.config.validate import Values
from gd_regression.lab.options import parse_rate

LENGTHS = {"steps", "epochs"}
COMPARED = {"lr", "optimizer"}
"""The settings of which a list makes several runs."""
TABLE_KEYS = {"data", "points", "x", "y", "weights", "category", *READING_KEYS}
HALF_MSE_HINT = "The loss is mean(r²). If your course's cost has 1/2m in front, add --loss half-mse to match its rates."


def overridden(config: Values, options: Values) -> Values:
    """The config's settings, with the options in force among its shared keys and in each of its runs."""
    values = _over(config, options)
    if options.keys() & TABLE_KEYS:
        values = {key: value for key, value in values.items() if key not in ORIGIN}
    if runs := values.get("runs"):
        values["runs"] = _giving_way(runs, _displaced_by(options) & set(RUN_KEYS))
    return values


def still_true(config: Values, command: str, options: Values) -> Values:
    """A config's finding, and the title over it, are about its own runs. They go if other runs are made."""
    own_runs = command in ("run", "animate") and not options.keys() & {*TABLE_KEYS, *SHAPE_KEYS, *RUN_KEYS, "runs"}
    if own_runs or "finding" not in config:
        return config
    return {key: value for key, value in config.items() if key not in ("title", "finding")}


def run_entries(values: Values) -> list[Values]:
    """The whole settings of each `[[runs]]` entry, or of the only one. Entries that have become alike count once."""
    runs = values.get("runs") or [{}]
    shared = {key: values[key] for key in RUN_KEYS if key in values}
    if len(runs) > 1:
        shared.setdefault("lr", ["good"])
    entries = (_over(shared, run) for run in runs)
    return list({repr(sorted(entry.items())): entry for entry in entries}.values())


def single_entry(values: Values, options: Values) -> Values:
    """Settings for one descent: those on which a config's runs agree, less any list that is there to be compared."""
    shared = {key: values[key] for key in RUN_KEYS if key in values}
    entries = [_over(shared, run) for run in values.get("runs") or [{}]]
    compared = {key for key in COMPARED - options.keys() if len(entries[0].get(key, ())) > 1}
    return {key: value for key, value in entries[0].items() if key not in {"name", *compared, *differing(entries)}}


def differing(runs: list[Values]) -> set[str]:
    """The keys that set the runs apart."""
    return {key for key in RUN_KEYS if len({repr(run.get(key)) for run in runs}) > 1}


def _over(lower: Values, upper: Values) -> Values:
    displaced = _displaced_by(upper)
    return {key: value for key, value in lower.items() if key not in displaced} | upper


def _displaced_by(values: Values) -> set[str]:
    """Steps and epochs say the same thing, so either displaces the other."""
    return {*values, *LENGTHS} if values.keys() & LENGTHS else set(values)


def _giving_way(runs: list[Values], keys: set[str]) -> list[Values]:
    """The runs without these keys. A name goes too if it may have described one of them."""
    telling = keys & (COMPARED | differing(runs))
    kept = []
    for run in runs:
        lost = {"name", *keys} if run.keys() & telling else keys
        kept.append({key: value for key, value in run.items() if key not in lost})
    return kept


def loss_hints(entries: Iterable[Values]) -> list[str]:
    """A number taken from a course may be meant for another loss than the default."""
    rates = [rate for entry in entries if "loss" not in entry for rate in entry.get("lr", ())]
    return [HALF_MSE_HINT] if any(isinstance(parse_rate(rate), float) for rate in rates) else []
