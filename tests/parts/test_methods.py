"""Newton, conjugate gradient and the searches, against loops written straight from a textbook."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.sparse.linalg import cg
from sklearn.linear_model import SGDRegressor

import gd_regression as gd

RANDOM = np.random.default_rng(4)
X = RANDOM.normal(size=(30, 3)) * [1, 3, 0.4] + [2, 0, 1]
Y = X @ [0.3, -0.1, 0.6] + 0.5 * RANDOM.standard_t(3, size=30)
WEIGHTS = RANDOM.uniform(0.2, 3, size=30)
DESIGN = np.column_stack([np.ones(30), X])
COSTS = {
    "mse": (lambda r: r**2, lambda r: 2 * r, lambda r: 2 + 0 * r),
    "log-cosh": (lambda r: np.log(np.cosh(r)), np.tanh, lambda r: np.cosh(r) ** -2),
    "huber": (lambda r: np.where(abs(r) < 1, r**2 / 2, abs(r) - 0.5), lambda r: r.clip(-1, 1), lambda r: abs(r) < 1),
}
PROBLEMS = pytest.mark.parametrize(
    ("loss", "ridge", "weighted"), [(loss, *more) for loss in COSTS for more in ((0, False), (0.2, True))]
)


class Textbook:
    def __init__(self, loss="mse", ridge=0.0, weighted=False):
        self.cost, self.slope, self.bend = COSTS[loss]
        self.shares = WEIGHTS / WEIGHTS.sum() if weighted else np.full(30, 1 / 30)
        self.ridge = ridge * np.array([0, 1, 1, 1])
        self.data = gd.Dataset(X, Y, weights=WEIGHTS if weighted else None)
        self.options = {"loss": loss, "ridge": ridge}

    def value(self, params):
        return self.shares @ self.cost(DESIGN @ params - Y) + self.ridge @ params**2

    def gradient(self, params):
        return DESIGN.T @ (self.shares * self.slope(DESIGN @ params - Y)) + 2 * self.ridge * params

    def hessian(self, params):
        return DESIGN.T @ np.diag(self.shares * self.bend(DESIGN @ params - Y)) @ DESIGN + 2 * np.diag(self.ridge)

    def lowest(self, params, direction):
        return brentq(lambda step: self.gradient(params - step * direction) @ direction, 0, 1e4, xtol=1e-15)

    def assert_follows(self, update, rates, steps, **options):
        """Each rate, alone and beside the others."""
        options |= self.options | {"steps": steps}
        for beside in gd.descend(self.data, rates, **options):
            path = [np.zeros(4)]
            for _ in range(steps):
                path.append(update(path[-1], beside.lr))
            for run in (beside, *gd.descend(self.data, beside.lr, **options)):
                assert_allclose(run.path, path, rtol=1e-7, atol=1e-9)


@PROBLEMS
def test_newton(loss, ridge, weighted):
    book = Textbook(loss, ridge, weighted)

    def update(params, rate):
        return params - rate * np.linalg.solve(book.hessian(params), book.gradient(params))

    book.assert_follows(update, [0.1, 0.3], 6, optimizer="newton")


@PROBLEMS
def test_exact_search(loss, ridge, weighted):
    book = Textbook(loss, ridge, weighted)

    def update(params, rate):
        return params - rate * book.lowest(params, book.gradient(params)) * book.gradient(params)

    book.assert_follows(update, [0.4, 1.0], 6, schedule="exact")


@PROBLEMS
def test_backtracking(loss, ridge, weighted):
    book = Textbook(loss, ridge, weighted)

    def update(params, step):
        gradient = book.gradient(params)
        while book.value(params - step * gradient) > book.value(params) - 0.3 * step * gradient @ gradient:
            step *= 0.7
        return params - step * gradient

    book.assert_follows(update, [0.01, 1.0, 30.0], 12, schedule="backtracking:shrink=0.7,c=0.3")


def test_conjugate_gradient_is_scipys_and_ends_in_as_many_steps_as_parameters():
    book, path = Textbook(), []
    cg(DESIGN.T @ DESIGN, DESIGN.T @ Y, rtol=0, maxiter=4, callback=lambda params: path.append(params.copy()))
    (run,) = gd.descend(book.data, 1, optimizer="conjugate", steps=40)
    assert_allclose(run.path[1:5], path, rtol=1e-7)
    assert (run.verdict, run.arrived_at) == ("converged", 4)


@PROBLEMS
@pytest.mark.parametrize("method", [{"optimizer": "conjugate"}, {"optimizer": "newton", "schedule": "exact"}])
def test_they_arrive_from_far_off_and_stay(method, loss, ridge, weighted):
    book = Textbook(loss, ridge, weighted)
    (run,) = gd.descend(book.data, 1, steps=150, start=[300, -50, 20, 9], **book.options, **method)
    assert run.verdict == "converged"
    assert np.abs(book.gradient(run.path[-1])).max() < 1e-12


def test_backtracking_goes_on_where_rounding_hides_the_fall_of_the_loss(ten):
    (run,) = gd.descend(ten, 1, schedule="backtracking", steps=3000, tolerance=1e-12)
    assert run.verdict == "converged"


def test_a_run_that_overflows_spoils_no_other(ten):
    for method in ({"optimizer": "newton"}, {"optimizer": "conjugate"}, {"optimizer": "newton", "loss": "log-cosh"}):
        good, wild = gd.descend(ten, [0.5, 1e250], steps=200, start=[1.2, 1.1], **method)
        assert good.verdict == "converged" != wild.verdict


def test_conjugate_brings_its_search_unless_a_schedule_is_named(ten):
    for schedule, flags in ((None, ""), ("constant", " --schedule constant")):
        (run,) = gd.descend(ten, 0.01, optimizer="conjugate", schedule=schedule, steps=3)
        assert run.plan.schedule.name == (schedule or "exact")
        assert run.settled.flags("optimizer", "schedule") == "--optimizer conjugate" + flags


@pytest.mark.parametrize("method", [{"optimizer": "newton"}, {"optimizer": "conjugate"}, {"schedule": "exact"}])
@pytest.mark.parametrize(("other", "named"), [({"loss": "mae"}, "--loss mae"), ({"lasso": 0.1}, "--lasso")])
def test_corners_are_refused_by_name(method, other, named, ten):
    ((key, name),) = method.items()
    with pytest.raises(gd.InputError, match=f"--{key} {name} cannot be used with {named}"):
        gd.descend(ten, **method, **other)


def test_newton_asks_an_own_loss_for_its_bend(ten):
    class Soft(gd.Huber):
        def slope(self, error):
            return np.clip(error, -self.delta, self.delta)

    with pytest.raises(gd.InputError, match="Give that loss a method called bend"):
        gd.descend(ten, optimizer="newton", loss=Soft())


@pytest.mark.parametrize("first", [1, 2, 45, 90])
@pytest.mark.parametrize("ridge", [0, 0.05])
def test_averaging_is_scikit_learns(first, ridge):
    options = {"loss": "half-mse", "ridge": ridge, "batch_size": 1, "epochs": 3, "shuffle": False}
    peer = SGDRegressor(learning_rate="constant", eta0=0.01, alpha=2 * ridge, shuffle=False, max_iter=3, tol=None)
    peer.set_params(average=first).fit(X, Y)
    for rates in ([0.01], [0.01, 0.02]):
        run = gd.descend(gd.Dataset(X, Y), rates, average_from=first, **options)[0]
        assert_allclose(run.path[-1], [*peer.intercept_, *peer.coef_], rtol=1e-10)


@pytest.mark.parametrize("options", [{}, {"optimizer": "adam", "lasso": 0.1}, {"optimizer": "newton"}])
def test_an_average_counts_the_steps_that_a_long_history_leaves_out(options, ten):
    options = options | {"steps": 2500, "batch_size": 5, "scale": "standard"}
    own = np.array([update.params for update in gd.iterate(ten, 0.01, **options)])
    (run,) = gd.descend(ten, 0.01, average_from=7, **options)
    assert len(run.path) < 2500
    assert_allclose(run.path[1:8], own[:7])
    assert_allclose(run.path[-1], own[6:].mean(axis=0), rtol=1e-11)


def test_averaging_that_never_begins_is_noted(ten):
    assert "Nothing is averaged" in " ".join(gd.descend(ten, 0.01, steps=5, average_from=6).notes)


def test_the_remedy_for_an_average_that_began_too_soon_begins_it_later():
    data = gd.load("noisy-line")
    (run,) = gd.descend(data, 0.02, batch_size=1, average_from=1, steps=1000)
    assert run.remedy.options["average_from"] == 500
    assert gd.descend(data, **run.remedy.options)[0].gap == run.remedy.gap < run.gap / 3


def test_passes_count_the_hessian_and_every_look():
    book, params, looks = Textbook(), np.zeros(4), 0
    for _ in range(20):
        step, gradient, looks = 2.0, book.gradient(params), looks + 1
        while book.value(params - step * gradient) > book.value(params) - 1e-4 * step * gradient @ gradient:
            step, looks = step / 2, looks + 1
        params = params - step * gradient
    assert gd.descend(book.data, [2, 5], schedule="backtracking", steps=20)[0].passes == 20 + looks
    assert [run.passes for run in gd.descend(book.data, 1, optimizer=["newton", "conjugate"])] == [1 + 4, 4 * 2]
    assert gd.descend(book.data, 0.001, batch_size=10, steps=60)[0].passes == 20


def test_a_race_is_ranked_by_passes_and_tries_the_textbook_rate():
    x = np.random.default_rng(0).normal(size=(400, 30))
    race = gd.sweep(gd.Dataset(x, x.sum(axis=1)), optimizer=["newton", "gd"], count=40, steps=50)
    plain, newton = race.sweeps
    assert (newton.rates[newton.best], newton.recommended.lr, newton.recommended.arrived_at) == (1, 1, 1)
    assert 1 < plain.arrivals[plain.best] == plain.passes[plain.best] < newton.passes[newton.best] == 32


def test_newton_that_overshoots_is_given_a_search():
    (run,) = gd.descend(gd.load("outliers"), 1, optimizer="newton", loss="log-cosh")
    assert run.verdict == "diverged"
    assert "Newton's steps are too long" in run.advice
    assert (run.remedy.options["schedule"], run.remedy.options["lr"], run.remedy.arrives) == ("backtracking", 1, True)


@pytest.mark.parametrize("method", [{"optimizer": "newton"}, {"optimizer": "conjugate"}, {"schedule": "exact"}])
def test_the_limit_is_two(method, ten):
    runs = gd.descend(ten, ["95%", "105%"], steps=3000, **method)
    assert [run.lr for run in runs] == pytest.approx([1.9, 2.1])
    assert runs[0].losses[-1] < runs[0].losses[0] < runs[1].losses[-1]
    assert runs[0].verdict != "diverged" == runs[1].verdict


def test_check_tells_the_methods_apart():
    assert "the same" in gd.check(gd.Newton(), like="newton").findings["like newton"]
    for part, like, words in ((gd.GD(), "newton", "its direction"), (gd.Backtracking(), "exact", "its search")):
        with pytest.raises(gd.InputError, match=words):
            gd.check(part, like=like)
