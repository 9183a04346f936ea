"""Compares what the services recorded with what was offered. Returns complaints."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.soak.deployment import VLOGMINE, Deployment, SoakError
from benchmarks.soak.faults import Faults
from benchmarks.soak.supply import Offer
from vlogmine_core.events_pb2 import ClipsLabelled, DeadLetter, Yield
from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.kafka.reading import read_partition
from vlogmine_core.kafka.topics import TOPICS, topic_of
from vlogmine_core.learning_pb2 import ModelPublished
from vlogmine_core.settings import SegmenterSettings
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage import keys

Record = dict[str, Any]
Span = tuple[str, float, float]  # a source, a start and an end


def drain(system: Deployment, offers: Sequence[Offer]) -> None:
    cluster = Cluster(KafkaSettings(servers=system.kafka))

    def is_idle() -> bool:
        if any(cluster.lag(topic) for topic in TOPICS if topic.retried):
            return False
        status = json.loads(system.command("status", "--json"))
        on_their_way = {"found", "queued", "downloading", "downloaded", "retrying"}
        return status["videos"] + len(status["failures"]) >= len(offers) and not (
            status["unfinished"] or on_their_way & status["crawl"]["outcomes"].keys()
        )

    system.wait_for("every service to be ready", system.is_ready)
    system.wait_for("every video to end", is_idle, every=5)


def audit(system: Deployment, offers: Sequence[Offer], faults: Faults) -> Iterator[str]:
    status = json.loads(system.command("status", "--json"))
    clips = _records(system.command("export", "--all", "--to", "-"))
    print(f"{len(offers)} videos offered, {status['videos']} recorded, with {len(clips)} clips")
    if status["videos"] != len(offers):
        yield f"{status['videos']} videos were recorded of {len(offers)}"
    for kind in ("failures", "unfinished", "duplicates"):
        if status[kind]:
            yield f"{kind}: {status[kind]}"
    yield from compare(_undisturbed(offers), clips)
    yield from _crawl(status["crawl"], offers, clips)
    yield from _model(faults, offers, clips)
    yield from _topics(system, len(offers), clips, faults.model)
    yield from _store(system, clips)


def compare(expected: Sequence[Span], clips: Sequence[Record]) -> Iterator[str]:
    found = Counter((clip["source"], clip["start_seconds"], clip["end_seconds"]) for clip in clips)
    lost, extra = Counter(expected) - found, found - Counter(expected)
    print(f"clips lost: {lost.total()}, doubled or unexpected: {extra.total()}")
    if lost or extra:
        yield f"clips lost: {sorted(lost)}; doubled or unexpected: {sorted(extra)}"
    if bare := [clip["clip_id"] for clip in clips if clip["kept"] and not clip.get("scene")]:
        yield f"kept clips without labels: {bare}"


def _undisturbed(offers: Sequence[Offer]) -> list[Span]:
    sources = {str(offer.path): offer.source for offer in offers}
    printed = subprocess.check_output([*VLOGMINE, "segment", "--json", *sources], text=True)
    return [
        (sources[video["source"]], segment["start_seconds"], segment["end_seconds"])
        for video in _records(printed)
        for segment in video["segments"]
        if round(segment["end_seconds"] - segment["start_seconds"], 3)
        >= SegmenterSettings().min_clip_seconds
    ]


def _crawl(crawl: Record, offers: Sequence[Offer], clips: Sequence[Record]) -> Iterator[str]:
    listed = {offer.source for offer in offers if offer.by_feed}
    kept = sum(clip["kept"] for clip in clips if clip["source"] in listed)
    if (crawl["outcomes"], crawl["kept_clips"]) != ({"mined": len(listed)}, kept):
        yield (
            f"the crawler counts {crawl['outcomes']} and {crawl['kept_clips']} kept clips, "
            f"not {len(listed)} videos and {kept}"
        )


def _model(faults: Faults, offers: Sequence[Offer], clips: Sequence[Record]) -> Iterator[str]:
    later = {offer.source for offer in offers if offer.at > faults.model_served_at}
    kept = [clip for clip in clips if clip["kept"]]
    print("clips by version of the scene head:", dict(Counter(c["models"]["scene"] for c in kept)))
    versions = {clip["models"]["scene"] for clip in kept if clip["source"] in later}
    if versions != {faults.model}:
        yield f"videos that came after version {faults.model} were labelled by {sorted(versions)}"


def _topics(system: Deployment, videos: int, clips: Sequence[Record], model: str) -> Iterator[str]:
    kafka = KafkaSettings(servers=system.kafka)
    print(f"repeated deliveries to the catalog: {len(_read(kafka, ClipsLabelled)) - videos}")
    for letter in _read(kafka, DeadLetter):
        yield f"a dead letter from {letter.topic}: {letter.cause}"
    if model not in {str(event.version.number) for event in _read(kafka, ModelPublished)}:
        yield f"version {model} was not announced on its topic"
    totals = Counter(videos=videos, clips=len(clips), kept_clips=sum(c["kept"] for c in clips))

    def counted() -> Counter[str]:
        latest = {y.name: y for y in _read(kafka, Yield) if y.dimension == "source"}
        return Counter({field: sum(getattr(y, field) for y in latest.values()) for field in totals})

    try:
        system.wait_for("the yield table", lambda: counted() >= totals, every=3)
    except SoakError as error:
        yield str(error)
    if counted() != totals:
        yield f"the yield table has {dict(counted())}, not {dict(totals)}"


def _store(system: Deployment, clips: Sequence[Record]) -> Iterator[str]:
    """Reads every object back, since a server that died on a full disk may have torn one."""
    store = system.store()
    prefixes = (keys.MANIFESTS, keys.SOURCES, keys.VIDEOS, "clips/", "thumbnails/")
    stored = {key: info for prefix in prefixes for key, info in store.listing(prefix).items()}
    if torn := [key for key, info in stored.items() if len(store.get(key)) != info.size]:
        yield f"objects of the wrong size: {torn}"
    print(f"objects read back: {len(stored)}")
    copies = sum(key.startswith(keys.VIDEOS) for key in stored)
    if copies != (needed := len({clip["source"] for clip in clips if clip["kept"]})):
        yield f"the store holds {copies} videos, where {needed} have a kept clip"
    if left := store.keys("candidates/"):
        yield f"thumbnails were left behind: {left}"


def _read(kafka: KafkaSettings, kind: Any) -> list[Any]:
    return [
        kind.FromString(payload)
        for at in Cluster(kafka).partitions(topic_of(kind).name)
        for _, payload in read_partition(kafka, at.topic, at.partition)
    ]


def _records(text: str) -> list[Record]:
    return [json.loads(line) for line in text.splitlines()]
