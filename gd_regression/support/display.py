"""How results describe themselves: plain records, rendered once as text and once as HTML."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from math import isfinite
from unicodedata import combining, east_asian_width

WIDTH = 80
GUTTER = "  "


@dataclass(frozen=True)
class Grid:
    """A table of text. The first column is flush left and the others flush right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Facts:
    """Labels, each with a sentence or a value."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Heading:
    text: str


Block = Grid | Facts | Heading | str


class Shown:
    """Prints as text and shows itself in a notebook, from the one description in `blocks`."""

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        return as_html(self.blocks())


def number(value: float | None, digits: int = 6) -> str:
    """A number for people: so many significant digits, and a dash where there is none."""
    if value is None or not isfinite(value):
        return "–"
    text = f"{value + 0.0:.{digits}g}"
    lead, _, power = text.partition("e")
    if not power:
        return text
    return f"{float(text):.0f}" if 1 < abs(value) < 1e6 else f"{lead}e{int(power)}"


def exact(value: float) -> str:
    """The shortest spelling that reads back as the very same number."""
    return number(value, next((digits for digits in range(1, 17) if rounded(value, digits) == value), 17))


def rounded(value: float, digits: int = 3) -> float:
    """A number that is easy to retype."""
    return float(f"{value:.{digits}g}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain(text: str) -> str:
    """Text with no control characters, which a terminal would obey, and no undecoded bytes of a file's name."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", " ", text)


def respelt(block: Block, spell: Callable[[str], str]) -> Block:
    """The block with each of its texts passed through `spell`."""
    match block:
        case Heading():
            return Heading(spell(block.text))
        case Grid():
            return Grid(list(map(spell, block.header)), [list(map(spell, row)) for row in block.rows])
        case Facts():
            return Facts([(spell(label), spell(text)) for label, text in block.pairs])
    return spell(block)


def as_text(blocks: Sequence[Block], width: int = WIDTH) -> str:
    parts = []
    for block in (respelt(each, plain) for each in blocks):
        match block:
            case Heading():
                parts.append(_wrap(block.text, width) + "\n")
            case Grid():
                parts.append(_grid_text(block, width) + "\n\n")
            case Facts():
                parts.append(_facts_text(block, width) + "\n\n")
            case _:
                parts.append(_wrap(block, width) + "\n\n")
    return "".join(parts).rstrip()


def as_html(blocks: Sequence[Block]) -> str:
    def row(cells: Sequence[str], tag: str, align: str) -> str:
        sides = ["left", *[align] * (len(cells) - 1)]
        tagged = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for c, s in zip(cells, sides, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    parts = []
    for block in blocks:
        match block:
            case Heading():
                parts.append(f"<h4>{escape(block.text)}</h4>")
            case Grid():
                body = "".join(row(cells, "td", "right") for cells in block.rows)
                parts.append(f"<table><thead>{row(block.header, 'th', 'right')}</thead><tbody>{body}</tbody></table>")
            case Facts():
                parts.append(f"<table>{''.join(row(pair, 'td', 'left') for pair in block.pairs)}</table>")
            case _:
                parts.append(f"<p>{escape(block)}</p>")
    # The classes keep a notebook from typesetting what lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _wrap(text: str, width: int, head: str = "") -> str:
    """Wrapped text that hangs beside `head`."""
    indent = _cells(head)
    return head + f"\n{' ' * indent}".join(_lines(text, width - indent))


def _lines(text: str, width: int) -> list[str]:
    """Unlike textwrap, this measures terminal cells, and keeps an option beside its value so that it can be pasted."""
    if _cells(text) <= width:
        return [text]
    lines = [""]
    for word in re.findall(r"(?:--[a-z-]+ (?!--))?[^ ]+", text):
        for piece in _pieces(word, width):
            if lines[-1] and _cells(lines[-1]) + 1 + _cells(piece) > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".lstrip(" ")
    return lines


def _pieces(word: str, width: int) -> Iterator[str]:
    """The word, cut wherever it is too long for a line."""
    start = used = 0
    for place, size in enumerate(map(_cells, word)):
        if used + size > width:
            yield word[start:place]
            start, used = place, 0
        used += size
    yield word[start:]


def _facts_text(facts: Facts, width: int) -> str:
    column = max((_cells(label) for label, _ in facts.pairs), default=0) + len(GUTTER)
    if column > width // 3:
        return "\n".join(f"{_wrap(label, width)}\n{_wrap(text, width, GUTTER)}" for label, text in facts.pairs)
    return "\n".join(_wrap(text, width, label + _padding(label, column)) for label, text in facts.pairs)


def _grid_text(grid: Grid, width: int) -> str:
    """Lay the columns out; those that do not fit go on below, with the first column repeated."""
    sizes = _column_sizes(grid, width)
    texts = []
    for page in _pages(sizes, width):
        header, *rows = (_row_text([(row[at], sizes[at]) for at in page]) for row in (grid.header, *grid.rows))
        texts.append("\n".join([header, GUTTER.join("─" * sizes[at] for at in page), *rows]))
    return "\n\n".join(texts)


def _column_sizes(grid: Grid, width: int) -> list[int]:
    """Narrow enough for the first column to stand beside any other. A lone column is left whole, to be pasted."""
    first, *others = (max(map(_cells, column)) for column in zip(grid.header, *grid.rows, strict=True))
    if not others:
        return [first]
    room = width - len(GUTTER)
    first = min(first, max(room // 2, room - max(others)))
    return [first, *(min(size, room - first) for size in others)]


def _pages(sizes: list[int], width: int) -> list[list[int]]:
    pages = [[0]]
    for column in range(1, len(sizes)):
        if sum(sizes[at] + len(GUTTER) for at in pages[-1]) + sizes[column] > width:
            pages.append([0])
        pages[-1].append(column)
    return pages


def _row_text(cells: list[tuple[str, int]]) -> str:
    """A row of cells, each with its column's size. One that is too long goes on in the line below."""
    first_size, *sizes = (size for _, size in cells)
    lines = []
    for first, *others in zip_longest(*(_lines(text, size) for text, size in cells), fillvalue=""):
        flush_right = (_padding(text, size) + text for text, size in zip(others, sizes, strict=True))
        lines.append(GUTTER.join([first + _padding(first, first_size), *flush_right]).rstrip())
    return "\n".join(lines)


def _padding(text: str, size: int) -> str:
    return " " * (size - _cells(text))


def _cells(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in text)


def distinct(names: Iterable[str]) -> list[str]:
    """Number the repeats."""
    copies: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in copies:
            copies[name] += 1
            unique = f"{name} ({copies[name]})"
        copies[unique] = 1
    return list(copies)
