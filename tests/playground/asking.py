"""Put questions to Python just as the page does."""

import json

from gd_regression.pictures.playground.answers import answer

X, Y = [1.0, 2.0, 3.0, 4.0, 5.5], [2.0, 4.0, 5.0, 4.0, 5.0]
RIGHT = """\
history = []
for step in range(steps):
    error = a + b * x - y
    a, b = a - lr * 2 * np.mean(error), b - lr * 2 * np.mean(error * x)
    history.append((a, b))
"""


def state(x=X, y=Y, names=("x", "y"), pins=(), code=None, challenge=None, **options):
    options = {"lr": 0.02, "steps": 60, "scale": "none"} | options
    return {"x": x, "y": y, "names": names, "options": options, "pins": pins, "code": code, "challenge": challenge}


def ask(question, state, **values):
    return json.loads(answer(question, json.dumps({"state": state, **values})))
