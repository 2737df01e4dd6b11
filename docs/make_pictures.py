"""Rebuild the pictures of the manual: `make pictures`."""

from pathlib import Path

from PIL import Image

import gd_regression as gd

PICTURES = Path(__file__).parent / "pictures"

gd.animate("learning_rates").save(PICTURES / "learning_rates.gif")
for lesson in ("four_regimes", "first_steps", "feature_scaling"):
    path = gd.animate(lesson).save(PICTURES / f"{lesson}.png")
    with Image.open(path) as still:
        still.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)
