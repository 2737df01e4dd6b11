"""The command and the config that make the page's runs again, outside it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from gd_regression.data.examples import EXAMPLES
from gd_regression.pictures.playground.state import State, defaults_for
from gd_regression.support.display import distinct, exact
from gd_regression.support.spelling import as_flags, plain

TABLE = "points.csv"


def command(state: State) -> str:
    source = f"{state.example} {as_flags(_columns(state.example))}".strip() if state.example else TABLE
    return f"gd-regression run {source} {state.run.settled.flags()}"


def table(state: State) -> str:
    """What the command reads as `TABLE`. Its header is never the reader's text, which a spreadsheet might run."""
    return "".join(["x,y\n", *(f"{exact(x)},{exact(y)}\n" for x, y in zip(state.x, state.y, strict=True))])


def config(state: State) -> str:
    """It holds the points, and the pinned runs too."""
    lines = ["# Use with: gd-regression run THIS_FILE.toml"]
    if state.example:
        lines += _keys({"data": state.example} | _columns(state.example))
    else:
        lines += ["", "[points]", *_keys(dict(zip(distinct(state.names), (state.x, state.y), strict=True)))]
    for run in [*state.pinned, state.run]:
        lines += ["", "[[runs]]", *_keys(run.settled.keywords(against=defaults_for(run.settled)))]
    return "\n".join(lines) + "\n"


def _columns(example: str) -> dict[str, str]:
    x, *others, y = EXAMPLES[example].columns()
    return {"x": x, "y": y} if others else {}


def _keys(values: Mapping[str, Any]) -> Iterator[str]:
    """TOML spells texts, numbers and lists as JSON does, and so a column keeps to one line."""
    for key, value in values.items():
        name = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
        yield f"{name} = {json.dumps(plain(value), ensure_ascii=False)}"
