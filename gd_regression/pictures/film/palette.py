"""One palette for all frames of a film, so that a pixel that does not move never changes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray
from PIL import Image

from gd_regression.pictures.film.render import Pixels

Packed = NDArray[np.uint32]
"""A pixel's four bytes as one number, red the lowest."""

UNCHANGED = 0
"""The one index that is no colour."""
FLAT_COLOURS = 24
TINTS = 6
"""Between a run's colour and the paper, for the soft edges of its marks."""
BLENDS = 48


class Palette:
    def __init__(self, sample: Pixels, paper: str, inks: Sequence[str]) -> None:
        """The sample's commonest colours exactly, tints of each ink, and a few more for where those meet."""
        pixels = packed(sample).ravel()
        values, counts = np.unique(pixels[pixels != pixels[0]], return_counts=True)
        flat = _unpacked(np.append(pixels[0], values[np.argsort(-counts)[:FLAT_COLOURS]]))
        tints = [255 * np.linspace(to_rgb(ink), to_rgb(paper), TINTS, endpoint=False) for ink in inks]
        rest = Image.fromarray(_unpacked(values)[None]).quantize(BLENDS, Image.Quantize.FASTOCTREE).getpalette()
        colours = np.unique(np.vstack([flat, *tints, np.reshape(rest or [], (-1, 3))]).round(), axis=0)
        self._colours = colours.astype(np.float32)
        self.table = bytes(3) + colours.astype(np.uint8).tobytes()
        # The index for every colour there is, filled in as colours turn up. Its untouched pages cost nothing.
        self._known = np.zeros(1 << 24, dtype=np.uint8)
        self.indices(np.append(pixels[0], values))  # or a first frame would have all its pixels sorted

    def indices(self, pixels: Packed) -> NDArray[np.uint8]:
        colours = pixels & 0xFFFFFF
        indices: NDArray[np.uint8] = self._known[colours]
        if not indices.all():
            new = np.unique(colours[indices == UNCHANGED])
            distances = (self._colours**2).sum(axis=1) - 2 * _unpacked(new).astype(np.float32) @ self._colours.T
            self._known[new] = 1 + distances.argmin(axis=1)
            indices = self._known[colours]
        return indices


def packed(pixels: Pixels) -> Packed:
    return pixels.view("<u4")[..., 0]


def _unpacked(colours: Packed) -> NDArray[np.uint8]:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
