"""The compiled driver runs the very same parts, to the same numbers."""

import math
import os
import shutil
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.lab import train as training
from gd_regression.lab.compiled import driver


def built_in(family):
    """Those that treat one number at a time."""
    files = ("gd_regression.second_order", "gd_regression.searches")
    return [name for name, part in family.choices().items() if part.is_built_in() and part.__module__ not in files]


# Each compilation takes over a second, so one run tries an optimizer, a schedule and a loss at once.
TRIPLES = list(zip(built_in(gd.Optimizer), cycle(built_in(gd.Schedule)), cycle(built_in(gd.Loss)), strict=False))


@pytest.fixture
def only_compiled(monkeypatch):
    """Descend on both drivers, and fail if the compiled one falls back on NumPy."""
    pytest.importorskip("numba")

    def both(data, **options):
        expected = gd.descend(data, driver="numpy", **options)
        monkeypatch.setattr(training, "stepping", lambda *_: pytest.fail("it did not compile"))
        found = gd.descend(data, driver="numba", **options)
        monkeypatch.undo()
        for ours, theirs in zip(found, expected, strict=True):
            np.testing.assert_allclose(ours.path, theirs.path, rtol=1e-9, atol=1e-12)
            np.testing.assert_allclose(ours.rates, theirs.rates, rtol=1e-12, atol=1e-18)
        return found

    return both


def test_the_triples_cover_every_part():
    for family, used in zip((gd.Optimizer, gd.Schedule, gd.Loss), zip(*TRIPLES, strict=True), strict=True):
        assert set(used) == set(built_in(family))


@pytest.mark.parametrize(("optimizer", "schedule", "loss"), TRIPLES)
def test_every_part_compiles_and_agrees(optimizer, schedule, loss, only_compiled):
    options = {"optimizer": optimizer, "schedule": f"{schedule}:warmup=4", "loss": loss, "lr": [0.0003, 0.001]}
    data = gd.load("exam" if loss == "logistic" else "plane")
    only_compiled(data, steps=90, **options)
    only_compiled(data, steps=90, batch_size=7, ridge=0.2, **options)


def test_a_plateau_is_decided_per_run(only_compiled):
    runs = only_compiled(gd.load(), lr=[0.001, 0.05], steps=80, schedule="plateau:patience=3")
    assert [run.rates[-1] < run.lr for run in runs] == [False, True]


@pytest.mark.parametrize("batch_size", [None, 1, 9])
@pytest.mark.parametrize("work", [300, 7000])
def test_pausing_changes_nothing(batch_size, work, only_compiled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "WORK_BETWEEN_PAUSES", work)
        only_compiled(gd.load("plane"), lr=0.01, steps=2500, batch_size=batch_size)


def test_a_rule_that_does_not_compile_runs_on_numpy():
    pytest.importorskip("numba")

    class Fussy(gd.Optimizer):
        name = ""
        elementwise = True

        def direction(self, gradient, params, state, step):
            return self.helper(gradient), state

        def helper(self, gradient):
            return gradient / math.fsum([1, 1])

    runs = gd.descend(gd.load(), 0.02, steps=20, optimizer=Fussy(), driver="numba")
    assert "NumPy ran instead: Numba cannot compile" in runs.notes[0]
    np.testing.assert_allclose(runs[0].path, gd.descend(gd.load(), 0.01, steps=20)[0].path)


def test_it_is_chosen_by_itself_only_when_worth_it():
    def plan(steps):
        return gd.curvature(gd.load(), batch_size=1, steps=steps).plan

    assert [driver.wants_compiling(plan(steps), 1) for steps in (10_000, 500_000)] == [False, True]


@pytest.mark.parametrize("failure", [ModuleNotFoundError("no numba"), ImportError("needs NumPy 1"), OSError("no LLVM")])
def test_a_numba_that_does_not_import_is_passed_over_unless_asked_for(failure, monkeypatch):
    def broken(name):
        raise failure

    expected = gd.descend(gd.load(), 0.01, steps=20)[0].path
    monkeypatch.setattr(driver, "import_module", broken)
    monkeypatch.setattr(driver, "COMPILE_SECONDS", 0)
    runs = gd.descend(gd.load(), 0.01, steps=20)
    assert (runs[0].path.tolist(), runs.notes) == (expected.tolist(), ())
    with pytest.raises(gd.InputError, match=f"{failure}.*pip install --upgrade numba"):
        gd.descend(gd.load(), 0.01, driver="numba")


def test_asking_for_numba_and_getting_numpy_is_said():
    class Unclaimed(gd.GD):
        name = ""

    assert "tunes itself" in gd.fit("five-points", driver="numba").notes[0]
    assert "elementwise" in gd.run(optimizer=Unclaimed(), lr=0.01, steps=5, driver="numba").notes[0]
    assert "elementwise" in gd.sweep(optimizer=Unclaimed(), count=5, steps=5, driver="numba").notes[-1]
    assert not gd.descend(gd.load(), 0.01, optimizer=Unclaimed(), steps=5).notes


def tall(rows, features, **more):
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, features))
    return gd.Dataset(x, 1 + x.sum(axis=1) + random.standard_t(3, rows), **more)


@pytest.mark.parametrize(
    ("loss", "rows", "features", "rates", "weighted"),
    [("huber", 20_001, 4, 1, False), ("huber", 128 * 40, 7, 6, True), ("quantile:q=0.3", 60_000, 1, 3, False)],
)
def test_a_fused_gradient_gives_the_textbook_iterates(loss, rows, features, rates, weighted, monkeypatch):
    pytest.importorskip("numba")
    weights = np.linspace(0.5, 2, rows) if weighted else None
    data, lrs = tall(rows, features, weights=weights), np.geomspace(0.05, 0.5, rates)
    monkeypatch.setattr(training, "record_compiled", lambda *_: pytest.fail("the whole loop was compiled"))
    runs = gd.descend(data, lrs, steps=12, loss=loss, ridge=0.1, driver="numba")
    design = np.column_stack([np.ones(rows), *data.points.values])
    shares = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
    for run in runs:
        params = np.zeros(features + 1)
        for _ in range(12):
            errors = design @ params - data.y
            slopes = errors.clip(-1, 1) if loss == "huber" else (errors > 0) - 0.3
            params = params - run.lr * (shares * slopes @ design + 0.2 * np.append(0, params[1:]))
        np.testing.assert_allclose(run.model.params, params, rtol=1e-11)


def test_the_digits_do_not_depend_on_the_cores_or_on_the_other_runs(monkeypatch):
    numba = pytest.importorskip("numba")

    def path(threads, lrs):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        return gd.descend(tall(100_000, 9), lrs, steps=5, loss="huber", driver="numba")[0].trained.tolist()

    assert path(1, [0.3]) == path(3, [0.3]) == path(5, [0.3, 0.1, 0.2, 0.4, 0.5])


def test_the_cache_serves_a_later_process_and_notices_a_changed_part(tmp_path):
    pytest.importorskip("numba")
    package = shutil.copytree(Path(gd.__file__).parent, tmp_path / "gd_regression")
    script = """
import gd_regression as gd
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    run = gd.descend(gd.Dataset([1, 2, 3], [2, 3, 7]), 0.125, steps=1, driver="numba")[0]
print(round(run.model.params[0], 9), bool(compiles.buffer))
"""

    def intercept_and_compiled():
        home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(tmp_path))
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | home).split()

    assert [intercept_and_compiled() for _ in range(2)] == [[b"1.0", b"True"], [b"1.0", b"False"]]
    rules = package / "optimizers.py"
    rules.write_bytes(rules.read_bytes().replace(b"return gradient, state", b"return gradient / 2, state"))
    assert intercept_and_compiled() == [b"0.5", b"True"]


@pytest.mark.parametrize("damage", ["unwritable", "corrupt"])
def test_a_broken_cache_only_costs_a_compilation(damage, tmp_path, monkeypatch):
    pytest.importorskip("numba")
    from gd_regression.lab.compiled import cache, jit

    def double():
        return cache.remembered(jit.compiled(lambda number: 2 * number, inner=False), [])(4.0)

    folder = tmp_path / "cache"
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: folder)
    if damage == "unwritable":
        folder.touch()
    else:
        double()
        (stored,) = (folder / "compiled").iterdir()
        stored.write_bytes(stored.read_bytes()[:-40])
    assert double() == 8
