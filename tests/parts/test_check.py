"""gd.check passes sound parts, and each of its checks catches a wrong one."""

from itertools import count

import numpy as np
import pytest

import gd_regression as gd


def loss(value=lambda r: r**2, slope=lambda r: 2 * r, **claims):
    methods = {"value": lambda self, r: value(r), "slope": lambda self, r: slope(r)}
    return made(gd.Loss, methods | claims)


def optimizer(direction=lambda g: g, **more):
    return made(gd.Optimizer, {"direction": lambda self, g, params, state, step: (direction(g), state)} | more)


def schedule(multiplier=None, **more):
    methods = {"multiplier": lambda self, step, length: multiplier(step, length)} if multiplier else {}
    return made(gd.Schedule, methods | more)


def made(family, members):
    for name, member in members.items():
        if callable(member):
            member.__name__ = name
    return type("Mine", (family,), members)


def doubled_in_place(array):
    array *= 2
    return array


def velocity_in_place(self, gradient, params, state, step):
    state[0][:] = state[0] + gradient
    return state[0], state


def counting():
    calls = count(1)
    return lambda *given: given[0] * 0.0 + 1 / next(calls)


def branching(self, loss, state):
    return (1.0 if loss < 1 else 0.5), state


SOUND = {
    "cauchy": lambda: loss(lambda r: np.log1p(r**2), lambda r: 2 * r / (1 + r**2), elementwise=True),
    "naive log-cosh": lambda: loss(lambda r: np.log(np.cosh(r)), np.tanh),
    "flat tails": lambda: loss(lambda r: 1 - np.exp(-(r**2)), lambda r: 2 * r * np.exp(-(r**2))),
    "exponential": lambda: loss(lambda r: np.exp(r) - r - 1, np.expm1),
    "dead zone": lambda: loss(lambda r: np.maximum(abs(r) - 1, 0), lambda r: np.sign(r) * (abs(r) > 1)),
    "coupled rows": lambda: loss(lambda r: (r - r.mean()) ** 2, lambda r: 2 * (r - r.mean())),
    "quadratic": lambda: loss(lambda r: 3 * r**2, lambda r: 6 * r, quadratic=3),
    "clipped": lambda: optimizer(lambda g: g / max(1, np.linalg.norm(g))),
    "limit": lambda: optimizer(lambda g: 4 * g, limit=lambda self, curvature: 0.5 / curvature, elementwise=True),
    "heavy momentum": lambda: gd.Momentum(0.999),
    "warm": lambda: "cosine:warmup=30",
    "branching": lambda: schedule(react=branching),
}

WRONG = {
    "slope is 1.95026, but finite differences of its value give 3.90051": lambda: loss(slope=lambda r: r),
    "error of -.* its slope is": lambda: loss(np.abs, np.ones_like),
    r"error of 1\d{3}.* its slope is": lambda: loss(slope=lambda r: 2 * np.clip(r, -1000, 1000)),
    "Make slope the derivative": lambda: loss(slope=lambda r: 2.001 * r),
    r"value returned the shape \(\)": lambda: loss(lambda r: np.mean(r**2)),
    "slope returned a NoneType": lambda: loss(slope=lambda r: None),
    "slope returned a list": lambda: loss(slope=lambda r: list(2 * r)),
    "slope gives nan for an error of 0": lambda: loss(np.abs, lambda r: r / abs(r)),
    "value gives nan for an error of -": lambda: loss(np.sqrt),
    "slope changed its input from": lambda: loss(slope=doubled_in_place),
    "value raised ValueError: The truth value": lambda: loss(lambda r: r if r > 0 else -r),
    "the same inputs gave .* and then": lambda: loss(counting()),
    "elementwise, but gives 0 for a number on its own": lambda: loss(
        lambda r: (r - r.mean()) ** 2, lambda r: 2 * (r - r.mean()), elementwise=True
    ),
    "elementwise, but given many runs at once, value raised": lambda: loss(
        lambda r: np.array([float(each) ** 2 for each in r]), elementwise=True
    ),
    "quadratic with factor 0.5, but an error of .* costs": lambda: loss(quadratic=0.5),
    "quadratic with factor 1, but": lambda: loss(lambda r: r**2 + 1, quadratic=1),
    "quadratic must be the factor": lambda: loss(quadratic=True),
    "direction must return two things": lambda: made(gd.Optimizer, {"direction": lambda self, g, p, s, t: g}),
    r"direction returned the shape \(\)": lambda: optimizer(np.linalg.norm),
    "direction gives nan for a gradient of 0": lambda: optimizer(lambda g: g / np.linalg.norm(g)),
    "direction changed its input": lambda: optimizer(doubled_in_place),
    "direction changed its input from -?0 ": lambda: made(
        gd.Optimizer, {"start": lambda self, params: (0 * params,), "direction": velocity_in_place}
    ),
    "in the state, not on self": lambda: optimizer(counting()),
    "averages -1, which does not lead downhill": lambda: optimizer(lambda g: -g),
    "elementwise, but gives .* beside others": lambda: optimizer(
        lambda g: g / max(1, np.linalg.norm(g)), elementwise=True
    ),
    "limit of 2.2 at curvature 1, but a rate of 2.156 already diverges": lambda: optimizer(
        limit=lambda self, curvature: 2.2 / curvature
    ),
    "a rate of 1.02 does not diverge": lambda: optimizer(limit=lambda self, curvature: 1 / curvature),
    "limit of 2 at curvature 0.03": lambda: optimizer(limit=lambda self, curvature: 2.0),
    "Return a number above 0, or None": lambda: optimizer(limit=lambda self, curvature: -1.0),
    "it changes nothing": lambda: schedule(multiplyer=lambda self, step, length: 0.5),
    "multiplier gives -0.01 for a run of 1000 at update 101": lambda: schedule(lambda step, length: 1 - step / 100),
    "multiplier raised ZeroDivisionError": lambda: schedule(lambda step, length: 1 / step),
    "multiplier returned a NoneType": lambda: schedule(lambda step, length: None),
    "multiplier is 0 at all": lambda: schedule(lambda step, length: step // length),
    "the same inputs gave 1 and then 0.5": lambda: schedule(counting()),
    "react must return two things": lambda: schedule(react=lambda self, loss, state: 1.0),
    "react gives inf for a loss of 0": lambda: schedule(react=lambda self, loss, state: (1 / loss, state)),
    "given many runs at once, react raised": lambda: schedule(react=branching, elementwise=True),
    "elementwise, but gives .* Drop the claim": lambda: schedule(
        react=lambda self, loss, state: (1 / (1 + np.max(loss)), state), elementwise=True
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_part_passes(name):
    assert "passes." in repr(gd.check(SOUND[name]()))


@pytest.mark.parametrize("message", WRONG)
def test_a_wrong_part_fails(message):
    with pytest.raises(gd.InputError, match=f"mine fails: .*{message}"):
        gd.check(WRONG[message]())


def test_takes_a_part_its_class_or_its_name():
    assert [gd.check(spec).part for spec in (gd.Huber(2), "huber:delta=2", gd.Huber)] == [
        *[gd.Huber(2)] * 2,
        gd.Huber(),
    ]


def test_the_report_tells_claims_that_hold_from_claims_not_made():
    assert gd.check("half-mse").findings["quadratic"] == "holds, with factor 0.5"
    assert gd.check(loss()).findings["elementwise"].startswith("not claimed")
    assert gd.check("nesterov").findings["limit"].startswith("holds")
    assert gd.check("adam").findings["limit"].startswith("not stated")


def test_the_users_own_error_is_kept_as_the_cause():
    with pytest.raises(gd.InputError) as caught:
        gd.check(schedule(lambda step, length: 1 / step))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("spec", "message"), [("hubre", "Did you mean 'huber'"), (3, "not a part"), (int, "not a part")]
)
def test_refuses_what_is_not_a_part(spec, message):
    with pytest.raises(gd.InputError, match=message):
        gd.check(spec)


def test_a_name_in_two_families_is_not_guessed():
    loss(name="linear")
    with pytest.raises(gd.InputError, match="more than one kind of part"):
        gd.check("linear")
