"""Rebuild the pictures of the manual: `make pictures`."""

from pathlib import Path

import gd_regression as gd

PICTURES = Path(__file__).parent / "pictures"

gd.animate("learning_rates").save(PICTURES / "learning_rates.gif")
gd.animate("four_regimes").save(PICTURES / "four_regimes.png")
