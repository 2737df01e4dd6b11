"""The command and the config that make the page's runs again, outside it."""

from gd_regression.data.examples import EXAMPLES
from gd_regression.pictures.playground.state import State, defaults_for
from gd_regression.support.display import distinct, exact
from gd_regression.support.spelling import as_flags, as_toml

TABLE = "points.csv"


def command(state: State) -> str:
    source = f"{state.example} {as_flags(_columns(state.example))}".strip() if state.example else TABLE
    return f"gd-regression run {source} {state.run.settled.flags()}"


def table(state: State) -> str:
    """What the command reads as `TABLE`. Its header is never the reader's text, which a spreadsheet might run."""
    return "".join(["x,y\n", *(f"{exact(x)},{exact(y)}\n" for x, y in zip(state.x, state.y, strict=True))])


def config(state: State) -> str:
    """It holds the points, and the pinned runs too."""
    text = "# Use with: gd-regression run THIS_FILE.toml\n"
    if state.example:
        text += as_toml({"data": state.example} | _columns(state.example))
    else:
        text += "\n[points]\n" + as_toml(dict(zip(distinct(state.names), (state.x, state.y), strict=True)))
    for run in [*state.pinned, state.run]:
        text += "\n[[runs]]\n" + as_toml(run.settled.keywords(against=defaults_for(run.settled)))
    return text


def _columns(example: str) -> dict[str, str]:
    x, *others, y = EXAMPLES[example].columns()
    return {"x": x, "y": y} if others else {}
