import re
from unicodedata import east_asian_width

import pytest
from hypothesis import given, settings, strategies as st

from gd_regression.support.display import Facts, Grid, Heading, as_html, as_text, number

TEXTS = st.text("ab 面\x1b", max_size=120)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (1.2363636, 6, "1.23636"),
        (-0.0, 6, "0"),
        (1.5e-7, 6, "1.5e-7"),
        (2.5e31, 6, "2.5e31"),
        (26123.0, 2, "26000"),
        (float("nan"), 6, "–"),
        (float("inf"), 6, "–"),
        (None, 6, "–"),
    ],
)
def test_numbers(value, digits, text):
    assert number(value, digits) == text


def test_a_table_aligns_by_terminal_cells():
    assert as_text([Grid(["name", "n"], [["面积", "10"], ["a", "2"]])]).splitlines() == [
        "name   n",
        "────  ──",
        "面积  10",
        "a      2",
    ]


def test_columns_that_do_not_fit_go_on_below():
    text = as_text([Grid(["", "first", "second"], [["row", "1", "2"]])], width=12)
    assert text.split() == ["first", "───", "─────", "row", "1", "second", "───", "──────", "row", "2"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_fits_and_none_is_lost(first, second, third):
    blocks = [Heading(first), Facts([(first, second)]), Grid([first, second], [[third, third]]), third]
    text = as_text(blocks)
    assert all(len(line) + sum(east_asian_width(each) == "W" for each in line) <= 80 for line in text.splitlines())
    assert "\x1b" not in text
    assert len(re.findall("[ab面]", text)) == len(re.findall("[ab面]", 3 * first + 2 * second + 3 * third))


def test_what_is_meant_for_pasting_stays_on_one_line():
    assert all("--lr 0.5" in as_text(["a" * length + " --lr 0.5"]) for length in range(68, 80))
    options = "--x long " * 20 + "--lr 1"
    assert options in as_text([Grid(["options"], [[options]])])


def test_html_keeps_text_as_text():
    tag = "<script>"
    html = as_html([Heading(tag), Facts([(tag, tag)]), Grid([tag], [[tag]]), tag])
    assert tag not in html
    assert html.count("&lt;script&gt;") == 6
