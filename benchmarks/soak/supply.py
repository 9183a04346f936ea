"""Ever new videos, which arrive by a feed on loopback and by a watched folder."""

import json
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from vlogmine.stack.addresses import LOOPBACK
from vlogmine_core.identity import split_of

WIDTH, HEIGHT, FPS, FRAMES = 320, 180, 10, 22  # frames of a shot
TINTS = {"kitchen": (1, 0.3, 0.3), "bathroom": (0.3, 0.3, 1)}  # which no shipped head knows
SCENES = ("kitchen", "bathroom", "kitchen", "bathroom")
LESSONS = ("train", "validation") * 3  # the splits of the first videos, which are annotated
FEED_ITEMS = 150
Picture = NDArray[np.uint8]


@dataclass(frozen=True)
class Offer:
    path: Path
    source: str  # as records name it
    by_feed: bool
    at: float


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class _Site(ThreadingHTTPServer):
    def handle_error(self, *_: object) -> None:
        """A killed crawler hangs up."""


class Supply:
    def __init__(self, folder: Path, seed: int) -> None:
        self.inbox, self._site, self._seed = folder / "inbox", folder / "site", seed
        self.inbox.mkdir()
        self._site.mkdir()
        self.offers: list[Offer] = []
        self._offering = threading.Lock()
        server = _Site((LOOPBACK, 0), partial(_Quiet, directory=str(self._site)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._url = f"http://{LOOPBACK}:{server.server_port}"
        self.feed = f"{self._url}/feed.xml"
        self._publish()

    def offer(self) -> None:
        with self._offering:
            number = len(self.offers)
            is_lesson = number < len(LESSONS)
            by_feed = not is_lesson and number % 3 > 0
            pictures = list(self._film(number, len(SCENES) if is_lesson else 1 + number % 2))
            if not is_lesson and number % 7 == 0:
                del pictures[FPS:]  # it gives no clip, so its copy in the store is deleted
            path = (self._site if by_feed else self.inbox) / f"{number}.mp4"
            if is_lesson:
                names = (f"channel-{number}-{n}" for n in count())
                uploader = next(name for name in names if split_of(name) == LESSONS[number])
                path.with_suffix(".info.json").write_text(json.dumps({"uploader_id": uploader}))
            _encode(pictures, path)
            source = f"{self._url}/{path.name}" if by_feed else str(path)
            self.offers.append(Offer(path, source, by_feed, time.monotonic()))
            if by_feed:
                cv2.imwrite(str(path.with_suffix(".jpg")), pictures[0][..., ::-1])
                self._publish()

    def write_answers(self, path: Path) -> Path:
        seconds = FRAMES / FPS
        rows = (
            f"{offer.source},{at * seconds:.1f},{(at + 1) * seconds:.1f},generator,scene,{scene}\n"
            for offer in self.offers[: len(LESSONS)]
            for at, scene in enumerate(SCENES)
        )
        path.write_text("source,start_seconds,end_seconds,annotator,task,label\n" + "".join(rows))
        return path

    def _film(self, number: int, shots: int) -> Iterator[Picture]:
        """In each shot a ball moves before a fixed camera."""
        rng = np.random.default_rng([self._seed, number])
        for scene in SCENES[:shots]:
            colours = rng.integers(40, 216, (4, 6, 3), dtype=np.uint8)
            room = cv2.resize(colours, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
            for x, y, w, h in rng.integers((0, 0, 5, 5), (WIDTH, HEIGHT, 30, 30), (80, 4)):
                room[y : y + h, x : x + w] = rng.integers(20, 236, 3)
            x, y = rng.integers((60, 50), (160, 130)).tolist()
            for frame in range(FRAMES):
                picture = cv2.circle(room.copy(), (x + 4 * frame, y), 25, (225, 170, 140), -1)
                yield (picture * np.array(TINTS[scene])).astype(np.uint8)

    def _publish(self) -> None:
        listed = [offer for offer in self.offers if offer.by_feed][-FEED_ITEMS:]
        items = "".join(
            f"<item><title>{offer.path.stem}</title><author>u{int(offer.path.stem) % 20}</author>"
            f'<enclosure url="{offer.source}" type="video/mp4"/>'
            f'<media:thumbnail url="{self._url}/{offer.path.stem}.jpg"/></item>'
            for offer in reversed(listed)
        )
        draft = self._site / "draft.xml"
        draft.write_text(
            '<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/">'
            f"<channel><title>Soak</title>{items}</channel></rss>"
        )
        draft.replace(self._site / "feed.xml")


def _encode(pictures: list[Picture], path: Path) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=FPS, options={"preset": "ultrafast"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
