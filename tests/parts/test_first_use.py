"""A user's part is tried before it trains. What would pass for a result is refused, and nothing that works."""

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.lab.check import first_use


def part(family, **members):
    return {family.family: type("Mine", (family,), {"name": ""} | members)()}


def loss(value, slope, **claims):
    return part(gd.Loss, value=staticmethod(value), slope=staticmethod(slope), **claims)


def optimizer(direction, **claims):
    return part(gd.Optimizer, direction=lambda self, g, params, state, step: direction(g, state), **claims)


def in_place(gradient, state):
    gradient *= 0.5
    return gradient, state


WEIGHTS = np.linspace(0.5, 1.5, 10)
FAULTY = {
    "Make slope the derivative": loss(np.square, lambda r: -2 * r),
    "its slope is 1.95026": loss(np.square, lambda r: r),
    "of its value give 0": loss(lambda r: np.minimum(r**2, 9), lambda r: 2 * r),
    "value returned the shape": loss(lambda r: np.mean(r**2), lambda r: 2 * r),
    "slope returned a NoneType": loss(np.square, lambda r: None),
    "claims to be quadratic": loss(np.abs, np.sign, quadratic=1.0),
    "direction must return two things": optimizer(lambda g, state: g),
    "direction returned the shape": optimizer(lambda g, state: (state, g)),
    "claims to be elementwise": optimizer(lambda g, state: (g / np.linalg.norm(g), state), elementwise=True),
    "states a limit of 4": optimizer(lambda g, state: (g, state), limit=lambda self, curvature: 4 / curvature),
    "multiplier returned a NoneType": part(gd.Schedule, multiplier=lambda self, step, length: None),
    "react must return two things": part(gd.Schedule, react=lambda self, loss, state: 0.5),
}
SOUND = {
    "a weight for each row": loss(lambda r: WEIGHTS * r**2, lambda r: 2 * WEIGHTS * r),
    "overflows far out": loss(lambda r: np.log(np.cosh(r)), np.tanh),
    "not convex": loss(lambda r: 1 - np.exp(-(r**2) / 50), lambda r: r / 25 * np.exp(-(r**2) / 50)),
    "a smoothed corner": loss(np.abs, lambda r: r / np.sqrt(r**2 + 1e-8)),
    "cancels near 0": loss(lambda r: 5e4 * (np.hypot(r, 5e4) - 5e4), lambda r: 5e4 * r / np.hypot(r, 5e4)),
    "rounds to 0 on one side": loss(lambda r: np.log(1 + np.exp(-r)), lambda r: -1 / (1 + np.exp(r))),
    "rounds in one term": loss(
        lambda r: 1e4 * abs(r) - 1e8 * np.log(1 + abs(r) / 1e4), lambda r: r / (1 + abs(r) / 1e4)
    ),
    "undefined at 0": optimizer(lambda g, state: (g / np.linalg.norm(g), state)),
    "a scale for each parameter": optimizer(lambda g, state: (g * [1, 0.1], state)),
    "a list": optimizer(lambda g, state: [g, state]),
    "in place": optimizer(in_place),
    "a table of multipliers": part(gd.Schedule, multiplier=lambda self, step, length: [1, 0.5, 0.2, 0.1][step]),
}


@pytest.mark.parametrize("words", FAULTY)
def test_a_fault_is_named_before_any_training(words, ten):
    for train in (gd.descend, gd.fit, gd.run, gd.sweep, gd.curvature, lambda *a, **k: list(gd.iterate(*a, 0.01, **k))):
        with pytest.raises(gd.InputError, match=words):
            train(ten, **FAULTY[words])


@pytest.mark.parametrize("name", SOUND)
def test_a_part_that_works_is_let_through(name, ten):
    updates = list(gd.iterate(ten, 0.001, steps=3, scale="none", **SOUND[name]))
    assert updates[-1].loss < updates[0].loss


@pytest.mark.parametrize("family", [gd.Loss, gd.Optimizer, gd.Schedule])
def test_a_copy_of_any_built_in_part_passes(family):
    for built_in in filter(lambda each: each.is_built_in(), list(family.choices().values())):
        claims = {claim: getattr(built_in, claim) for claim in family.claims}
        first_use._try_out(type("Copy", (built_in,), {"name": ""} | claims)())


def test_only_users_parts_are_tried_and_each_once(ten, monkeypatch):
    tried, mine = [], optimizer(lambda g, state: (g, state))
    monkeypatch.setattr(first_use, "_try_out", tried.append)
    for options in ({"optimizer": "adam", "loss": "huber", "schedule": "cosine"}, mine, mine):
        gd.descend(ten, 0.01, steps=2, **options)
    assert list(map(type, tried)) == [type(mine["optimizer"])]
    assert tried[0] is not mine["optimizer"]
