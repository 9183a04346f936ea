"""Generated videos, whose every frame is known."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np


def backdrop(seed, width=320, height=180):
    """A textured picture with corners to track, different for each seed."""
    rng = np.random.default_rng(seed)
    colours = rng.integers(40, 216, (4, 6, 3), dtype=np.uint8)
    picture = cv2.resize(colours, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(width * height // 700):
        x, y = int(rng.integers(width)), int(rng.integers(height))
        w, h = rng.integers(5, 30, 2).tolist()
        cv2.rectangle(picture, (x, y), (x + w, y + h), rng.integers(20, 236, 3).tolist(), -1)
    return picture


def shot(seed, frames, width=320, height=180):
    """A fixed camera before which a ball moves."""
    background = backdrop(seed, width, height)
    for index in range(frames):
        picture = background.copy()
        x = width * (0.5 + 0.25 * np.sin(seed + index / 15))
        y = height * (0.5 + 0.2 * np.cos(seed + index / 21))
        cv2.circle(picture, (round(x), round(y)), height // 7, (225, 170, 140), -1, cv2.LINE_AA)
        yield picture


def _in_a_thread(write):
    """Under root, SVT-AV1 makes its calling thread real-time, and so all that it starts."""

    def apart(*arguments, **options):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(write, *arguments, **options).result()

    return apart


@_in_a_thread
def write_video(
    path,
    pictures,
    fps=30,
    codec="libx264",
    pix_fmt="yuv420p",
    times=None,
    options=None,
    container_options=None,
    prepare=None,
):
    """`times` gives each frame's second; `prepare` may change the stream before it is opened."""
    base = Fraction(1, 90_000) if times is not None else 1 / Fraction(fps)
    with av.open(str(path), "w", options=container_options or {}) as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        stream.pix_fmt = pix_fmt
        stream.codec_context.time_base = base
        for index, picture in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = picture.shape[:2]
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = index if times is None else round(times[index] / base)
            frame.time_base = base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
