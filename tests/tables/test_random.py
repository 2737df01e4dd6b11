"""Random tables in random dialects, small and in many pieces: each reads back equal or is clearly refused."""

import csv
import io
import random
import re
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pytest

from gd_regression.support.errors import InputError
from gd_regression.tables.formats import text


@pytest.fixture
def small_pieces(monkeypatch):
    """Make a few hundred rows count as a large file."""
    monkeypatch.setattr(text, "HEAD", 200)
    monkeypatch.setattr(text, "PIECE", 600)


def numbers(rng, rows, mark):
    places, scale = rng.choice([0, 1, 2, 3, 6]), 10 ** rng.randint(0, 7)
    values = [round(rng.uniform(-0.3, 1) * scale, places) for _ in range(rows)]
    grouping = rng.choice(["", "", ","])
    marks = str.maketrans({".": mark, ",": rng.choice([" ", "'", "," if mark == "." else "."])})
    positive = rng.choice(["{}", "{}", "${}" if mark == "." else "R$ {}", "{} €", "{}%"])
    negative = rng.choice(["-{}", "−{}", "({})"]).format(positive)
    digits = [f"{abs(value):{grouping}.{places}f}".translate(marks) for value in values]
    return values, [
        (negative if value < 0 else positive).format(cell) for value, cell in zip(values, digits, strict=True)
    ]


def dates(rng, rows, mark):
    values = [rng.randint(0, 20_000) for _ in range(rows)]
    pattern = rng.choice(["%Y-%m-%d", "%d/%m/%Y" if mark == "," else "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
    return values, [(date(1970, 1, 1) + timedelta(value)).strftime(pattern) for value in values]


def categories(rng, rows, _mark):
    levels = ["Köln", "New York", 'so, "called"', "two\nlines"][: rng.randint(2, 4)]
    values = [row % len(levels) for row in range(rows)]
    return values, [rng.choice([levels[value], levels[value].upper()]) for value in values]


def random_file(rng):
    rows, mark, delimiter = rng.choice([6, 20, 400]), rng.choice(".,"), rng.choice(",;\t| ")
    makers = [numbers, *rng.choices([numbers, numbers, dates, categories], k=rng.randint(1, 3))]
    if delimiter == " ":
        makers = [numbers if maker is categories else maker for maker in makers]
    rng.shuffle(makers)
    values, cells = zip(*(maker(rng, rows, mark) for maker in makers), strict=True)
    gappy = rng.choice([at for at, maker in enumerate(makers) if maker is not categories])
    for row in rng.sample(range(rows), rng.randint(0, 2)):
        values[gappy][row], cells[gappy][row] = (
            np.nan,
            rng.choice(["NA", "?", "#N/A", "***", "" if delimiter != " " else "."]),
        )

    stream = io.StringIO()
    stream.write(rng.choice(["", "", "Survey of 2024\n\n", "# made by a program, v2\n"]))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    spare = [""] * (delimiter != " " and rng.random() < 0.2)
    if rng.random() < 0.8:
        writer.writerow(["größe", "price", "when", "where"][: len(makers)] + spare)
    lines = []
    for row in zip(*cells, strict=True):
        lines.append(stream.getvalue().count("\n") + 1)
        writer.writerow([*row, *spare])
        stream.write("\n" * (rng.random() < 0.02))
    stream.write(rng.choice(["", "", "\nSource: the statistics office\n"]))
    content = stream.getvalue().replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), values, lines


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("seed", range(60))
def test_random_tables_read_back(read, seed):
    content, values, lines = random_file(random.Random(seed))
    try:
        reading = read(content)
    except InputError as error:
        reading = str(error)
    if isinstance(reading, str):
        assert "--decimal" in reading or "--date-format day-first" in reading
        return
    np.testing.assert_array_equal([column.values for column in reading.columns.values()], values)
    assert list(reading.lines) == lines


@pytest.mark.parametrize("seed", range(10))
def test_any_jumble_is_read_or_refused(table_of, seed):
    rng = random.Random(seed)
    parts = [*',,,;\t "#\n\n\n', "1", "2.5", "1,200", "x", "Total", "NA", "---", "1/2/2024", "12:30", "kg", "(", "%"]
    for _ in range(40):
        with suppress(InputError):
            table = table_of("".join(rng.choices(parts, k=rng.randint(1, 30))))
            assert len(table.read([], table.names).lines) == len(table.cells())


ODD_LINES = [
    *["", ",,", "# a comment", "#", "# 7,1,2", "#77,1,2", "#note, of, mine", "-----", "name,x,y", "Survey of 2024"],
    *["Total,900,900", "Subtotal,3,4", "Mean,5,5", "slope,0.5,", "Source: us", ",m,kg", "Ann,1,absent", "u,v,w", "z,,"],
]


def lines_in(notes, last):
    """The lines that the notes name; and how many more they count without naming."""
    lines, more = [], 0
    for note in notes:
        if found := re.match(r"Skipped a second table, from line (\d+) on", note):
            lines += range(int(found[1]), last + 1)
        elif found := re.match(r"Skipped .*? on lines (\d+) to (\d+), from", note):
            lines += range(int(found[1]), int(found[2]) + 1)
        elif found := re.match(r"Skipped .*? on lines? ([\d, ]+?)(?: and (\d+) more)?(?::|, from)", note):
            lines += map(int, found[1].split(","))
            more += int(found[2] or 0)
    return lines, more


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("in_place", [False, True])
def test_each_line_is_a_row_or_the_header_or_in_a_note(table_of, in_place):
    read = 0
    for seed in range(150):
        rng = random.Random(seed)
        lines = [
            "name,x,y",
            *(f"r{row},{rng.randint(1, 99)},{rng.random():.2f}" for row in range(rng.choice([6, 6, 6, 200]))),
        ]
        for _ in range(rng.randint(1, 5)):
            lines.insert(rng.choice([0, 1, len(lines), rng.randrange(len(lines))]), rng.choice(ODD_LINES))
        try:
            table = table_of("\n".join(lines) + "\n", in_place=in_place)
            reading = table.read(table.names, kinds=dict.fromkeys(table.names, "category"))
        except InputError:
            continue
        read += 1
        noted, more = lines_in(reading.notes, len(lines))
        assert len({*reading.lines, *noted}) == len(reading.lines) + len(noted), seed
        others = [line for at, line in enumerate(lines, 1) if line.strip(",") and at not in {*reading.lines, *noted}]
        has_header = table.names[1:] != ("col2", "col3")
        assert len(others) == has_header + more, (seed, lines[:9], reading.notes)
        assert all(at in {*reading.lines, *noted} for at, line in enumerate(lines, 1) if line[:1] == "r")
    assert read > 60


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize(
    ("row", "message"), [("7,oops", "line 302: 'oops'"), ("7,8,9", "3 fields on line 302"), ("7,inf", "line 302")]
)
def test_a_fault_deep_in_a_large_file(read, row, message):
    with pytest.raises(InputError, match=message):
        read("x,y\n" + "1,2.5\n" * 300 + row + "\n" + "1,2.5\n" * 600)


@pytest.mark.usefixtures("small_pieces")
def test_a_late_decimal_comma_changes_how_earlier_cells_are_read(read):
    reading = read("x\ty\n" + "1.200\t2\n" * 600 + "1.200\t2,5\n" + "Total\t5\n")
    assert set(reading.columns["x"].values) == {1200}
    assert reading.columns["y"].values[-1] == 2.5
