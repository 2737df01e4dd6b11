"""How people spell numbers, dates, units and "no value". The patterns suit both `re` and pyarrow."""

import re
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Literal

import numpy as np

Sort = Literal["missing", "number", "date", "text"]

BLANKS = frozenset(
    {"", "?", "??", ".", "..", "...", "…", ":", "-", "--", "---", "–", "—", "−", "\\n", "<na>"}
    | {"*" * count for count in range(1, 9)}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#spill!", "#calc!"}
    | {"#wert!", "#zahl!", "#bezug!", "#valeur!", "#nombre!", "#valor!", "#¡valor!", "#¡div/0!", "#n/d", "#n/b"}
)
"""Missing in any column. Like the words below, they are compared in lower case."""
MISSING_WORDS = frozenset({"na", "n/a", "n.a.", "nan", "-nan", "nat", "null"})
MISSING = BLANKS | MISSING_WORDS | {"none", "missing", "unknown", "no data", "n.d.", "nd", "k.a.", "(na)"}
"""Missing among numbers or dates. Among categories, "None" is an answer."""

POINT = "·"
"""A decimal point that cannot be taken for a thousands separator. Numbers that arrive typed are spelt with it."""
UNCALCULATED = "=…"
"""Stands for a formula that has no stored result."""
SPACE = "[ \u00a0\u2009\u202f]"
MINUS = "[-−–]"
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|kr\.?|Rs\.?|zł|Kč)"
SYMBOL = f"(?:{CURRENCY}|%)"
FOOTNOTE = r"(?: ?(?:[*#†‡§]+|\[[0-9a-z]{1,2}\]))"


def _number_pattern(mark: str) -> str:
    separators = ["," if mark == "." else r"\.", SPACE, "['’]"]
    wholes = ["[0-9]+", *(f"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+" for separator in separators)]
    if mark == ".":
        wholes += [r"[0-9]+\.", "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"]  # 5. and India's 1,20,000
    fraction = f"[{mark}{POINT}][0-9]+"
    sign = f"(?:{MINUS}|\\+)"
    digits = f"(?:(?:{'|'.join(wholes)})(?:{fraction})?|{fraction})(?:[eE]{sign}?[0-9]+)?"
    before, after = f"(?:{CURRENCY}{SPACE}*)?", f"(?:{SPACE}?{SYMBOL})?"
    signed = f"(?:{sign}{SPACE}?{before}|{CURRENCY}{SPACE}*{sign}?)?{digits}{after}"
    return rf"^(?:{signed}|{before}\({before}{digits}{after}\){after}){FOOTNOTE}?$"


NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
"""A whole cell that is a number, for each decimal mark."""
INFINITY = f"(?i)^(?:{MINUS}|\\+)?(?:inf|infinity|∞)$"

MONTHS = (
    "jan january januar janvier janv enero ene janeiro",
    "feb february februar février févr febrero fevereiro fev",
    "mar march märz mär mrz mars marzo março",
    "apr april avril avr abril abr",
    "may mai mayo maio",
    "jun june juni juin junio junho",
    "jul july juli juillet juil julio julho",
    "aug august août agosto ago",
    "sep sept september septembre septiembre setembro",
    "oct october oktober okt octobre octubre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dezembro",
)
_MONTH = "(?:" + "|".join(" ".join(MONTHS).split()) + r")\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DAYS = (
    "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    f"[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR}",
    rf"[0-9]{{1,2}}\. ?(?:0?[1-9]|[12][0-9]|3[01])\. ?{_YEAR}",
    "[12][0-9]{3}[-/m](?:0?[1-9]|1[0-2])",
    "(?:0?[1-9]|1[0-2])[-/][12][0-9]{3}",
    f"{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
    f"{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
    f"{_MONTH},?[-/ ]{_YEAR}",
    f"[0-9]{{1,2}}-{_MONTH}",
    f"[0-9]{{4}}[-/ ]{_MONTH}(?:[-/ ][0-9]{{1,2}})?",
    "[0-9]{4}[- ]?q[1-4]|q[1-4][- ][0-9]{4}",
)
CLOCK = r"[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[ap]m)?| ?[ap]m)"
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2}
ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONE = "|".join([*ZONE_HOURS, "(?:[-+][0-9]{2}|(?:utc|gmt)[-+][0-9]{1,2})(?::?[0-9]{2})?"])
MOMENT = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>{'|'.join(_DAYS)})?"
    rf"(?:(?:^|t|,? +)(?P<clock>{CLOCK}) ?(?P<zone>{_ZONE})?)?$"
)
"""A whole cell that is a day, a time of day, or both."""

UNIT = (
    r"(?i)[(\[].*[)\]]|.*[%°º²³µμ$€£¥].*|\w{1,6}(?:/[\w^]{1,6})+|[kcmnud]?(?:m|g|s|l|v|a|w|wh|j|n|pa|hz|mol|bar)\^?[23]?"
    r"|[kcf]|h|hrs?|hours?|mins?|minutes?|secs?|seconds?|days?|weeks?|months?|y(?:ea)?rs?|deg\w*|in|inch(?:es)?|ft|feet"
    r"|sq\.? ?\w+|mi|miles?|mph|mpg|lbs?|kgs|oz|t|tons?|tonnes?|ha|hpa|psi|ppm|ppb|rpm|db|hp|kcal|percent|units?"
    r"|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))s?|celsius|kelvin|volts?|dollars?|euros?|usd|eur|gbp"
)

# The long patterns are slow to compile, so that is left to their first use.
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_CLUTTER = {mark: re.compile(f"[^-0-9e{mark}{POINT}]") for mark in ".,"}


def marks_fitting(cell: str) -> str:
    """The decimal marks under which a cell is a number: "", ".", "," or ".,"."""
    return "".join(mark for mark, pattern in NUMBER.items() if re.match(pattern, cell))


def rough_number(cell: str, mark: str = "") -> float:
    """A cell's number, or 0 if it has none. Good enough to judge a row by, and never used as data."""
    if mark != "," and _PLAIN.fullmatch(cell):
        return float(cell)
    mark = mark or marks_fitting(cell)[:1] or "."
    try:
        digits = _CLUTTER[mark].sub("", cell.lower().replace("−", "-").split("[")[0])
        return float(digits.replace(mark, ".").replace(POINT, "."))
    except ValueError:
        return 0.0


@lru_cache(maxsize=1 << 14)
def sort_of(cell: str) -> Sort:
    if _PLAIN.fullmatch(cell) or marks_fitting(cell) or cell == UNCALCULATED or re.match(INFINITY, cell):
        return "number"
    return "missing" if cell.lower() in MISSING else "date" if re.match(MOMENT, cell) else "text"


def is_value(cell: str) -> bool:
    return sort_of(cell) in ("number", "date")


def is_word(cell: str) -> bool:
    """Text that is not just a mistyped number."""
    return sort_of(cell) == "text" and not re.fullmatch(r"[-+<>~]?[\d.,]+\S{0,2}[\d.,]*", cell)


def marks_shown(cells: Iterable[str]) -> frozenset[str]:
    """The decimal marks that some cell leaves no doubt about."""
    shapes = "\0".join(cells).translate(str.maketrans("23456789", "11111111")).split("\0")  # there are few of these
    return frozenset(map(marks_fitting, set(shapes))) & set(".,")


def orders_shown(cells: Iterable[str]) -> frozenset[str]:
    """The orders of day and month that some cell, such as 25/12/2024, leaves no doubt about."""
    found = map(re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.][0-9]{2}").match, cells)
    pairs = [(int(match[1]), int(match[2])) for match in found if match and sort_of(match.string) == "date"]
    return frozenset("day-first" if a > b else "month-first" for a, b in pairs if min(a, b) <= 12 < max(a, b))


def spelt(value: object) -> str:
    """A typed value, from a workbook or a list, as text that reads back as the same value."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE"
    if isinstance(value, (float, Real, Decimal)):  # most cells are floats, and the test for Real is slow
        return str(value).removesuffix(".0").replace(".", POINT) if value == value else ""
    if is_nothing(value):
        return ""
    if isinstance(value, timedelta):
        return spelt(value / timedelta(days=1))
    if isinstance(value, date | time):
        return value.isoformat().replace("T", " ").removesuffix(" 00:00:00")
    return value.decode(errors="replace").strip() if isinstance(value, bytes) else str(value)


def is_nothing(value: object) -> bool:
    """Whether a Python value stands for "missing": None, NaN, or their kin in pandas and NumPy."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "NaN", "NaT", "<NA>", "--"))


def is_measured(cell: str) -> bool:
    """As 70 kg is."""
    found = re.fullmatch(r"(\S*\d) ?([^\d,;|\t]{1,20}[23]?)", cell)
    return bool(found and is_value(found[1]) and re.fullmatch(UNIT, found[2]))
