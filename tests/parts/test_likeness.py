"""A user's part beside a built-in one, and a function given in place of a part."""

import numpy as np
import pytest

import gd_regression as gd


class Textbook(gd.Optimizer):
    name = ""

    def __init__(self, late=0, inside=False):
        self.late, self.inside = late, inside

    def start(self, params):
        return 0 * params, 0 * params

    def direction(self, gradient, params, state, step):
        m, v = 0.9 * state[0] + 0.1 * gradient, 0.999 * state[1] + 0.001 * gradient**2
        t = min(step, self.late or step)
        size = v / (1 - 0.999**t)
        return m / (1 - 0.9**t) / (np.sqrt(size + 1e-8) if self.inside else np.sqrt(size) + 1e-8), (m, v)


def test_a_textbook_adam_is_like_adam():
    assert "the same directions" in gd.check(Textbook, like="adam").findings["like adam"]


@pytest.mark.parametrize(
    ("part", "like", "words"),
    [
        (Textbook(late=3), "adam", "at update 4, "),
        (Textbook(inside=True), "adam", "where that of adam is"),
        ("momentum:beta=0.5", "momentum", "at update 2, .* momentum has beta = 0.9"),
        ("mse", "half-mse", "its value is .* 2 times as large"),
        ("sse", "mse", "adds the costs up"),
        ("linear", "cosine", "at step 1 of 10, counted from 0, its multiplier is 0.9, "),
        ("plateau:patience=3", "plateau", "after epoch 33, "),
        ("adam", "mse", "another kind of part"),
    ],
)
def test_the_first_difference_is_named(part, like, words):
    with pytest.raises(gd.InputError, match=words):
        gd.check(part, like=like)


@pytest.mark.parametrize("family", ["loss", "optimizer", "schedule"])
def test_a_function_is_shown_a_class_that_works(family):
    with pytest.raises(gd.InputError, match="is a function") as refusal:
        gd.descend(gd.load("ten-points"), 0.01, **{family: lambda error: error})
    code = str(refusal.value).split("class:\n\n")[1].rpartition("\n\n")[0]
    names = {"gd": gd, "__name__": "learner"}
    exec(code.replace(":\n", ":\n    name = ''\n", 1), names)
    assert gd.check(names[f"My{family.title()}"]).part.family == family


def test_check_shows_a_function_the_class_of_its_model():
    with pytest.raises(gd.InputError, match=r"class MyOptimizer\(gd.Optimizer\)") as refusal:
        gd.check(lambda gradient: gradient, like="adam")
    assert "MyLoss" not in str(refusal.value)
