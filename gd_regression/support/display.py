"""How results describe themselves: plain records, rendered once as text and once as HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import isfinite
from textwrap import fill
from unicodedata import combining, east_asian_width

WIDTH = 80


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
    if "e+" in text and abs(value) < 1e6:
        return f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain(text: str) -> str:
    """Text with no control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def as_text(blocks: Sequence[Block], width: int = WIDTH) -> str:
    parts = []
    for block in blocks:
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


def _wrap(text: str, width: int, first: str = "") -> str:
    # An option stays on one line with its value, so that it can be pasted.
    tied = re.sub(r"(--[a-z-]+) (?=\S)", "\\1\0", plain(text))
    indent = " " * _cells(first)
    lines = fill(tied, width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False)
    return lines.replace("\0", " ")


def _facts_text(facts: Facts, width: int) -> str:
    labels = [plain(label) for label, _ in facts.pairs]
    column = max(map(_cells, labels), default=0) + 2
    if column > width // 3:
        return "\n".join(f"{_wrap(label, width)}\n{_wrap(text, width, '  ')}" for label, text in facts.pairs)
    heads = (label + " " * (column - _cells(label)) for label in labels)
    return "\n".join(_wrap(text, width, head) for head, (_, text) in zip(heads, facts.pairs, strict=True))


def _grid_text(grid: Grid, width: int) -> str:
    """Lay the columns out; those that do not fit go on below, with the first column repeated."""
    columns = [[plain(cell) for cell in column] for column in zip(grid.header, *grid.rows, strict=True)]
    sizes = [max(map(_cells, column)) for column in columns]
    pages, used = [[0]], sizes[0]
    for index in range(1, len(columns)):
        if used + 2 + sizes[index] > width and len(pages[-1]) > 1:
            pages.append([0])
            used = sizes[0]
        pages[-1].append(index)
        used += 2 + sizes[index]

    def cell(index: int, row: int) -> str:
        text = columns[index][row]
        padding = " " * (sizes[index] - _cells(text))
        return padding + text if index else text + padding

    texts = []
    for page in pages:
        lines = ["  ".join(cell(index, row) for index in page).rstrip() for row in range(len(grid.rows) + 1)]
        lines.insert(1, "  ".join("─" * sizes[index] for index in page))
        texts.append("\n".join(lines))
    return "\n\n".join(texts)


def _cells(text: str) -> int:
    """How many terminal cells the text takes."""
    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in text)
