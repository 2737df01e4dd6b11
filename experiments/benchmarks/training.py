"""Contenders that train at given rates. Ours start from bare arrays, as the peers do, so condensing is timed too."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import Work

Array = NDArray[np.float64]


class Task(NamedTuple):
    rows: int
    features: int
    rates: int = 1
    steps: int = 0
    huber: bool = False

    def data(self) -> tuple[Array, Array]:
        random = np.random.default_rng(0)
        x = random.normal(size=(self.rows, self.features))
        return x, 2 + x @ random.uniform(1, 3, self.features) + random.normal(size=self.rows)

    def classes(self) -> tuple[Array, Array]:
        """y is 1 or 0, and the two overlap widely."""
        x, y = self.data()
        return x, (y > np.random.default_rng(1).logistic(scale=y.std(), size=self.rows)).astype(np.float64)

    def weights(self) -> Array:
        return np.random.default_rng(1).uniform(0.5, 2, self.rows)

    def lr(self) -> Array:
        return np.geomspace(1e-4, 0.3, self.rates)


def descend(task: Task, driver: str = "auto") -> Work:
    import gd_regression as gd

    (x, y), loss = task.data(), "huber" if task.huber else "mse"

    def work() -> Any:
        runs = gd.descend(gd.Dataset(x, y), task.lr(), steps=task.steps, loss=loss, driver=driver)
        return [run.model.params for run in runs]

    return work


def optax_descend(task: Task, condensed: bool = False) -> Work:
    """jit, vmap and scan. `condensed` hands it the triangular factor, as one could by hand."""
    import jax
    import optax

    jax.config.update("jax_enable_x64", True)
    x, y = task.data()
    table = np.column_stack([np.ones(task.rows), x, y])
    cost = optax.huber_loss if task.huber else optax.squared_error

    def train(lr: Any, design: Any, target: Any) -> Any:
        optimizer = optax.sgd(lr)
        gradient = jax.grad(lambda params: cost(design @ params, target).sum() / task.rows)

        def step(carry: Any, _: None) -> Any:
            params, state = carry
            updates, state = optimizer.update(gradient(params), state)
            return (optax.apply_updates(params, updates), state), None

        start = jax.numpy.zeros(task.features + 1)
        return jax.lax.scan(step, (start, optimizer.init(start)), length=task.steps)[0][0]

    trained = jax.jit(jax.vmap(train, in_axes=(0, None, None)) if task.rates > 1 else train)
    lr = task.lr() if task.rates > 1 else task.lr()[0]

    def work() -> Any:
        rows = np.linalg.qr(table, mode="r") if condensed else table
        return np.atleast_2d(trained(lr, rows[:, :-1], rows[:, -1]))

    return work


def torch_descend(task: Task) -> Work:
    import torch

    x, y = map(torch.from_numpy, task.data())

    def work() -> Any:
        model = torch.nn.Linear(task.features, 1, dtype=torch.float64)
        for parameter in model.parameters():
            torch.nn.init.zeros_(parameter)
        optimizer = torch.optim.SGD(model.parameters(), lr=task.lr()[0])
        for _ in range(task.steps):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x)[:, 0], y).backward()
            optimizer.step()
        return [[model.bias.item(), *model.weight[0].tolist()]]

    return work


def single_sample(task: Task) -> Work:
    import gd_regression as gd

    x, y = task.data()

    def work() -> Any:
        rates = np.geomspace(1e-4, 3e-4, task.rates)
        runs = gd.descend(gd.Dataset(x, y), rates, batch_size=1, epochs=5, loss="half-mse")
        return [run.model.params for run in runs]

    return work


def sklearn_single_sample(task: Task) -> Work:
    from sklearn.linear_model import SGDRegressor

    x, y = task.data()

    def fitted(lr: float) -> Any:
        model = SGDRegressor(penalty=None, learning_rate="constant", eta0=lr, max_iter=5, tol=None, random_state=0)
        return np.append(model.fit(x, y).intercept_, model.coef_)

    return lambda: [fitted(lr) for lr in np.geomspace(1e-4, 3e-4, task.rates)]


def diagnose(task: Task) -> Work:
    """The history of a loop that uses the new intercept in the slope's gradient."""
    import gd_regression as gd

    x, y = task.data()
    a, b, lr, history = 0.0, 0.0, 1e-4, []
    for _ in range(task.steps):
        a -= lr * 2 * np.mean(a + b * x[:, 0] - y)
        b -= lr * 2 * np.mean((a + b * x[:, 0] - y) * x[:, 0])
        history.append((a, b))

    def work() -> Any:
        diagnosis = gd.diagnose(gd.Dataset(x, y), history, lr=lr).to_dict()["diagnosis"]
        if diagnosis["finding"] != "sequential-update":
            raise RuntimeError(f"The mistake was missed: {diagnosis}")
        return diagnosis["departs_at"]

    return work
