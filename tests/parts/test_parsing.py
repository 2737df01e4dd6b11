"""Spelling a part, and the ranges of its keys."""

import re

import pytest
from hypothesis import given, settings, strategies as st

import gd_regression as gd


@pytest.mark.parametrize(
    ("family", "spec", "expected"),
    [
        (gd.Optimizer, "adam", gd.Adam()),
        (gd.Optimizer, " RMSProp : alpha = 0.5 , eps=1e-3, ", gd.RMSprop(0.5, 0.001)),
        (gd.Optimizer, "adamw:weight-decay=0", gd.AdamW(weight_decay=0)),
        (gd.Optimizer, {"name": "adam", "beta1": 0.8}, gd.Adam(beta1=0.8)),
        (gd.Optimizer, gd.Lion, gd.Lion()),
        (gd.Optimizer, gd.Momentum(0.3), gd.Momentum(0.3)),
        (gd.Schedule, "one_cycle:warmup=1e2", gd.OneCycle(warmup=100)),
        (gd.Schedule, "OneCycle:", gd.OneCycle()),
        (gd.Loss, "logcosh", gd.LogCosh()),
        (gd.Loss, "Half-MSE", gd.HalfMSE()),
    ],
    ids=str,
)
def test_spellings(family, spec, expected):
    assert family.parse(spec) == expected


def test_only_what_differs_from_the_default_is_spelt_out():
    assert str(gd.Adam(beta1=0.9, beta2=0.5)) == "adam:beta2=0.5"
    assert str(gd.Schedule.parse("step:every=1e3")) == "step:every=1000"


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 999_999), st.integers(1, 10**9), st.integers(0, 10**6))
def test_a_printed_part_reads_back(millionths, period, warmup):
    schedule = gd.Restarts(period=period, end=millionths / 1e6, warmup=warmup)
    assert gd.Schedule.parse(str(schedule)) == schedule


@pytest.mark.parametrize(
    ("family", "spec", "message"),
    [
        (gd.Optimizer, "momentun", "Unknown optimizer 'momentun'. Did you mean 'momentum'?"),
        (gd.Optimizer, "cosine", "Unknown optimizer 'cosine'."),
        (gd.Optimizer, "adam:beta=0.5", "adam has no setting 'beta'. Did you mean 'beta"),
        (gd.Optimizer, "gd:beta=0.5", "gd has no setting 'beta'. It takes none."),
        (gd.Optimizer, "momentum:0.5", "write name:key=value"),
        (gd.Optimizer, {"beta": 0.5}, "names no optimizer"),
        (gd.Optimizer, gd.Huber(), "names no optimizer"),
        (gd.Optimizer, gd.Optimizer, "Give it a method called direction"),
        (gd.Optimizer, "momentum:beta=1", "momentum's beta must be a number at least 0 and below 1, not 1."),
        (gd.Optimizer, "adam:eps=0", "adam's eps must be a number above 0, not 0."),
        (gd.Optimizer, "adamw:weight_decay=-0.1", "must be a number at least 0, not -0.1."),
        (gd.Loss, "quantile:q=1", "quantile's q must be a number above 0 and below 1, not 1."),
        (gd.Loss, "huber:delta=", "huber's delta must be a number above 0, or auto, not ''."),
        (gd.Schedule, "step:gamma=1.5", "step's gamma must be a number above 0 and at most 1, not 1.5."),
        (gd.Schedule, "step:every=2.5", "step's every must be a whole number at least 1, not 2.5."),
        (gd.Schedule, "cosine:length=0", "cosine's length must be a whole number at least 1, not 0."),
        (gd.Schedule, "linear:end=1.01", "linear's end must be a number at least 0 and at most 1, not 1.01."),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_name_the_cause(family, spec, message):
    with pytest.raises(gd.InputError, match=re.escape(message)):
        family.parse(spec)


def test_ranges_hold_in_python_too():
    with pytest.raises(gd.InputError, match="at least 0 and below 1"):
        gd.Nesterov(beta=1.2)
    with pytest.raises(gd.InputError, match="at least 0 and below 1"):
        gd.Nesterov().changed(beta=-0.1)


def test_closed_ends_are_allowed():
    assert (gd.Momentum(0).beta, gd.Step(gamma=1).gamma, gd.Cosine(end=1).end) == (0, 1, 1)
