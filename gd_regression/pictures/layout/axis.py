"""One axis of a panel: what it shows, from where to where, and ticks that fit its length."""

from dataclasses import dataclass, replace
from datetime import UTC
from typing import Literal, Self
from warnings import catch_warnings

import numpy as np
from matplotlib.dates import AutoDateLocator, date2num
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from gd_regression.pictures.layout.text import LINE, SMALL, width, wrapped
from gd_regression.support.arrays import Array
from gd_regression.support.display import number

Spacing = Literal["linear", "log", "count", "date", "clock", "names"]
Ticks = tuple[list[float], list[str]]

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
DAY = 86_400
EPOCH = np.datetime64(0, "s")
CALENDAR = (-719_162, 2_932_896)
"""The days that Python's dates reach: the years 1 to 9999."""


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    spacing: Spacing = "linear"
    names: tuple[str, ...] = ()
    """For the spacing "names": the labels at 0, 1, 2, …"""

    @classmethod
    def around(cls, label: str, *values: ArrayLike, spacing: Spacing = "linear", margin: float = 0.06) -> Self:
        """An axis that holds all these values with a margin, and has some length even if they are all one."""
        ends = np.array([(np.min(each), np.max(each)) for each in map(np.asarray, values) if each.size], dtype=float)
        ends = np.log10(ends) if spacing == "log" else ends
        low, high = float(ends.min()), float(ends.max())
        size = max(abs(low), abs(high))
        around_one_value = 0.5 if spacing == "log" else 0.1 * size or 1.0
        pad = margin * (high - low) if high - low > 1e-13 * size else around_one_value
        low, high = low - pad, high + pad
        return cls(label, 10**low, 10**high, spacing) if spacing == "log" else cls(label, low, high, spacing)

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def widened(self, factor: float, towards: float | None = None) -> Self:
        """Longer, with its middle as near to `towards` as still holds all that it held."""
        half = factor * self.span / 2
        middle = self.middle if towards is None else min(max(towards, self.high - half), self.low + half)
        return replace(self, low=middle - half, high=middle + half)

    def share(self, values: ArrayLike) -> Array:
        """How far along the axis the values lie: 0 at its low end and 1 at its high end."""
        at = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            if self.spacing == "log":
                low, high = np.log([self.low, self.high])
                return np.asarray((np.log(np.maximum(at, 1e-320)) - low) / (high - low))
            return np.asarray((at - self.low) / self.span)

    def ticks(self, length: float, *, upright: bool, room: float = 150) -> Ticks:
        """As many round values as have space along `length` pixels. Names are wrapped to `room` pixels."""
        if self.spacing == "names":
            each = length / self.span
            room, lines = (room, min(int(each / LINE), 3)) if upright else (each - 6, 2)
            return [*map(float, range(len(self.names)))], [wrapped(name, room, SMALL, lines) for name in self.names]
        for most in range(int(np.clip(length / (40 if upright else 45), 3, 9)), 0, -1):
            places, labels = self._ticks(most)
            sizes = np.array([1.5 * SMALL if upright else width(label, SMALL) + 14 for label in labels])
            if (np.diff(self.share(places)) * length >= (sizes[1:] + sizes[:-1]) / 2).all():
                return places, labels
        return places[:1], labels[:1]

    def _ticks(self, most: int) -> Ticks:
        if self.spacing in ("date", "clock"):
            return _dates(self.low, self.high, most, dated=self.spacing == "date")
        if self.spacing == "log" and self.high > 100 * self.low:  # so it holds two powers of ten
            powers = _round(np.log10(self.low), np.log10(self.high), most + 1, whole=True, steps=(1, 2, 3, 5, 10))
            places = [10.0**power for power in powers]
            plain = all(-2 <= power <= 4 for power in powers)
            return places, [f"{place:,g}" if plain else _power(round(np.log10(place))) for place in places]
        if self.spacing == "log" and self.high > 10 * self.low:  # even steps would leave its lower half bare
            leads = np.outer(10.0 ** (np.floor(np.log10(self.low)) + np.arange(3)), [1, 2, 5] if most > 4 else [1, 3])
            places = [float(place) for place in leads.ravel() if self.low <= place <= self.high][:: 1 + (most < 3)]
            return places, [number(place, 1) for place in places]
        places = _round(self.low, self.high, most, whole=self.spacing == "count")
        return places, _numbers(places, grouped=self.spacing == "count")


def _round(low: float, high: float, most: int, *, whole: bool, steps: tuple[int, ...] = (1, 2, 5, 10)) -> list[float]:
    # The locator takes a range of tiny numbers for an empty one.
    unit = 1.0 if whole else 10.0 ** np.floor(np.log10(high - low))
    places = unit * np.asarray(MaxNLocator(most, steps=steps, integer=whole).tick_values(low / unit, high / unit))
    return [float(place) for place in places if low <= place <= high]


def _power(power: int) -> str:
    return {0: "1", 1: "10"}.get(power, "10" + str(power).translate(RAISED))


def _numbers(places: list[float], *, grouped: bool) -> list[str]:
    """With just the digits that tell them apart."""
    size = max(map(abs, places), default=0) or 1.0
    last = int(np.floor(np.log10(1.01 * (places[1] - places[0] if len(places) > 1 else size / 100))))
    if 1e-3 <= size < 1e7:
        comma = "," if grouped or size >= 1e4 else ""  # years go without
        labels = [f"{place + 0.0:{comma}.{max(-last, 0)}f}" for place in places]
    else:
        labels = [number(place, int(np.floor(np.log10(size))) - last + 1) for place in places]
    return [label.replace("-", "−") for label in labels]


def _dates(low: float, high: float, most: int, *, dated: bool) -> Ticks:
    """Labelled down to the unit in which they differ. A time of day has its date only where that changes."""
    ends = EPOCH + (np.clip([low, high], *CALENDAR) * DAY + [0, 1]).astype("timedelta64[s]")
    locator = AutoDateLocator(UTC, minticks=1 + most // 3, maxticks=most + 1)  # type: ignore[no-untyped-call]
    with catch_warnings(action="ignore"):  # that it has no stride for so few ticks; those are then too crowded to use
        found = locator.tick_values(*(end.replace(tzinfo=UTC) for end in ends.tolist()))  # type: ignore[no-untyped-call]
    seconds = np.unique(((found - date2num(EPOCH)) * DAY).round())  # type: ignore[no-untyped-call]
    seconds = seconds[(low * DAY <= seconds) & (seconds <= high * DAY)]
    dates = EPOCH + seconds.astype("timedelta64[s]")
    unit = next(
        unit for unit in ("YMD" if dated else "") + "ms" if (dates.astype(f"datetime64[{unit}]") == dates).all()
    )
    labels, before = [], ""
    for day, _, time in (str(date).partition("T") for date in dates.astype(f"datetime64[{unit}]")):
        labels.append(f"{day} {time}".strip() if dated and day != before else time)
        before = day
    return (seconds / DAY).tolist(), labels
