"""Text files, in pieces. pyarrow splits the regular ones; the two ends and odd pieces are split row by row."""

import io
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import accumulate, chain, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.progress import progress
from gd_regression.tables import arrow
from gd_regression.tables.formats.files import File, encoding_of
from gd_regression.tables.formats.grid import Block, Grid, block_of, last_block
from gd_regression.tables.formats.rows import FIELDS, Row, find_delimiter, split_rows
from gd_regression.tables.layout.find import Layout, lay_out
from gd_regression.tables.layout.foot import FOOT_ROWS, leave_out_totals, mentions_total, total_is_a_level
from gd_regression.tables.options import ReadOptions

ENCODING_BYTES = 32 << 20
"""So much of a file decides its encoding. Later bytes that do not fit are an error."""
HEAD, PIECE = 1 << 17, 1 << 20
"""Characters in the first piece, which shows the layout, and in later ones."""
MAX_LINE = 10_000_000
NOT_A_TABLE = re.compile(r"""(?i)\s*(<!doctype|<html|<\?xml|<table|(\[\s*)?\{\s*"|%PDF|version https://git-lfs)""")


class TextReader:
    def __init__(self, file: File, options: ReadOptions) -> None:
        if not (encoding := options.encoding or encoding_of(file.start(ENCODING_BYTES))):
            raise InputError(f"{file.name} is not text, a workbook or Parquet. Unpack it, or name its --encoding.")
        self._file, self._encoding = file, "utf-8" if encoding == "ascii" else encoding
        with closing(self._pieces()) as pieces:
            text, *more = islice(pieces, 2)
        if NOT_A_TABLE.match(text):
            raise InputError(f"{file.name} is a web page or a document, not a table. Download or save the data as CSV.")
        lines = _lines(text)
        self.delimiter, self._length = find_delimiter(lines)
        rows = split_rows(lines, 1, self.delimiter, self._length)
        self.layout = Layout(options, "line", aligned=self.delimiter in FIELDS)
        if lines[0].lstrip('"').startswith("sep="):
            self.layout.leave("separator", rows[0])
        quoted = re.search(r'(?m)^".*\n".*[,;\t ][-0-9]', text[:10_000])  # as R quotes names, and not numbers
        lay_out(self.layout, rows, row_names="quoted" if quoted else "" if self.delimiter in ",;|" else "bare")
        self.head = self.layout.data(rows)
        self._head_lines, self._is_short = len(lines), not more or self.layout.end_line <= len(lines)
        self._length = max(self._length, self.layout.width)
        headers = (row.line for row in rows[:FOOT_ROWS] if row.cells[: self.layout.width] == self.layout.header)
        self._header_line = next((lines[line - 1] + "\n" for line in headers), "\0")
        self._is_sifted = options.all_rows
        self._first_lines: list[int] = []
        """Where each piece between the head and the foot starts."""

    def grid(self) -> Grid:
        return Grid(self.layout, self.head, self.blocks, self.delimiter)

    def blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        if self._is_short:
            yield self._last_block([], self.head, positions)
            return
        yield block_of(self.head, self.layout, positions)
        line, self._first_lines, seen = self._head_lines + 1, [], [*self.head]
        seeks = not self._is_sifted and not total_is_a_level(self.head, self.layout)
        with closing(self._pieces()) as pieces:
            for piece, following in pairwise(chain(islice(pieces, 1, None), [""])):
                block = self._regular_block(piece, line, positions) if following else None
                rows = [] if block else self._rows(piece, line)
                if not following or (not block and self.layout.end_line <= line + piece.count("\n")):
                    yield self._last_block(seen, rows, positions)
                    return
                if seeks and mentions_total(piece):
                    found = (pair for pair in enumerate(_lines(piece), line) if mentions_total(pair[1]))
                    seen += [row for at, text in found for row in self._rows(text, at)]
                self._first_lines.append(line)
                yield block or block_of(rows, self.layout, positions)
                line += len(block.lines) if block else piece.count("\n")

    def _last_block(self, seen: list[Row], rows: list[Row], positions: Sequence[int]) -> Block:
        if not self._is_sifted:
            leave_out_totals(seen + rows, self.layout, None if self._is_short else self._middle)
            self._is_sifted = True
        return last_block(rows, self.layout, positions)

    def _middle(self, position: int) -> Iterator[tuple[int, str]]:
        with closing(self._pieces()) as pieces:
            for line, piece in zip(self._first_lines, islice(pieces, 1, None), strict=False):
                block = self._regular_block(piece, line, [position])
                block = block or block_of(self._rows(piece, line), self.layout, [position])
                yield from zip(block.lines, block.columns[0].to_pylist(), strict=True)

    def _rows(self, piece: str, line: int) -> list[Row]:
        return self.layout.data(split_rows(_lines(piece), line, self.delimiter, self._length))

    def _regular_block(self, piece: str, line: int, positions: Sequence[int]) -> Block | None:
        """The fast path: a piece in which every line is one full row of data. For any other, None."""
        delimiter, quotes, spaces = self.delimiter, '"' in piece, " " in piece or "\t" in piece
        if max(self._header_line) in piece and f"\n{self._header_line}" in f"\n{piece}":  # one letter is found faster
            return None
        if ("#" in piece and re.search(r"(?m)^[ \t]*#", piece)) or (quotes and spaces and ' "' in piece):
            return None
        if delimiter in FIELDS:
            if quotes:
                return None
            piece, delimiter, spaces = "\n".join(map(" ".join, map(str.split, piece.split("\n")))), " ", False
        names = [str(position) for position in range(self._length)]
        spare = names[self.layout.width :]
        kept = [names[position] for position in positions]
        encoded = piece.encode()
        try:
            table = csv.read_csv(
                pa.BufferReader(encoded),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(encoded) + 1),
                csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), include_columns=kept + spare, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = table.columns
        if spaces or not piece.isascii():
            columns = [pc.utf8_trim_whitespace(column) for column in columns]
        spans_lines = quotes and len(table) != piece.count("\n")
        if spans_lines or any(map(arrow.end_to_end, columns[len(kept) :])) or _has_empty_row(columns):
            return None
        return Block(columns[: len(kept)], range(line, line + len(table)))

    def _pieces(self) -> Generator[str]:
        """The text in whole rows. A small file is one piece; the last piece of a large one is its foot."""
        try:
            with (
                io.TextIOWrapper(self._file.open(), self._encoding) as stream,
                progress(self._file.size, "Reading", "B") as advance,
            ):
                piece, done = _read_rows(stream, HEAD).removeprefix("\ufeff"), 0
                while piece.count("\n") < 50 and len(piece) < MAX_LINE and (more := _read_rows(stream, HEAD)):
                    piece += more
                following = _read_rows(stream, PIECE)
                if len(following) < 3 * HEAD:
                    yield piece + following
                    return
                while following:
                    yield piece
                    advance(stream.buffer.tell() - done)
                    piece, following, done = following, _read_rows(stream, PIECE), stream.buffer.tell()
                    if len(following) < HEAD:
                        piece, following = piece + following, ""
                yield from _foot_apart(piece)
        except UnicodeError:
            raise InputError(
                f"{self._file.name} is not all {self._encoding} text. Name its --encoding, such as cp1252 or utf-8."
            ) from None


def _read_rows(stream: io.TextIOWrapper, size: int) -> str:
    """About `size` characters, ending at the end of a line and outside quotes."""
    parts = [stream.read(size), stream.readline(MAX_LINE + 1)]
    refuse_above(MAX_LINE, len(parts[1]), "characters on one line", "Put each observation on a line of its own.")
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < 1000:  # a stray quote, as in 5'11", never finds its pair
        parts.append(stream.readline(MAX_LINE))
        quotes += parts[-1].count('"')
    text = "".join(parts)
    for stray in "\0\x1a":  # padding, and the end mark of old DOS files
        if stray in text:
            text = text.replace(stray, "")
    return text


def _has_empty_row(columns: Sequence[arrow.Texts]) -> bool:
    empties = (~arrow.mask(pc.binary_length(column).cast(pa.bool_())) for column in columns)
    return all(empty.any() for empty in accumulate(empties, np.logical_and))


def _foot_apart(piece: str) -> list[str]:
    """Cut the last rows off, so that the rest can take the fast path."""
    body = piece.rstrip(',;\t" \n').rsplit("\n", FOOT_ROWS)[0] + "\n"
    return [piece] if body.count('"') % 2 or len(body) >= len(piece) else [body, piece[len(body) :]]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")
