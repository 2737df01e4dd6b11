"""Write a film's frames as GIF, WebP or MP4, or its last frame as PNG."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
lazy from imageio_ffmpeg import get_ffmpeg_exe

from gd_regression.pictures.film.palette import UNCHANGED, Palette, packed
from gd_regression.pictures.film.render import Film
from gd_regression.pictures.timeline import beats
from gd_regression.support.arrays import Indices

KEEP = 1
"""The GIF disposal that leaves a frame in place for the next to be drawn over."""
TRAILER = b";"


def write_gif(film: Film, path: Path) -> None:
    """After the first, a frame holds only the pixels that changed, and is transparent elsewhere."""
    palette, (width, height) = _palette(film), film.grid.size
    header, _ = GifImagePlugin.getheader(_image(np.zeros((height, width), np.uint8), palette), info={"loop": 0})
    with path.open("wb") as file:
        file.writelines(header)
        for (places, indices), duration in zip(_changes(film, palette), _durations(film, 10), strict=True):
            patch, corner = _patch(places, indices, width, height)
            options = {"duration": duration, "transparency": UNCHANGED, "disposal": KEEP}
            file.writelines(GifImagePlugin.getdata(patch, corner, **options))
        file.write(TRAILER)


def write_webp(film: Film, path: Path) -> None:
    palette, (width, height) = _palette(film), film.grid.size
    screen, images = np.zeros((height, width), np.uint8), []
    for places, indices in _changes(film, palette):
        screen.flat[places] = indices
        images.append(_image(screen.copy(), palette))
    options = {"lossless": True, "kmax": 0, "method": 1, "quality": 25, "loop": 0}
    images[0].save(path, "WEBP", save_all=True, append_images=images[1:], duration=_durations(film, 1), **options)


def write_mp4(film: Film, path: Path) -> None:
    """ffmpeg is run here because imageio's own writer never looks at how it ended."""
    # H.264 wants even sides. An odd last row or column is margin, and is dropped rather than the picture stretched.
    width, height = (side - side % 2 for side in film.grid.size)
    fps = film.scene.style.fps
    frames = f"-f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i -"
    encoding = "-c:v libx264 -pix_fmt yuv420p -preset veryfast -crf 20 -colorspace smpte170m -movflags +faststart"
    command = [get_ffmpeg_exe(), "-y", "-v", "error", *frames.split(), *encoding.split(), str(path.absolute())]
    with Popen(command, stdin=PIPE, stderr=PIPE) as ffmpeg:
        assert ffmpeg.stdin
        with suppress(OSError):  # a broken pipe means that ffmpeg has ended, and it says why below
            for frame, count in zip(film.frames(), beats(len(film), fps), strict=True):
                ffmpeg.stdin.writelines([np.ascontiguousarray(frame[:height, :width]).data] * count)
        complaint = " ".join(ffmpeg.communicate()[1].decode(errors="replace").split())
    if ffmpeg.returncode or complaint:
        raise OSError(f"ffmpeg failed with status {ffmpeg.returncode} ({complaint[-300:] or 'it gave no reason'})")


def write_png(film: Film, path: Path) -> None:
    Image.fromarray(film.last).convert("RGB").save(path, "PNG", compress_level=3)


WRITERS = {".gif": write_gif, ".webp": write_webp, ".mp4": write_mp4, ".png": write_png}


def _palette(film: Film) -> Palette:
    theme = film.scene.theme
    return Palette(film.last, theme.paper, [theme.ink, theme.muted, *(pen.colour for pen in film.scene.pens)])


def _changes(film: Film, palette: Palette) -> Iterator[tuple[Indices, NDArray[np.uint8]]]:
    """For each frame, the places of the pixels that differ from the frame before, and their new palette indices."""
    count = film.grid.size[0] * film.grid.size[1]
    before, screen = np.zeros(count, np.uint32), np.full(count, UNCHANGED, np.uint8)
    for frame in film.frames():
        pixels = packed(frame).ravel()
        places = np.flatnonzero(pixels != before)
        before[places] = colours = pixels[places]
        indices = palette.indices(colours)
        differs = indices != screen[places]
        screen[places] = indices
        yield places[differs], indices[differs]


def _patch(places: Indices, indices: NDArray[np.uint8], width: int, height: int) -> tuple[Image.Image, tuple[int, int]]:
    """The least rectangle that holds these pixels, and its top left corner."""
    whole = np.full(width * height, UNCHANGED, np.uint8)
    whole[places] = indices
    image = Image.fromarray(whole.reshape(height, width))
    box = image.getbbox() or (0, 0, 1, 1)  # around all that is not 0, which is UNCHANGED
    return image.crop(box), box[:2]


def _durations(film: Film, grain: int) -> list[int]:
    """In milliseconds that the format can state. Rounding the times, not the lengths, keeps the pace true."""
    fps = film.scene.style.fps
    ends = np.round(np.cumsum(beats(len(film), fps)) * 1000 / fps / grain) * grain
    return [int(length) for length in np.diff(ends, prepend=0)]


def _image(indices: NDArray[np.uint8], palette: Palette) -> Image.Image:
    image = Image.fromarray(indices)
    image.putpalette(palette.table)
    return image
