"""Recognises a re-upload: a video whose longest clips are those of an earlier one, re-encoded.

A hash of each clip's mean picture finds lookalikes. A vlogger's fixed set-up looks alike every
week, so the clips must also be cut to the same lengths, or change from second to second alike.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vlogmine_core.events_pb2 import Clip
from vlogmine_core.features import Floats
from vlogmine_core.identity import clip_span
from vlogmine_core.storage import keys
from vlogmine_core.storage.ledger import manifest_of
from vlogmine_core.storage.store import Store, load
from vlogmine_core.stored_pb2 import Manifest, Samples
from vlogmine_core.video.samples import picture_of

CLIPS = 8  # the longest ones stand for the video
SIDE = 32
BANDS = 3  # of the hash; a lookalike shares at least one whole
MOST_COMPARED = 32  # or each take from one fixed camera would be compared with all before it
MAX_LENGTH_GAP_US = 300_000
MIN_LIKENESS = 0.95  # of the mean pictures
MIN_SAME_CHANGE = 0.7
EXACT_US = 50_000
RHYTHM = 3  # so many different lengths that agree to a frame are no coincidence


class Match(NamedTuple):
    same_change: bool
    exact: bool
    length_us: int


def find_original(video_id: str, clips: Sequence[Clip], store: Store) -> Manifest | None:
    """Also notes this video's clips, so that later copies find it."""
    filmed = [clip for clip in clips if clip.segment.camera != "graphic"]
    longest = sorted(filmed, key=lambda clip: clip.segment.start_us - clip.segment.end_us)[:CLIPS]
    matches: dict[str, dict[str, Match]] = defaultdict(dict)  # by video, and by our clip
    for clip in longest:
        frames = _frames(clip.id, store)
        look, change = _hash(frames.mean(axis=0)), _hash(frames.std(axis=0))
        signature = np.packbits([*look, *change]).tobytes().hex()
        lookalikes = set()
        for band in _bands(look):
            lookalikes |= {key.removeprefix(band) for key in store.keys(band)}
            store.put(f"{band}{clip.id}.{signature}", b"")
        for other in _nearest(clip.id, signature, lookalikes):
            if match := _match(clip.id, frames, other, store):
                owner = clip_span(other)[0]
                matches[owner][clip.id] = max(match, matches[owner].get(clip.id, match))
    for owner, found in sorted(matches.items()):
        if _is_proof(found.values(), len(longest)) and (first := manifest_of(owner, store)):
            original = manifest_of(first.duplicate_of, store) if first.duplicate_of else first
            if original and original.video.id != video_id:
                return original
    return None


def _is_proof(matches: Collection[Match], clips: int) -> bool:
    same_rhythm = len({match.length_us // EXACT_US for match in matches if match.exact}) >= RHYTHM
    agreeing = len(matches) if same_rhythm else sum(match.same_change for match in matches)
    return 2 * agreeing > clips


def _frames(clip_id: str, store: Store) -> Floats:
    samples = load(store, keys.samples(clip_id), Samples).samples
    greys = (cv2.cvtColor(picture_of(sample), cv2.COLOR_RGB2GRAY) for sample in samples)
    small = [cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for grey in greys]
    return np.array(small, np.float32)


def _hash(picture: Floats) -> list[bool]:
    waves = cv2.dct(picture)[:8, :8].ravel()[1:]
    return list(waves > np.median(waves))


def _bands(look: list[bool]) -> Iterator[str]:
    for band in range(BANDS):
        yield f"{keys.FINGERPRINTS}{band}{np.packbits(look[band::BANDS]).tobytes().hex()}/"


def _nearest(clip_id: str, signature: str, lookalikes: Iterable[str]) -> list[str]:
    """Other videos' clips of this length. Those that were stored without a signature all count."""
    video_id, start_us, end_us = clip_span(clip_id)
    signed, unsigned = [], []
    for name in lookalikes:
        other, _, theirs = name.partition(".")
        owner, start, end = clip_span(other)
        if owner != video_id and abs(end - start - (end_us - start_us)) <= MAX_LENGTH_GAP_US:
            if theirs:
                signed.append(((int(signature, 16) ^ int(theirs, 16)).bit_count(), other))
            else:
                unsigned.append(other)
    return sorted({*unsigned, *(other for _, other in heapq.nsmallest(MOST_COMPARED, signed))})


def _match(clip_id: str, frames: Floats, other_id: str, store: Store) -> Match | None:
    own, theirs = (end - start for _, start, end in map(clip_span, (clip_id, other_id)))
    try:
        others = _frames(other_id, store)
    except KeyError:  # mined again since, into other clips
        return None
    if _correlation(frames.mean(axis=0), others.mean(axis=0)) < MIN_LIKENESS:
        return None
    # A trimmed start moves the samples, so one copy may have one more at either end.
    shifted = ((frames, others), (frames[1:], others), (frames, others[1:]))
    same_change = any(
        _correlation(*(each[:count] - each[:count].mean(axis=0) for each in pair)) > MIN_SAME_CHANGE
        for pair in shifted
        if (count := min(map(len, pair))) >= max(2, len(frames) - 1)
    )
    return Match(same_change, abs(own - theirs) <= EXACT_US, own)


def _correlation(a: Floats, b: Floats) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float((a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum() + 1e-6))
