"""Videos whose frames carry their numbers."""

import av
import numpy as np

from tests.videos import backdrop, write_video

BITS, CELL = 8, 12
WIDTH, HEIGHT = BITS * CELL, 64
BACKDROP = backdrop(1, 3 * WIDTH, HEIGHT)


def picture_of(number):
    """The number is in the top row of cells, and the rest moves, so that B-frames pay."""
    picture = BACKDROP[:, number % (2 * WIDTH) :][:, :WIDTH].copy()
    picture[:CELL] = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], CELL)[:, None]
    return picture


def number_in(picture):
    cells = picture[CELL // 2, CELL // 2 :: CELL, 1]
    return sum(int(level > 127) << bit for bit, level in enumerate(cells))


def write_numbered(path, frames=120, x264="", **options):
    if options.get("codec", "libx264") == "libx264":
        options["options"] = {"x264-params": f"keyint=25:scenecut=0:b-adapt=0:bframes=3:{x264}"}
    return write_video(path, map(picture_of, range(frames)), **options)


def shown(file):
    """Each frame's second and picture."""
    with av.open(file if hasattr(file, "read") else str(file)) as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def numbers_in(file):
    return [number_in(picture) for _, picture in shown(file)]
