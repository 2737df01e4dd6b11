"""Text to days from 1970-01-01. Each different day and time of day is read once."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.tables import arrow
from gd_regression.tables.values.cells import Cells
from gd_regression.tables.values.spelling import MOMENT, MONTHS, ZONE_HOURS, orders_shown

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECONDS_A_DAY = 86_400
MONTH_NUMBERS = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}
FIRST_SHORT_YEAR = 1969
"""Two-digit years fall in the century that starts here, as in strptime."""
NOT_A_DATE = "is not a date. Correct it, or give its pattern with --date-format, such as %d/%m/%Y."


def read_dates(cells: Cells) -> tuple[Array, str]:
    """The days, and the pattern or the order of day and month that they were read by, if any was needed."""
    asked = cells.habits.options.date_format or ""
    pattern = asked or cells.known.dates
    days = _iso_days(cells) if not pattern.startswith("%Y") else None
    if days is None and "%" in pattern:
        days = _each(cells.text, partial(by_pattern, pattern=pattern))
        if not (unfit := cells.present & np.isnan(days)).any():
            return days, pattern
        days = _iso_days(cells)  # the pattern may be meant for another column
        cells.refuse(unfit & (days is None and bool(asked)), f"does not fit --date-format {pattern}. Correct either.")
    if days is not None:
        return days, ""
    compact = arrow.matches(cells.text, "^[0-9]{6}[0-9T]*$")[cells.present].all()
    days, order = (_each(cells.text, compact_day), "") if compact else _spelt_days(cells)
    cells.refuse(cells.present & np.isnan(days), NOT_A_DATE)
    return days, order


def by_pattern(cell: str, pattern: str) -> float:
    try:
        moment = datetime.strptime(cell, pattern)
    except ValueError:
        return np.nan
    except re.error:
        raise InputError(f"--date-format {pattern} repeats a field. Write a pattern such as %d/%m/%Y.") from None
    if not re.search("%[YyGmbBdjcx]", pattern):  # a bare time lies on day 0, however it is read
        moment = moment.replace(year=EPOCH.year)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) / timedelta(days=1)


def compact_day(cell: str) -> float:
    """20240131, the first day of 202401, or a moment such as 2024013123. Seconds since 1970 seldom fit."""
    if not re.fullmatch("(1[89]|2[01])[0-9]{4}([0-9]{2})?|(19|20)[0-9]{6}T?([0-9]{2}){1,3}", cell):
        return np.nan
    digits = cell.replace("T", "")
    return by_pattern(digits + "00000001000000"[len(digits) :], "%Y%m%d%H%M%S")


def check_clock(cells: Cells, days: Array) -> None:
    """Times with no date may be a log whose clock starts again, or a stopwatch's minutes and seconds."""
    times = days[cells.present]
    if cells.habits.options.date_format or len(times) < 3 or times.min() < 0 or times.max() > 1:
        return
    steps = np.diff(times, prepend=times[0])
    back, forward = steps < 0, steps[steps > 0]
    if back.any() and len(forward) >= 2 * back.sum():
        restarts = np.zeros(len(days), dtype=bool)
        restarts[cells.present] = back
        for period, when, remedy in ((1.0, "on the next day", "the date"), (0.5, "past 12 o'clock", "AM or PM")):
            if ((steps[back] < -period / 2) & (np.abs(steps[back] + period) < 1.01 * forward.max())).all():
                cells.refuse(
                    restarts,
                    f"seems to be {when}. Put {remedy} in each cell or, to fit the time as it stands, give its pattern "
                    "with --date-format, such as %H:%M.",
                )
    if np.diff(np.sort(times)).max() > 0.5:
        cells.note("times after midnight count as the earliest of the day. Add dates if they are the latest.")
    if arrow.matches(cells.text, "^[0-9]+:[0-9]+$").any():
        cells.note("read as hours and minutes; --date-format %M:%S reads minutes and seconds.")


def _iso_days(cells: Cells) -> Array | None:
    """The fast path: every cell is ISO 8601, without a time zone."""
    text = arrow.nulled(cells.text, ~cells.present)
    try:
        text[:64].cast(pa.timestamp("us"))  # a cast that fails is slow, so fail early
        return arrow.floats(text.cast(pa.timestamp("us")).cast(pa.int64())) / (SECONDS_A_DAY * 1e6)
    except pa.ArrowInvalid:
        return None


def _each(text: arrow.Texts, read: Callable[[str], float]) -> Array:
    different, which = arrow.distinct(text)
    return np.array([read(cell) for cell in different.to_pylist()], dtype=np.float64)[which]


def _spelt_days(cells: Cells) -> tuple[Array, str]:
    cells.refuse(cells.present & ~arrow.matches(cells.text, MOMENT), NOT_A_DATE)
    parts = pc.extract_regex(pc.utf8_lower(cells.text), MOMENT)
    day, clock, zone = (pc.coalesce(pc.struct_field(parts, at), arrow.texts([""])[0]) for at in range(3))
    for part, what in ((day, "day"), (zone, "time zone")):
        if (given := arrow.matches(part, ".")).any():
            cells.refuse(cells.present & ~given, f"has no {what}, though other cells do. Write the column one way.")
    cells.refuse(
        arrow.matches(day, r"^(?:[^0-9]+[0-9]{2}|[0-9]{1,2}-[^0-9]+)$"),
        "could hold a day or a year. Say which with --date-format, such as %b-%y or %d-%b.",
    )
    order = _order(cells, day)
    days = _each(day, partial(_day_number, order=order))
    _check_short_years(cells, day, days)
    seconds = days * SECONDS_A_DAY + _each(clock, _clock_seconds) - _each(zone, _zone_seconds)
    return np.where(cells.present, seconds / SECONDS_A_DAY, np.nan), order


def _order(cells: Cells, day: arrow.Texts) -> str:
    """Decide by the option, then by the column's own cells, the rest of the file and the model; or ask."""
    either_way = arrow.matches(day, "^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.]")
    if cells.habits.options.date_format or not either_way.any():
        return cells.habits.options.date_format or ""
    if len(own := orders_shown(pc.unique(day).to_pylist())) > 1:
        first = next(min(shown) for cell in day.to_pylist() if (shown := orders_shown([cell])))
        other = _each(day, lambda cell: float(bool(orders_shown([cell]) - {first})))
        cells.refuse(other > 0, f"is not {first} as earlier dates are. Write the column one way.")
    dotted = not arrow.hold_any(day, "-/")
    if len(orders := own or (() if dotted else cells.habits.orders)) == 1:
        return min(orders)
    if known := re.match("day|month|%d|%m", cells.known.dates):
        return "day-first" if "d" in known[0] else "month-first"
    swappable = _each(day, lambda cell: float(_day_number(cell, "day-first") != _day_number(cell, "month-first")))
    cells.refuse(
        either_way & (swappable > 0) & (not dotted),
        "could have the day or the month first. Say which: --date-format day-first or --date-format month-first.",
    )
    return "day-first" if dotted else ""


def _check_short_years(cells: Cells, day: arrow.Texts, days: Array) -> None:
    if not (short := arrow.matches(day, ".") & ~arrow.matches(day, "[0-9]{4}") & ~np.isnan(days)).any():
        return
    year_first = _each(day, lambda cell: by_pattern(cell, "%y-%m-%d"))
    if not (cells.habits.options.date_format or cells.known.dates) and not np.isnan(year_first[short]).any():
        cells.refuse(short, "could start or end with the year. Say which with --date-format: %y-%m-%d or %d-%m-%y.")
    if np.ptp(days[short]) > 80 * 366:
        cells.refuse(short & (days == days[short].max()), "could be in either century. Write years with four digits.")


def _day_number(text: str, order: str) -> float:
    """Days from 1970 of a day that fits `MOMENT`, or NaN if the calendar has no such day."""
    if not text:
        return 0.0
    numbers = re.findall("[0-9]+", re.sub("q[1-4]", "", text))
    year_first = len(numbers[0]) == 4
    year_text = numbers.pop(0 if year_first else -1)
    year = int(year_text) if len(year_text) == 4 else FIRST_SHORT_YEAR + (int(year_text) - FIRST_SHORT_YEAR) % 100
    named = [MONTH_NUMBERS[word] for word in re.findall(r"[^\W\d]+", text) if word in MONTH_NUMBERS]
    named += [3 * int(quarter) - 2 for quarter in re.findall("q([1-4])", text)]
    if len(numbers) == 2 and not year_first and order != "month-first":
        numbers.reverse()
    month, day = [*named, *map(int, numbers), 1][:2]
    try:
        return float((date(year, month, day) - EPOCH.date()).days)
    except ValueError:
        return np.nan


def _clock_seconds(text: str) -> float:
    fields = re.findall("[0-9.]+", text.replace(",", "."))
    hours, minutes, seconds = [*map(float, fields), 0.0, 0.0, 0.0][:3]
    if text.endswith("m"):
        hours = hours % 12 + 12 * text.endswith("pm") if hours <= 12 else np.nan
    total = 3600 * hours + 60 * minutes + seconds
    return total if minutes < 60 and seconds < 61 and total <= SECONDS_A_DAY else np.nan


def _zone_seconds(text: str) -> float:
    if not (offset := re.search("([-+])([0-9]{1,2}?):?([0-9]{2})?$", text)):
        return 3600 * ZONE_HOURS.get(text, 0)
    return (-1 if offset[1] == "-" else 1) * (3600 * int(offset[2]) + 60 * int(offset[3] or 0))
