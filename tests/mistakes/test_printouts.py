"""Histories as people, languages and spreadsheets print them."""

import json

import numpy as np
import pytest
from mistakes.learners import line, points, printed

import gd_regression as gd
from gd_regression.lab.mistakes.review import review

X, Y = points(0)
DATA = gd.Dataset(X, Y)


def each(form, **more):
    return lambda history: printed(history, form, **more)


def lines(spell):
    return lambda history: "\n".join(spell(step, row) for step, row in enumerate(history))


FORMS = {
    "words": each("epoch {i}: w = {b:.4f}, b = {a:.4f}", first=1, shift=-1),
    "out of": each("Epoch [{i}/500], Loss: {loss:.4f}, w: {b:.5f}, b: {a:.5f}", every=5, first=5),
    "course": each("Iteration {i:4}: Cost {loss:0.2e}  dj_dw: -1.5e+02, dj_db: 3.0e+00  w: {b: 0.4e}, b:{a: 0.5e}"),
    "m and b": each("{b},{a},{loss}", header="m,b,cost"),
    "a is the slope": each("{b:.6g};{a:.6g}", header="a;b"),
    "thetas": each("{i}\t{a:.6f}\t{b:.6f}", header="iter\ttheta 0\ttheta 1"),
    "indexed": each("i={i} theta[0]={a:.6f} theta[1]={b:.6f}"),
    "an equation": lines(lambda step, row: f"step {step}: y = {row[1]:.4f}x + {row[0]:.4f}"),
    "german sheet": lambda history: printed(history, "{i};{a:.5f};{b:.5f}", "Schritt;a;b").replace(".", ","),
    "german java": lambda history: printed(history, "a = {a:.6f}, b = {b:.6f}").replace(".", ","),
    "quoted commas": lambda history: printed(history, '"{a:.5f}","{b:.5f}"').replace(".", ","),
    "r": each("[1] {a:.7g} {b:.7g}"),
    "r matrix": each(" [{i},] {a:.6f} {b:.6f}", header="          [,1]      [,2]", shift=1),
    "r csv": each('"{i}",{a},{b}', header='"","a","b"', shift=1),
    "octave": each("theta =\n\n   {a:.4f}\n   {b:.4f}\n"),
    "fortran": lambda history: printed(history, " {i:5} {a:.8E} {b:.8E}").replace("E", "D"),
    "markdown": each("| {i} | {a:.4f} | {b:.4f} |", header="| step | a | b |\n|---|---|---|"),
    "a line each": each("Iteration {i}\n  slope: {b:.5f}\n  intercept: {a:.5f}"),
    "a log": each("2024-05-06 10:11:12,345 INFO step={i} a={a:.5f} b={b:.5f}"),
    "chatter": each("{i} {a:.5f} {b:.5f}", header="Training on 12 rows with lr = 0.01\n"),
    "unnamed frame": each("{a},{b}", header="0,1"),
    "frame with an index": each("{i},{a},{b}", header=",0,1"),
    "torch": each("{i} tensor([{b:.4f}], requires_grad=True) tensor([{a:.4f}], grad_fn=<SubBackward0>)"),
    "array rows": lines(lambda step, row: f"{step} {row}"),
    "array columns": lines(lambda step, row: f"epoch {step} theta {row[:, None]}"),
    "bare array columns": lines(lambda step, row: f"{row[:, None]}"),
    "whole array": str,
    "list of numpy tuples": lambda history: str([tuple(row) for row in history]),
    "json": lambda history: json.dumps([{"w": b, "b": a} for a, b in history.tolist()]),
    "indented json": lambda history: json.dumps([{"w": b, "b": a} for a, b in history.tolist()], indent=2),
    "unnumbered tenths": each("{a:.6f} {b:.6f}", every=10),
    "tuples": lambda history: [(step, row, 0.5) for step, row in enumerate(history)],
    "dicts": lambda history: [{"slope": b, "intercept": a} for a, b in history],
    "columns": lambda history: {"w": history[:, 1], "b": history[:, 0]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_to_enough_digits_to_rule_out_every_mistake(form):
    assert review(DATA, FORMS[form](line(X, Y, 0.01, 30)), lr=0.01, loss="mse").found.names == ["correct"]


def test_thousands_marks_are_not_columns():
    text = printed(line(X, Y, 1e-4, 5000), "step {i:,}: a = {a:.5f}, b = {b:.5f}", every=1000)
    assert review(DATA, text, lr=1e-4).runs[0].steps == 5000


def test_a_line_that_is_left_out_is_named():
    found = review(DATA, printed(line(X, Y, 0.01, 5), "{i}: a={a}, b={b}") + "Done in 0.3 s\n", lr=0.01)
    assert (found.finding, found.notes[0][-7:]) == ("correct", "line 7.")


def test_the_digits_that_were_given_are_held_to():
    history = line(X, Y, 0.01, 10)
    history[3, 0] += 3e-4
    assert review(DATA, printed(history, "{a:.2f} {b:.2f}"), lr=0.01).finding == "correct"
    assert review(DATA, printed(history, "{a:.5f} {b:.5f}"), lr=0.01).departs_at == 3


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ("", "no rows"),
        ([], "no rows"),
        ("a,b\n", "no rows"),
        ("epoch 1 loss 3.5\nepoch 2 loss 2.5\nepoch 3 loss 2.25\n", "0 columns of parameters"),
        ([3.5, 2.5, 2.25, 2.1, 2.05, 2.02, 2.01], "1 column of parameters"),
        ("1,3.5,\n2,2.5,\n3,2.25,\n4,2.1,\n", "1 column of parameters"),
        (np.full((4, 2), np.nan), "no finite row"),
        ("0 0 0\n5000000 1.5 2.5\n", "over the limit"),
        (7, "no history"),
    ],
)
def test_what_is_no_history_is_refused(history, words):
    with pytest.raises(gd.InputError, match=words):
        review(DATA, history, lr=0.01)
