"""Fits, values and losses, in the words that `run`, `fit` and `predict` share."""

from collections.abc import Iterable

from gd_regression.jobs.config.validate import Values
from gd_regression.lab.options import parse_rate
from gd_regression.support.arrays import Indices
from gd_regression.tables.column import Reading

HALF_MSE_HINT = "The loss is mean(r²). If your course's cost has 1/2m in front, add --loss half-mse to match its rates."


def rows_text(rows: Indices, reading: Reading | None = None) -> str:
    """The first few of these rows: where they stand in the table that was read, or else counted from 1."""
    first = ", ".join(str(reading.lines[row] if reading else row + 1) for row in rows[:5])
    return f"{reading.row_word if reading else 'row'}{'s' * (len(rows) > 1)} {first}{', …' * (len(rows) > 5)}"


def loss_hints(entries: Iterable[Values]) -> list[str]:
    """A number taken from a course may be meant for another loss than the default."""
    rates = [rate for entry in entries if "loss" not in entry for rate in entry.get("lr", ())]
    return [HALF_MSE_HINT] if any(isinstance(parse_rate(rate), float) for rate in rates) else []
