"""Edits labelled shots into new reels, in which every edit and camera move is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from vlogmine_core.times import SECOND, to_us
from vlogmine_core.video.grey import HEIGHT, WIDTH, Pixels
from vlogmine_segmenter.fitting import effects
from vlogmine_segmenter.fitting.corpus import Edit, Reel, Shot
from vlogmine_segmenter.fitting.effects import Effect, Frames, Seconds, log_uniform
from vlogmine_segmenter.scan import Thumbnail

TAKES_PER_REEL = 8
EDGE_US = 80_000
# By how much a skip in time must exceed the steps around it to be a visible jump cut.
MIN_JUMP_RATIO = 1.5
MIN_JUMP_CHANGE = 0.5
MISHAPS: tuple[tuple[Effect, float], ...] = (
    (effects.occlude, 0.14),
    (effects.change_light, 0.22),
    (effects.cast_shadow, 0.14),
    (effects.refocus, 0.05),
    (effects.repeat_frames, 0.1),
    (effects.caption, 0.16),
    (effects.starve_encoder, 0.06),
)


@dataclass(frozen=True)
class Take:
    frames: Frames
    seconds: Seconds
    camera: str | None
    sped_up: bool | None

    def cut(self, first: int, last: int) -> "Take":
        kept = self.seconds[first:last]
        return replace(self, frames=self.frames[first:last], seconds=kept - kept[0])


def takes_of(reel: Reel) -> list[Take]:
    """The stretches of a real reel that hold no edit, sure or unsure."""
    times = np.array([thumbnail.time_us for thumbnail in reel.thumbnails])
    takes = []
    for shot in reel.shots:
        clean = (times > shot.start_us + EDGE_US) & (times < shot.end_us - EDGE_US)
        for edit in reel.edits:
            if shot.start_us <= edit.end_us and edit.start_us <= shot.end_us:
                early = edit.start_us + edit.end_us < shot.start_us + shot.end_us
                clean &= times > edit.end_us + EDGE_US if early else times < edit.start_us - EDGE_US
        kept = np.flatnonzero(clean)
        if len(kept) >= 24:
            frames = [reel.thumbnails[at].pixels for at in kept]
            pace = False if shot.sped_up is False and shot.camera != "graphic" else None
            takes.append(Take(frames, times[kept] / SECOND, shot.camera, pace))
    return takes


def synthesise(takes: Sequence[Take], fold: int, rng: Generator) -> Reel:
    weights = np.array(
        [min(np.ptp(take.seconds), 8) * (0.3 if take.camera == "graphic" else 1) for take in takes]
    )
    reel = Reel(fold)
    for _ in range(TAKES_PER_REEL):
        take = _film(takes[rng.choice(len(takes), p=weights / weights.sum())], rng)
        if reel.shots and rng.random() < 0.06:
            stray = takes[int(rng.integers(len(takes)))]
            _add(reel, stray.cut(0, int(rng.integers(2, 7))), rng, gradual_chance=0)
        if rng.random() < 0.55 and take.camera != "graphic":
            _add_with_jump(reel, take, rng)
        else:
            _add(reel, take, rng)
    blends = [edit for edit in reel.edits if edit.kind == "gradual"]
    if len(blends) > 2 and rng.random() < 0.4:  # videos also open and close on a transition
        span = range(blends[0].start_us, blends[-1].end_us)
        reel.thumbnails = [frame for frame in reel.thumbnails if frame.time_us in span]
        reel.edits = [edit for edit in reel.edits if edit.start_us in span]
        reel.shots = [shot for shot in reel.shots if shot.start_us in span]
    look = _random_look(rng)
    reel.thumbnails = [frame._replace(pixels=look(frame.pixels)) for frame in reel.thumbnails]
    return reel


def _film(source: Take, rng: Generator) -> Take:
    """A few seconds of the source, as another day's filming might have come out."""
    take = _retime(source, rng)
    length = int(np.searchsorted(take.seconds, take.seconds[0] + rng.uniform(3, 6)))
    first = int(rng.integers(len(take.frames) - length + 1))
    take = take.cut(first, first + length)
    frames, seconds, camera = take.frames, take.seconds, take.camera
    if rng.random() < 0.06:
        blank = np.full_like(frames[0], rng.choice([16, 16, 120, 235]))
        frames, camera = [blank if rng.random() < 0.6 else frames[0]] * len(frames), "graphic"
        if rng.random() < 0.5:
            frames = effects.caption(frames, seconds, rng)
        return Take(frames, seconds, camera, None)
    if rng.random() < 0.07:  # nothing to track but an object, which says nothing of the camera
        table = np.asarray(cv2.resize(cv2.resize(frames[0], (2, 2)), effects.SIZE), np.uint8)
        frames = effects.occlude([table] * len(frames), seconds, rng, frames[0], max_size=0.5)
        return Take(frames, seconds, "static", None)
    if rng.random() < 0.5:
        axis = int(rng.choice([1, 1, 0]))
        frames = [np.asarray(cv2.flip(frame, axis), np.uint8) for frame in frames]
    if rng.random() < 0.2:
        frames, camera = effects.move_camera(frames, seconds, rng), "moving"
    elif rng.random() < 0.08:
        frames = effects.wobble(frames, seconds, rng)
    for effect, chance in MISHAPS:
        if rng.random() < chance:
            frames = effect(frames, seconds, rng)
    return Take(frames, seconds, camera, take.sped_up)


def _retime(take: Take, rng: Generator) -> Take:
    """Now and then the take sped up, or at a lower frame rate."""
    count = len(take.frames)
    stride = min(int(rng.choice([2, 3, 4, 6, 8])), count // 14)
    if rng.random() < 0.25 and stride >= 2 and take.camera != "graphic":
        frames = (take.frames + take.frames[-2::-1])[::stride]  # there and back, to last longer
        take = Take(frames, take.seconds[: len(frames)], take.camera, True if stride > 2 else None)
    if rng.random() < 0.28:
        ticks = (take.seconds * rng.choice([6, 10, 12, 15])).astype(int)
        kept = np.flatnonzero(np.diff(ticks, prepend=-1))
        if len(kept) >= 12:
            return replace(
                take, frames=[take.frames[at] for at in kept], seconds=take.seconds[kept]
            )
    return take


def _add_with_jump(reel: Reel, take: Take, rng: Generator) -> None:
    """Drops the middle of a take or swaps its halves; some jumps also reframe or punch in."""
    count = len(take.frames)
    first = int(rng.integers(count // 4, count // 2 + 1))
    second = first + int(rng.integers(count // 8 + 1, count // 3 + 2))
    parts = [take.cut(0, first), take.cut(min(second, count - 3), count)]
    if rng.random() < 0.5:
        parts = [take.cut(first, count), take.cut(0, first)]
    if rng.random() < 0.15:
        zoom, (x, y) = log_uniform(rng, 1.01, 1.6), rng.normal(0, 3, 2)
        side = rng.integers(2)
        closer = [effects.view(frame, zoom, x, y) for frame in parts[side].frames]
        parts[side] = replace(parts[side], frames=closer)
    _add(reel, parts[0], rng)
    _add(reel, parts[1], rng, gradual_chance=0.12)


def _add(reel: Reel, take: Take, rng: Generator, gradual_chance: float = 0.55) -> None:
    """Appends a take to the reel, by a cut or a blend."""
    shown = reel.thumbnails
    start_us = shown[-1].time_us + to_us(rng.choice(np.diff(take.seconds))) if shown else 0
    if shown:
        since_us = max([reel.shots[-1].start_us] + [edit.end_us for edit in reel.edits[-1:]])
        begin_us = max(start_us - to_us(log_uniform(rng, 0.18, 3.0)), since_us + SECOND // 3)
        overlap = min(
            sum(frame.time_us >= begin_us for frame in shown[-110:]), len(take.frames) - 5
        )
        if rng.random() < gradual_chance and overlap >= 2:
            _blend_in(reel, take.frames[:overlap], start_us, rng)
            take = take.cut(overlap, len(take.frames))
        else:
            change = _change(shown[-1].pixels, take.frames[0])
            usual = max(_change(shown[-2].pixels, shown[-1].pixels), _change(*take.frames[:2]))
            visible = change > MIN_JUMP_RATIO * usual and change > MIN_JUMP_CHANGE
            if change > 4 * usual + 10 and rng.random() < 0.12:  # as a frame rate converter does
                share = rng.uniform(0.3, 0.7)
                mixed = cv2.addWeighted(shown[-1].pixels, share, take.frames[0], 1 - share, 0)
                shown[-1] = shown[-1]._replace(pixels=np.asarray(mixed, np.uint8))
                reel.edits.append(Edit("cut", shown[-1].time_us, shown[-1].time_us))
            reel.edits.append(Edit("cut" if visible else "unsure", start_us, start_us))
    times = [start_us + to_us(second) for second in take.seconds]
    shown += map(Thumbnail, times, times, take.frames)
    reel.shots.append(Shot(start_us, times[-1] + 1, take.camera, take.sped_up))


def _blend_in(reel: Reel, frames: Frames, end_us: int, rng: Generator) -> None:
    shown, count = reel.thumbnails, len(frames)
    start_us = shown[-count - 1].time_us
    visible = _change(shown[-count // 2].pixels, frames[count // 2]) > 5
    blend, eased = effects.random_blend(rng), rng.random() < 0.25
    for at, frame in enumerate(frames, len(shown) - count):
        progress = (shown[at].time_us - start_us) / (end_us - start_us)
        if eased:
            progress *= progress * (3 - 2 * progress)
        shown[at] = shown[at]._replace(pixels=blend(shown[at].pixels, frame, progress))
    reel.edits.append(Edit("gradual" if visible else "unsure", start_us, end_us))


def _random_look(rng: Generator) -> Callable[[Pixels], Pixels]:
    """Another camera: its tone curve, resolution, noise, and bars around the picture."""
    levels = np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.5)
    curve = np.clip(255 * levels * rng.uniform(0.55, 1.2) + rng.uniform(0, 20), 0, 255).astype(
        np.uint8
    )
    blur = rng.uniform(0.6, 1.4) if rng.random() < 0.2 else 0
    grain = rng.normal(0, rng.uniform(0.7, 3), (2 * HEIGHT, WIDTH)).round().astype(np.int16)
    noisy = rng.random() < 0.25
    shapes = ((WIDTH, HEIGHT), (240, HEIGHT), (WIDTH, 134), (102, HEIGHT))
    width, height = shapes[rng.choice(len(shapes), p=[0.8, 0.07, 0.06, 0.07])]

    def look(pixels: Pixels) -> Pixels:
        shown = cv2.LUT(pixels, curve)
        if blur:
            shown = cv2.GaussianBlur(shown, (0, 0), blur)
        if noisy:
            shown = cv2.add(shown, grain[rng.integers(HEIGHT) :][:HEIGHT], dtype=cv2.CV_8U)
        top, left = (HEIGHT - height) // 2, (WIDTH - width) // 2
        framed = np.full_like(pixels, 16)
        inner = np.s_[top : top + height, left : left + width]
        framed[inner] = shown[inner]
        return framed

    return look


def _change(a: Pixels, b: Pixels) -> float:
    return cv2.norm(a, b, cv2.NORM_L1) / a.size
