"""Times our encoder beside transformers on one device, and compares their vectors.

Each side starts from pictures of 224 x 224 in the host's memory, and ends with its results there.
The sides take turns, so that the machine's drift meets all alike.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from benchmarks.frames import unseen_frames
from benchmarks.peers.siglip_vectors import Transformers
from benchmarks.rows import Bench, Row
from vlogmine_classifier.devices import Device
from vlogmine_classifier.encoder.known_answer import Pictures
from vlogmine_classifier.loading import FORMS, LazyEncoder
from vlogmine_core.features import Floats, encoder_input
from vlogmine_core.settings import load_settings

LEAST_COSINE = 0.99
OURS = "ours"


@dataclass(frozen=True)
class Race:
    device: Device
    targets: Mapping[str, float]  # by the peer's precision; fp32 must be among them
    batches: Sequence[int]  # that the peer tries; its best one counts
    frames: int  # of a turn, and a multiple of each batch
    rounds: int  # of a turn for each batch
    clock: Callable[[], float]
    unit: str


def compare(bench: Bench, race: Race) -> Iterator[Row]:
    turns = race.rounds * len(race.batches)
    pictures = np.stack([*map(encoder_input, unseen_frames(bench, min(96, turns * race.frames)))])
    settings = load_settings(bench.out, {"classifier": {"device": race.device}}).classifier
    encoder = LazyEncoder(settings, threads=1).loaded
    sides: dict[str, Callable[[Pictures], Floats]] = {OURS: lambda batch: encoder.run(batch)[0]}
    for precision in race.targets:
        sides[precision] = Transformers(race.device, precision).of_pictures

    # A GPU sets itself up anew for each shape.
    for size in race.batches if race.device == "cuda" else [1]:
        for side in race.targets:
            sides[side](_cycled(pictures, 0, size))

    times: dict[str, dict[int, list[float]]] = {side: defaultdict(list) for side in sides}
    vectors: dict[str, list[Floats]] = defaultdict(list)
    for turn, peers_size in zip(range(turns), cycle(race.batches)):
        own = _cycled(pictures, turn * race.frames, race.frames)
        for side, encode in sides.items():
            size = encoder.batch if side == OURS else peers_size
            started = race.clock()
            vectors[side] += [encode(own[at : at + size]) for at in range(0, len(own), size)]
            times[side][size].append(1000 * (race.clock() - started) / len(own))

    path, frames = f"encoder, {race.device}, {FORMS[race.device]}", f"{len(pictures)} real frames"
    ours = float(np.median(times[OURS][encoder.batch]))
    for precision, target in race.targets.items():
        peer, size = min((float(np.median(each)), size) for size, each in times[precision].items())
        note = f"transformers, {precision}, in batches of {size}; ours in {encoder.batch}"
        yield Row(path, frames, ours, race.unit, peer, target, note)
    cosines = (np.concatenate(vectors[OURS]) * np.concatenate(vectors["fp32"])).sum(axis=1)
    note = f"the lowest cosine is {cosines.min():.5f}, and the mean {cosines.mean():.5f}"
    furthest, most = 1 - float(cosines.min()), round(1 - LEAST_COSINE, 6)
    yield Row(f"{path}, against fp32", frames, furthest, "(1 - cosine)", target=most, note=note)


def _cycled(pictures: Pictures, start: int, count: int) -> Pictures:
    return pictures.take(range(start, start + count), axis=0, mode="wrap")
