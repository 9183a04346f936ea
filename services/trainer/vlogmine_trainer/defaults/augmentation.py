"""Altered copies of frames. The vlogs are sharp, bright and close; much home video is not."""

import zlib
from dataclasses import replace

import cv2
import numpy as np

from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.motion import motion_of
from vlogmine_core.video.picture import Picture, fit
from vlogmine_core.video.samples import picture_of, sample_picture
from vlogmine_trainer.defaults.examples import Example, Hand

VISIBLE = 0.15  # of a hand's box; with less left in the picture it is not there


def altered(example: Example) -> Example:
    """Mirrored, and in most cases made into home video. The frame itself seeds the choices."""
    chance = _chance(example.sample)
    picture = picture_of(example.sample)[:, ::-1]
    hands = example.hands and tuple(hand._replace(x=1 - hand.x) for hand in example.hands)
    answers = example.answers
    if example.source != "vlogs" or chance.random() < 0.5:
        height, width = picture.shape[:2]
        picture, top, left = _zoom_out(picture, chance)
        rows, columns = picture.shape[:2]
        corner, sides = np.array([left, top] * 2), np.array([columns, rows] * 2)
        hands = hands and tuple(
            Hand.within(
                (corner + np.multiply(hand.box, [width, height] * 2)) / sides, hand.touching
            )
            for hand in hands
        )
        picture = _degrade(picture, chance)
        answers = {task: answer for task, answer in answers.items() if task != "distance"}
    sample = sample_picture(example.sample.time_us, picture)
    motion = motion_of(example.sample.motion)[:, ::-1] * np.array([-1, 1], np.float16)
    sample.motion = motion.astype("<f2").tobytes()
    return replace(example, sample=sample, answers=answers, hands=hands)


def closer(example: Example, seed: int = 0) -> Example:
    """A part of the frame, perhaps mirrored or grey, for the head that boxes hands."""
    chance = np.random.default_rng([zlib.crc32(example.sample.jpeg), seed])
    picture = picture_of(example.sample)
    whole = np.array(picture.shape[1::-1])
    size = (whole * chance.uniform(0.5, 1, 2)).astype(int)
    corner = chance.integers(whole - size + 1)
    picture = picture[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]]
    hands = []
    for hand in example.hands or ():
        box = (np.reshape(hand.box, (2, 2)) * whole - corner) / size
        if np.diff(box.clip(0, 1), axis=0).prod() > VISIBLE * np.diff(box, axis=0).prod():
            hands.append(Hand.within(box.clip(0, 1).ravel(), hand.touching))
    if chance.random() < 0.5:
        picture, hands = picture[:, ::-1], [hand._replace(x=1 - hand.x) for hand in hands]
    if chance.random() < 0.25:  # a glove has a hand's shape and any colour
        picture = picture[..., chance.integers(3, size=3)]
    sample = sample_picture(0, np.ascontiguousarray(picture))
    return replace(example, sample=sample, answers={}, hands=tuple(hands))


def as_home_video(sample: Sample) -> Sample:
    """Small, dim, noisy and coarsely compressed."""
    return sample_picture(sample.time_us, _degrade(picture_of(sample), _chance(sample)))


def _chance(sample: Sample) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(sample.jpeg))


def _zoom_out(picture: Picture, chance: np.random.Generator) -> tuple[Picture, int, int]:
    """Carries the edges outwards, as walls and floor would go on. Gives the old corner too."""
    height, width = picture.shape[:2]
    rows, columns = (round(side * chance.uniform(0, 0.6)) for side in (height, width))
    top, left = chance.integers(rows + 1), chance.integers(columns + 1)
    padded = np.pad(picture, ((top, rows - top), (left, columns - left), (0, 0)), "edge")
    wide = np.asarray(cv2.blur(padded, (25, 25)), np.uint8)
    wide[top : top + height, left : left + width] = picture
    return wide, int(top), int(left)


def _degrade(picture: Picture, chance: np.random.Generator) -> Picture:
    size = fit(picture.shape[1], picture.shape[0], int(chance.integers(200, 400)))
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    light = chance.uniform(0.5, 1) * chance.uniform(0.85, 1, 3)
    dim = small * light + chance.uniform(0, 20) + chance.normal(0, 3, small.shape)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(30, 70))]
    _, jpeg = cv2.imencode(".jpg", dim.clip(0, 255).astype(np.uint8)[..., ::-1], quality)
    return picture_of(Sample(jpeg=jpeg.tobytes()))
