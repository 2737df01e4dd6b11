"""Loops as learners write them, right and wrong. They share no code with the package."""

import numpy as np


def points(seed, rows=12, features=1):
    random = np.random.default_rng(seed)
    x = random.uniform(0.5, 6, (rows, features)).round(2)
    y = (7 + x @ random.uniform(2, 9, features) + random.normal(0, 2, rows)).round(2)
    return (x[:, 0] if features == 1 else x), y


def limit(x):
    design = np.column_stack([np.ones(len(x)), x])
    return 1 / np.linalg.eigvalsh(design.T @ design / len(x)).max()


def line(x, y, lr, steps, start=(0.0, 0.0), bugs=(), two=2):
    """The two-variable loop of most tutorials. Returns (a, b) at the start and after each update."""
    (a, b), n, da, db = start, len(x), 0.0, 0.0
    if "scaled-features" in bugs:
        x = (x - x.mean()) / x.std()
    if "swapped-data" in bugs:
        x, y = y, x
    if "skipped-row" in bugs:
        x, y = x[1:], y[1:]
    n = 1 if "sum-not-mean" in bugs else n * n if "divided-twice" in bugs else n

    def gradients(a, b):
        error, by = (0 if "intercept-not-in-prediction" in bugs else a) + b * x - y, x
        if "broadcast" in bugs:
            error, by = ((a + b * x)[:, None] - y) / len(x), x[:, None]
        if "last-row-only" in bugs:
            error, by = error[-1], by[-1]
        if "unsigned-error" in bugs:
            error = np.abs(error)
        if "uphill" in bugs:
            error = -error
        by = 1 if "missing-x" in bugs else x[-1] if "one-x-for-all" in bugs else by
        pair = two / n * np.sum(error * (by if "extra-x" in bugs else 1)), two / n * np.sum(error * by)
        return pair[::-1] if "swapped-gradients" in bugs else pair

    history = [(a, b)]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            if "gradient-not-reset" not in bugs:
                da = db = 0.0
            at = start if "stale-gradient" in bugs else (a, b)
            da += gradients(*at)[0]
            a = a if "frozen-intercept" in bugs else a - lr * da
            db += gradients(*((a, b) if "sequential-update" in bugs else at))[1]
            b = b if "frozen-slope" in bugs else b - lr * db
            if "integer-parameters" in bugs:
                a, b = np.trunc(a), np.trunc(b)
            history.append((a, b))
    return np.array([history[-1]] * len(history) if "aliased-history" in bugs else history, dtype=float)


def matrix(x, y, lr, steps, rule=None, start=None, size=None, order=None, dtype=float):
    """The vector loop under mse. `rule(gradient, memory, t)` gives the direction."""
    design, y = np.column_stack([np.ones(len(y)), x]).astype(dtype), y.astype(dtype)
    theta = np.zeros(design.shape[1], dtype) if start is None else np.array(start, dtype)
    size, memory, history = size or len(y), {"m": 0.0, "v": 0.0}, [theta]
    while len(history) <= steps:
        rows = order(len(y)) if order else np.arange(len(y))
        for first in range(0, len(y), size):
            part = rows[first : first + size]
            gradient = 2 / len(part) * design[part].T @ (design[part] @ theta - y[part])
            theta = theta - lr * (rule(gradient, memory, len(history)) if rule else gradient)
            history.append(theta)
    return np.array(history[: steps + 1])


def momentum(beta=0.9, averaged=False, kept=True):
    def rule(gradient, memory, t):
        velocity = beta * memory["m"] + (1 - beta if averaged else 1) * gradient
        memory["m"] = velocity if kept else 0.0
        return velocity

    return rule


def adam(count=lambda t: t):
    def rule(gradient, memory, t):
        m = memory["m"] = 0.9 * memory["m"] + 0.1 * gradient
        v = memory["v"] = 0.999 * memory["v"] + 0.001 * gradient**2
        return m / (1 - 0.9 ** count(t)) / (np.sqrt(v / (1 - 0.999 ** count(t))) + 1e-8)

    return rule


def printed(history, form="{a:.8g},{b:.8g}", header="", every=1, first=0, shift=0):
    rows = [form.format(i=i + shift, a=a, b=b, loss=1 / (i + 3)) for i, (a, b) in enumerate(history.tolist())]
    return "\n".join([header] * bool(header) + rows[first::every]) + "\n"
