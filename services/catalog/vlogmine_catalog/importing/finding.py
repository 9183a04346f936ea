"""Finds the video, image or folder of frames that an annotation names."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from vlogmine_catalog.importing.answers import Place, Span
from vlogmine_catalog.inventory import Entry, Inventory
from vlogmine_core.errors import InputError
from vlogmine_core.events_pb2 import Video
from vlogmine_core.identity import name_of, printable, video_id
from vlogmine_core.storage.erasures import ErasedError
from vlogmine_core.stored_pb2 import Manifest
from vlogmine_core.video.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES

MEDIA_SUFFIXES = VIDEO_SUFFIXES | IMAGE_SUFFIXES
INDEXED_PARTS = 3  # of a path, from its end: VLOG has 113,839 files named clip.mp4
Parts = tuple[str, ...]


@dataclass(frozen=True)
class Subject:
    """What is annotated."""

    id: str
    video: Video = field(compare=False)
    manifest: Manifest | None = field(default=None, compare=False)
    frames: tuple[Path, ...] = field(default=(), compare=False)  # if it is a folder of them


@dataclass(frozen=True)
class _Candidate:
    name: str
    parts: Parts
    loose_parts: int  # a name that ends in this many of its parts may mean it
    holder: Entry | Path = field(compare=False)


class Finder:
    """Knows the mined videos, the files beside one annotation file, and those under --media."""

    def __init__(
        self,
        inventory: Inventory,
        beside: Path,
        media: Mapping[Path, Sequence[Path]],
        identify: Callable[[Path], Video],
    ) -> None:
        self._identify = identify
        # CVAT puts its images into a folder beside the annotations.
        self._roots = list(dict.fromkeys([*media, beside, beside / "images"]))
        self._mined = {entry.manifest.video.id: entry for entry in inventory.entries}
        by_name = {name_of(entry.url): entry for entry in inventory.entries}
        self._by_name = by_name | {
            copy: by_name[first] for copy, first in inventory.duplicates.items()
        }
        self._frames: dict[Path, list[Path]] = defaultdict(list)
        self._index: dict[Parts, list[_Candidate]] = defaultdict(list)
        self._names = list(self._by_name)
        for name, entry in self._by_name.items():
            self._add(_Candidate(name, _parts(name), len(_parts(name)), entry))
        for root in self._roots:
            self._add_files(root, media[root] if root in media else _files_in(root))
        self._endings: dict[Parts, set[Parts]] = defaultdict(set)
        self._subject = cache(self._open)
        self._named = cache(self._look_up)
        self._names_forgotten = cache(self._forgotten)

    def names(self) -> list[str]:
        return list(dict.fromkeys(self._names))

    def expect(self, places: Iterable[Place]) -> None:
        """Tells of all names in the file, so that two of them are not taken for one video."""
        for parts in {_parts(place.source) for place in places if not place.whole_name}:
            for start in range(1, len(parts)):
                self._endings[parts[start:]].add(parts)

    def find(
        self, places: Sequence[Place], is_forgotten: Callable[[Video], bool]
    ) -> tuple[Subject, Span]:
        for place in places:
            # First, or a namesake of the forgotten video would be given its answers.
            if self._names_forgotten(place.source, is_forgotten):
                raise ErasedError
            if found := self._clip(place):
                return found
            if subject := self._named(place.source, place.whole_name):
                if is_forgotten(subject.video):
                    raise ErasedError
                return subject, place.span
        raise InputError(
            f"{places[0].source!r} is not mined, beside the annotations or under --media"
        )

    def _forgotten(self, name: str, is_forgotten: Callable[[Video], bool]) -> bool:
        """Whether it is the id, a clip's id, the URL or the path of a forgotten video."""
        if "://" in name:
            return is_forgotten(Video(url=name))
        paths = (Path(os.path.normpath((root / name).absolute())) for root in self._roots)
        own_id = re.split(r"[_.]", _parts(name)[-1])[0]
        return is_forgotten(Video(id=own_id)) or any(
            is_forgotten(Video(url=path.as_uri())) for path in paths
        )

    def _clip(self, place: Place) -> tuple[Subject, Span] | None:
        """A clip's id, or a file that `export` named by it. Such a file's times start at 0."""
        name = _parts(place.source)[-1]
        named = re.fullmatch(r"(([0-9a-f]+)_\d+-\d+)(\.\w+)?", name)
        entry = named and self._mined.get(named[2])
        clips = (
            [c for c in entry.manifest.footage.clips if c.id == named[1]] if entry and named else []
        )
        if not (named and entry and clips):
            return None
        start, end = clips[0].segment.start_us, clips[0].segment.end_us
        times, frames = place.span.times_us, place.span.frames
        if frames and not times:
            rate = entry.manifest.footage.media.fps / 1e6
            times = round(frames[0] / rate), round(frames[1] / rate)
        if times and named[3]:
            if start + times[0] >= end:
                raise InputError(f"it lies past the end of {place.source!r}")
            times = start + times[0], min(end, start + times[1])
        return _mined(entry), Span(times or (start, end))

    def _look_up(self, name: str, whole_name: bool) -> Subject | None:
        if entry := self._mined.get(name) or ("://" in name and self._by_name.get(name)):
            return _mined(entry)
        written = name.replace("\\", "/")
        at_path = [
            Path(os.path.normpath(root / written))
            for root in self._roots
            if os.path.isfile(root / written)  # noqa: PTH113 (Path.is_file raises on a long name)
        ]
        subjects = {self._subject(path): printable(path) for path in at_path}
        if not subjects:
            subjects = {self._of(other): other.name for other in self._alike(name, whole_name)}
        elif not Path(written).is_absolute() and not any(s.manifest for s in subjects):
            # The file at that path may be a namesake of the mined video that was meant.
            mined = (o for o in self._alike(name, whole_name) if isinstance(o.holder, Entry))
            subjects |= {self._of(other): other.name for other in mined}
        if len(subjects) > 1:
            first, second, *_ = sorted(subjects.values())
            raise InputError(f"{name!r} is ambiguous: {first} or {second}; give its full path")
        return next(iter(subjects), None)

    def _alike(self, name: str, whole_name: bool) -> list[_Candidate]:
        """Those whose path shares the longest ending with the name."""
        parts = _parts(name)
        # A URL or a full path is from another machine, where the folders had other names.
        is_foreign = bool(re.match(r"[/\\]|\w+:", name))
        shared: dict[int, list[_Candidate]] = defaultdict(list)
        depths = [INDEXED_PARTS] if whole_name else range(INDEXED_PARTS, 0, -1)
        for other in next(filter(None, (self._index.get(parts[-d:]) for d in depths)), ()):
            folders = zip(parts[-2::-1], other.parts[-2::-1], strict=False)
            count = 1 + sum(takewhile(bool, (ours == theirs for ours, theirs in folders)))
            is_enough = count >= (1 if is_foreign else other.loose_parts) and not whole_name
            if count == len(parts) or is_enough:
                shared[count].append(other)
        if not shared:
            return []
        most = max(shared)
        if most < len(parts) and len(self._endings[parts[-most:]]) > 1:
            raise InputError(
                f"{name!r} is ambiguous: the file has other sources that end like "
                f"{shared[most][0].name}"
            )
        # A video goes before its own frames and its poster.
        videos = [other for other in shared[most] if _is_video(other)]
        return videos or shared[most]

    def _of(self, candidate: _Candidate) -> Subject:
        holder = candidate.holder
        return _mined(holder) if isinstance(holder, Entry) else self._subject(holder)

    def _open(self, path: Path) -> Subject:
        if frames := tuple(sorted(set(self._frames.get(path, ())))):
            try:
                ids = [video_id(frames[at]) for at in (0, len(frames) // 2, -1)]
            except OSError as error:
                raise InputError(f"{printable(path)} cannot be read: {error.strerror}") from error
            digest = hashlib.sha256(f"{len(frames)} {' '.join(ids)}".encode()).hexdigest()[:20]
            return Subject(
                digest, Video(id=digest, url=path.as_uri(), uploader=digest), None, frames
            )
        video = self._identify(path)
        if entry := self._mined.get(video.id):
            return _mined(replace(entry, url=video.url))
        return Subject(video.id, video)

    def _add_files(self, root: Path, files: Iterable[Path]) -> None:
        for path in files:
            self._names.append(printable(path))
            found = [path]
            if path.suffix.lower() in IMAGE_SUFFIXES:
                found += [] if path.parent in self._frames else [path.parent]
                self._frames[path.parent].append(path)
            for each in found:
                depth = max(1, len(each.parts) - len(root.parts))
                self._add(_Candidate(printable(each), _parts(printable(each)), depth, each))

    def _add(self, candidate: _Candidate) -> None:
        name = candidate.parts[-1]
        stem = PurePosixPath(name).stem if PurePosixPath(name).suffix in MEDIA_SUFFIXES else name
        # yt-dlp puts a video's id in brackets, and YouTube after `v=`.
        ids = re.findall(r"(?:\[|[?&]v=)([\w-]{6,})(?:\]\.\w+$|&|$)", candidate.name.casefold())
        for key in {name, stem, *ids}:
            parts = (*candidate.parts[:-1], key)
            for ending in {parts[-depth:] for depth in range(1, INDEXED_PARTS + 1)}:
                self._index[ending].append(candidate)


def _mined(entry: Entry) -> Subject:
    video = Video()
    video.CopyFrom(entry.manifest.video)
    video.url = entry.url
    return Subject(video.id, video, entry.manifest)


def _is_video(candidate: _Candidate) -> bool:
    holder = candidate.holder
    return isinstance(holder, Entry) or holder.suffix.lower() in VIDEO_SUFFIXES


def _files_in(folder: Path) -> list[Path]:
    return [p for p in sorted(folder.glob("[!.]*.*")) if p.suffix.lower() in MEDIA_SUFFIXES]


def _parts(name: str) -> Parts:
    """As names survive copies and uploads: in any letter case, with spaces or underscores."""
    if "://" in name:
        address, _, query = name.partition("?")
        # Beside a file's name a query is a signature; else it is what names the video.
        is_file = PurePosixPath(address).suffix.lower() in MEDIA_SUFFIXES
        name = unquote(address) if is_file or not query else name.replace("/", "|")
    plain = unicodedata.normalize("NFC", name).casefold().replace(" ", "_")
    return tuple(part for part in re.split(r"[/\\]", plain) if part not in ("", ".")) or ("",)
