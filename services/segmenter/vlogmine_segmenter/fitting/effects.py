"""Things that happen within a shot, and ways to blend two shots, applied to grey thumbnails."""

import string
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vlogmine_core.video.grey import HEIGHT, WIDTH, Pixels
from vlogmine_segmenter.window import cell_means

Frames = list[Pixels]
Seconds = NDArray[np.float64]
Effect = Callable[[Frames, Seconds, Generator], Frames]
Blend = Callable[[Pixels, Pixels, float], NDArray[Any]]

SIZE = (WIDTH, HEIGHT)
X, Y = np.meshgrid(
    np.linspace(-1, 1, WIDTH, dtype=np.float32), np.linspace(-1, 1, HEIGHT, dtype=np.float32)
)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def view(pixels: Pixels, zoom: float, x: float = 0, y: float = 0, degrees: float = 0) -> Pixels:
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, zoom)
    matrix[:, 2] += np.array([x, y])
    return _bytes(cv2.warpAffine(pixels, matrix, SIZE, borderMode=cv2.BORDER_REFLECT))


def move_camera(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """A pan, a zoom or a hand-held sway."""
    path = np.zeros((len(frames), 4))
    kind = rng.choice(["pan", "zoom", "sway"], p=[0.45, 0.15, 0.4])
    centred = seconds - seconds.mean()
    if kind == "pan":
        angle = rng.uniform(0, 2 * np.pi)
        path[:, 1:3] = np.outer(centred, (np.cos(angle), np.sin(angle))) * log_uniform(
            rng, 1.2, 120
        )
    elif kind == "zoom":
        path[:, 0] = centred * log_uniform(rng, 0.012, 0.15) * rng.choice([-1, 1])
    else:
        sways = [_sway(seconds, rng, 1.5) for _ in range(4)]
        path = np.column_stack(sways) * (0.002, 1, 1, 0.15) * log_uniform(rng, 1.2, 15)
    zoom = rng.uniform(1.05, 1.3)
    return [
        view(frame, zoom * np.exp(scale), x, y, degrees)
        for frame, (scale, x, y, degrees) in zip(frames, path, strict=True)
    ]


def wobble(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """The tremor of a tripod, which is still a static camera."""
    x, y = (_sway(seconds, rng, 4) * rng.uniform(0.03, 0.2) for _ in range(2))
    return [view(frame, 1.02, *shift) for frame, *shift in zip(frames, x, y, strict=True)]


def change_light(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """A flash, a flicker, a lamp switched, or the exposure adapting."""
    since = seconds - rng.choice(seconds)
    curves = (
        (since >= 0) * (since < rng.uniform(0.01, 0.15)) * rng.uniform(0.3, 1.3),
        rng.normal(0, rng.uniform(0.005, 0.04), len(frames)),
        (since >= 0) * rng.uniform(-0.45, 0.45),
        np.clip(since / rng.uniform(0.2, 1.5), 0, 1) * rng.uniform(-0.7, 0.6),
    )
    lift = rng.uniform(0, 60)
    return [
        _bytes(cv2.addWeighted(frame, np.exp(stops), frame, 0, lift * max(stops, 0)))
        for frame, stops in zip(frames, curves[rng.integers(len(curves))], strict=True)
    ]


def cast_shadow(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """Someone out of view blocks part of the light, and the exposure answers."""
    patches = rng.normal(0, 1, (2, rng.integers(2, 5), rng.integers(2, 7))).astype(np.float32)
    first, second = (cv2.resize(patch, SIZE, interpolation=cv2.INTER_CUBIC) for patch in patches)
    depth = log_uniform(rng, 0.04, 0.3)
    onset = np.tanh((seconds - rng.choice(seconds)) / log_uniform(rng, 0.08, 0.8)) * depth
    drift = _sway(seconds, rng, 1) * depth * rng.random()
    return [
        _bytes(cv2.multiply(frame, cv2.addWeighted(first, a, second, b, 1), dtype=cv2.CV_8U))
        for frame, a, b in zip(frames, onset, drift, strict=True)
    ]


def starve_encoder(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """At a low bit rate small changes are not sent, until a keyframe brings them all at once."""
    keyframes = np.diff(seconds // rng.uniform(0.5, 3), prepend=-1) > 0
    tolerance = rng.uniform(1.5, 6)
    shown: Frames = []
    for frame, keyframe in zip(frames, keyframes, strict=True):
        if keyframe:
            _, jpeg = cv2.imencode(
                ".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 70))]
            )
            shown.append(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8))
        else:
            sent = cell_means(cv2.absdiff(frame, shown[-1])) > tolerance
            mask = cv2.resize(sent.astype(np.uint8), SIZE, interpolation=cv2.INTER_NEAREST)
            shown.append(_bytes(cv2.copyTo(frame, mask, shown[-1].copy())))
    return shown


def refocus(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    bump = np.exp(-(((seconds - rng.choice(seconds)) / rng.uniform(0.15, 0.8)) ** 2))
    return [
        _bytes(cv2.GaussianBlur(frame, (0, 0), sigma)) if sigma > 0.3 else frame
        for frame, sigma in zip(frames, bump * rng.uniform(1, 4), strict=True)
    ]


def caption(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """Text that pops up, fades in or goes away, or is there throughout."""
    text = "".join(rng.choice(list(string.ascii_letters + "     "), rng.integers(4, 24)))
    scale, weight = rng.uniform(0.3, 1.0), int(rng.integers(1, 3))
    x, y = int(rng.integers(WIDTH // 2)), int(rng.integers(20, HEIGHT))
    mask, ink = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    shade = int(rng.choice([16, 235]))
    ink[:] = 251 - shade
    if rng.random() < 0.35:
        (width, height), _ = cv2.getTextSize(text, 0, scale, weight)
        cv2.rectangle(mask, (x - 4, y - height - 4), (x + width + 4, y + 6), 255, -1)
    cv2.putText(mask, text, (x, y), 0, scale, 255, weight, cv2.LINE_AA)
    cv2.putText(ink, text, (x, y), 0, scale, shade, weight)
    since = (seconds - rng.choice(seconds)) * rng.choice([-1, 1]) + rng.choice([0, 0, 99])
    opacities = np.clip(since / rng.choice([1e-3, 1e-3, 0.4]), 0, 1)
    return [
        _mix(frame, ink, mask * np.float32(opacity / 255)) if opacity else frame
        for frame, opacity in zip(frames, opacities, strict=True)
    ]


def occlude(
    frames: Frames,
    seconds: Seconds,
    rng: Generator,
    surface: Pixels | None = None,
    max_size: float = 1.0,
) -> Frames:
    """An object that moves about before the lens, or crosses it and hides most of the scene."""
    texture = cv2.resize(
        rng.integers(0, 256, (9, 16), np.uint8), SIZE, interpolation=cv2.INTER_CUBIC
    )
    if rng.random() < 0.5:
        texture = cv2.flip(frames[0] if surface is None else surface, -1)
    texture = cv2.addWeighted(texture, rng.uniform(0, 0.8), texture, 0, rng.uniform(10, 150))
    radii = log_uniform(rng, 0.15, max_size) * rng.uniform((0.6, 0.8), (1.0, 1.7))
    shape = np.linalg.norm([X / radii[0], Y / radii[1]], rng.choice([2, 20]), axis=0) < 1
    mask = cv2.GaussianBlur(shape.astype(np.float32), (0, 0), log_uniform(rng, 0.5, 5))
    x, y = (_sway(seconds, rng, 0.8) * rng.uniform(3, 50) for _ in range(2))
    if rng.random() < 0.5:
        x += (seconds - rng.choice(seconds)) * log_uniform(rng, 50, 600) * rng.choice([-1, 1])
    matrices = [np.array([[1, 0, dx], [0, 1, dy]]) for dx, dy in zip(x, y, strict=True)]
    return [
        _mix(
            frame,
            cv2.warpAffine(texture, matrix, SIZE, borderMode=cv2.BORDER_REFLECT),
            cv2.warpAffine(mask, matrix, SIZE),
        )
        for frame, matrix in zip(frames, matrices, strict=True)
    ]


def repeat_frames(frames: Frames, seconds: Seconds, rng: Generator) -> Frames:
    """A slower camera in a faster file, or the odd stutter."""
    ticks = (seconds * rng.uniform(7, 20)).astype(int)
    fresh = np.diff(ticks, prepend=-1) > 0 if rng.random() < 0.7 else rng.random(len(frames)) > 0.12
    return [frames[at] for at in np.maximum.accumulate(np.arange(len(frames)) * fresh)]


def random_blend(rng: Generator) -> Blend:
    """A dissolve, a fade through black or white, a wipe or a push, by progress from 0 to 1."""
    kind = rng.choice(["dissolve", "fade", "wipe", "push"], p=[0.52, 0.18, 0.25, 0.05])
    blank = np.full((HEIGHT, WIDTH), rng.choice([16, 16, 235]), np.uint8)
    angle = rng.integers(4) * np.pi / 2 + (rng.random() < 0.25) * rng.uniform(0, np.pi)
    fronts = (
        X * np.cos(angle) + Y * np.sin(angle),
        np.hypot(X, 0.56 * Y),
        np.abs(X),
        np.arctan2(X, Y),
    )
    front = fronts[rng.choice(len(fronts), p=[0.7, 0.15, 0.08, 0.07])] * rng.choice([-1, 1])
    front = ((front - front.min()) / np.ptp(front)).astype(np.float32)
    softness = log_uniform(rng, 0.003, 0.3)

    def blend(a: Pixels, b: Pixels, progress: float) -> NDArray[Any]:
        if kind == "dissolve":
            return cv2.addWeighted(a, 1 - progress, b, progress, 0)
        if kind == "fade":
            shown = abs(2 * progress - 1)
            return cv2.addWeighted(a if progress < 0.5 else b, shown, blank, 1 - shown, 0)
        if kind == "wipe":
            return _mix(a, b, np.clip((progress * (1 + softness) - front) / softness, 0, 1))
        return np.hstack([a, b])[:, round(progress * WIDTH) :][:, :WIDTH].copy()

    return blend


def _sway(seconds: Seconds, rng: Generator, max_hertz: float) -> Seconds:
    hertz, phases = rng.uniform(0.1, 1, 3) * max_hertz, rng.uniform(0, 2 * np.pi, 3)
    return np.asarray(np.sin(2 * np.pi * np.outer(seconds, hertz) + phases).sum(axis=1) / 1.7)


def _mix(under: Pixels, over: NDArray[Any], opacity: NDArray[Any]) -> Pixels:
    weight = opacity.astype(np.float32)
    return _bytes(cv2.blendLinear(under, over, 1 - weight, weight))


def _bytes(pixels: NDArray[Any]) -> Pixels:
    return np.asarray(pixels, np.uint8)
