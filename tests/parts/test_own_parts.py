"""Users' parts: named once defined, and right without claiming anything."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd

DESIGN = np.column_stack([np.ones(10), np.arange(10)])


def naive(y, lr, steps, slope=lambda r: 2 * r, direction=lambda g: g):
    params = np.zeros(2)
    for _ in range(steps):
        params = params - lr * direction(DESIGN.T @ slope(DESIGN @ params - y) / 10)
    return params


def test_a_plain_class_is_named_and_takes_keys(ten):
    class SignDescent(gd.Optimizer):
        def __init__(self, size=1.0):
            self.size = size

        def direction(self, gradient, params, state, step):
            return self.size * np.sign(gradient), state

    (run,) = gd.descend(ten, 0.01, steps=20, optimizer="sign-descent:size=2")
    assert_allclose(run.path[-1], naive(ten.y, 0.02, 20, direction=np.sign))
    assert run.to_dict()["optimizer"] == "sign-descent:size=2"


def test_a_dataclass_is_named_and_takes_keys(ten):
    @dataclass(frozen=True)
    class Halving(gd.Schedule):
        every: int = 5

        def multiplier(self, step, length):
            return 0.5 ** (step // self.every)

    (run,) = gd.descend(ten, 0.01, steps=6, schedule={"name": "halving", "every": 2, "warmup": 2})
    assert_allclose(run.rates[1:], [0.005, 0.01, 0.01, 0.01, 0.005, 0.005])


def test_a_plain_schedule_may_watch_the_loss_with_ordinary_ifs(ten):
    class BoldDriver(gd.Schedule):
        def __init__(self, cut=0.5):
            self.cut = cut

        def start(self, loss):
            return loss, 1.0

        def react(self, loss, state):
            last, boost = state
            boost = boost * 1.1 if loss < last else boost * self.cut
            return boost, (loss, boost)

    for run in gd.descend(ten, [0.001, 0.04], steps=30, schedule="bold-driver:cut=0.25"):
        changes = np.where(np.diff(run.losses) < 0, 1.1, 0.25)[:-1]
        assert_allclose(run.rates[2:], run.lr * np.cumprod(changes))


def test_a_key_without_a_default_is_asked_for():
    @dataclass(frozen=True)
    class Scaled(gd.GD):
        size: float

    for spec in ("scaled", Scaled):
        with pytest.raises(gd.InputError, match="write scaled:size=VALUE"):
            gd.Optimizer.parse(spec)


def test_an_unfinished_part_is_told_what_it_lacks():
    class Half(gd.Loss):
        def value(self, error):
            return error**2

    assert "half" not in gd.Loss.choices()
    for spec in ("half", Half):
        with pytest.raises(gd.InputError, match="Give it a method called slope"):
            gd.Loss.parse(spec)


def test_clipping_by_the_norm_is_the_same_alone_and_beside_others(ten):
    def clip(gradient):
        return gradient / max(1, np.linalg.norm(gradient))

    class Clipped(gd.GD):
        def direction(self, gradient, params, state, step):
            return clip(gradient), state

    for run in gd.descend(ten, [0.001, 0.02, 0.3], steps=30, optimizer=Clipped()):
        assert np.array_equal(run.path, gd.descend(ten, run.lr, steps=30, optimizer=Clipped())[0].path)
        assert_allclose(run.path[-1], naive(ten.y, run.lr, 30, direction=clip), rtol=1e-9)


def test_claims_are_not_inherited(ten):
    class Quartic(gd.MSE):
        def value(self, error):
            return error**4

        def slope(self, error):
            return 4 * error**3

    class Eager(gd.Momentum):
        pass

    class Impatient(gd.Plateau):
        pass

    assert (Quartic.quadratic, Quartic.elementwise, Eager.elementwise, Impatient.elementwise) == (None, *[False] * 3)
    assert Quartic.formula != gd.MSE.formula
    assert Eager().limit(1.0) is None
    for run in gd.descend(ten, [1e-5, 2e-5], steps=20, loss=Quartic()):
        assert_allclose(run.path[-1], naive(ten.y, run.lr, 20, slope=lambda r: 4 * r**3))


def test_a_true_claim_changes_no_result(ten):
    class Triple(gd.Loss):
        def value(self, error):
            return 3 * error**2

        def slope(self, error):
            return 6 * error

    class Claimed(Triple):
        elementwise, quadratic = True, 3.0

    cautious, claimed = (gd.descend(ten, [0.001, 0.005], steps=30, loss=loss) for loss in (Triple, Claimed))
    for one, other in zip(cautious, claimed, strict=True):
        assert_allclose(one.path, other.path, rtol=1e-11)
        assert_allclose(one.gaps, other.gaps, rtol=1e-6)


@pytest.mark.parametrize(("spelling", "name"), [("RMSprop", "my-rmsprop"), ("RmsProp", "my-rms-prop")])
def test_a_class_named_like_a_built_in_does_not_replace_it(spelling, name):
    own = type(spelling, (gd.GD,), {})
    assert type(gd.Optimizer.parse("rmsprop")) is type(gd.Optimizer.parse("rms-prop")) is gd.RMSprop
    assert type(gd.Optimizer.parse(name)) is own
    assert str(own()) == name


def test_defining_a_part_again_replaces_it():
    type("Mine", (gd.GD,), {})
    second = type("Mine", (gd.GD,), {})
    assert type(gd.Optimizer.parse("mine")) is second


def test_a_part_may_choose_its_name():
    class Anything(gd.GD):
        name = "steady"

    assert type(gd.Optimizer.parse("steady")) is Anything


def test_annotations_need_not_be_resolvable():
    @dataclass(frozen=True)
    class Hinted(gd.Momentum):
        extra: OnlyForTheTypeChecker = 1.0  # noqa: F821

    assert gd.Optimizer.parse("hinted:extra=2").extra == 2
    with pytest.raises(gd.InputError, match="beta must be"):
        Hinted(beta=2)


def test_a_part_with_slots_can_be_changed():
    @dataclass(frozen=True, slots=True)
    class Slotted(gd.GD):
        size: float = 1.0

    assert gd.Optimizer.parse("slotted").changed(size=2.0).size == 2


def test_a_parts_hints_may_name_a_type_that_only_a_type_checker_knows():
    @dataclass(frozen=True)
    class Hinted(gd.Schedule):
        name = ""
        share: OnlyWhenChecking = 0.5  # noqa: F821

        def multiplier(self, step, length):
            return self.share

    assert gd.descend(gd.load(), 0.01, steps=2, schedule=Hinted())[0].rates.tolist() == [0.005] * 3
