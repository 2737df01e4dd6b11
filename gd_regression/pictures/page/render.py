"""Fill a page's template."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gd_regression.pictures.page import prose
from gd_regression.pictures.page.backdrop import SIZE, Backdrops, palette
from gd_regression.pictures.page.swatches import outline, swatch
from gd_regression.pictures.strokes import BADGES
from gd_regression.pictures.theme import LARGER, MARKERS, THEMES
from gd_regression.support.display import number, plain
from gd_regression.support.version import VERSION


def rendered(template: str, backdrops: Backdrops, **values: Any) -> str:
    return templates().get_template(template).render(values, backdrops=backdrops)


@cache
def templates() -> Environment:
    loader = PackageLoader("gd_regression.pictures.page", "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.lstrip_blocks = True
    environment.optimized = False  # each is filled once, so optimizing would not pay
    environment.filters |= {"number": number, "plain": plain}
    environment.globals |= {
        "source": lambda name: Markup(loader.get_source(environment, name)[0]),
        "palettes": {name: palette(theme) for name, theme in THEMES.items()},
        "shapes": [outline(marker, 10.4 * LARGER.get(marker, 1)) for marker in MARKERS],
        "key_swatch": lambda key, theme: swatch(key, THEMES[theme]),
        "prose": prose,
        "SIZE": SIZE,
        "BADGES": BADGES,
        "VERSION": VERSION,
    }
    return environment
