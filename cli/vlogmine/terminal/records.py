"""The records of `segment` and `label`, for a person at a terminal."""

from collections.abc import Iterator, Mapping

from vlogmine.terminal import say
from vlogmine_core.records import Record, likeliest


def show_segments(record: Record) -> None:
    say(f"{record['source']} ({record['duration_seconds']:.2f} s)", "bold")
    edits = [(edit, edit["kind"]) for edit in record["transitions"]]
    segments = [
        (part, f"  {part['graphic'] or part['camera']}{', sped up' if part['sped_up'] else ''}")
        for part in record["segments"]
    ]
    for span, text in sorted(edits + segments, key=lambda row: row[0]["start_seconds"]):
        start, end = span["start_seconds"], span["end_seconds"]
        say(f"{start:10.3f} {f'{end:10.3f}' if end > start else '':10}  {text}")


def _hand_lines(record: Record) -> Iterator[str]:
    if record["hand_visibility"]:
        seen, cut = record["hand_visibility"], record["hands_cut"]
        yield f"seen in {seen:.0%} of frames; {cut:.0%} are cut by the edge"
    for track in record["tracks"] or ():
        spans = (f"{c['start_seconds']:.1f}-{c['end_seconds']:.1f} s" for c in track["contacts"])
        yield f"hand {track['track']} touches: {', '.join(spans) or 'never'}"
    if future := record["hand_states"][-1].get("future"):
        states = ", ".join(f"+{each['frames']} {each['state']}" for each in future["states"])
        yield f"next: {states or 'no states until future_states is trained; --draw shows the maps'}"
    if pictures := record.get("pictures"):
        yield f"drawn in {pictures[0]}" + f" and {len(pictures) - 1} more" * (len(pictures) > 1)


def show_labels(record: Record) -> None:
    def listed(scores: Mapping[str, float], most: int) -> str:
        return ", ".join(f"{name} {score:.2f}" for name, score in likeliest(scores, most).items())

    states = [sample["state"] for sample in record["hand_states"]]
    say(record["source"], "bold")
    say(f"  interaction  {record['interaction']:.2f}")
    say(f"  objects      {listed(record['objects'], 3)}")
    say(f"  verbs        {listed(record['verbs'], 5)}")
    say(f"  hands        {listed({s: states.count(s) / len(states) for s in states}, 3)}")
    for line in _hand_lines(record):
        say(f"  {'':<13}{line}")
    say(f"  scene        {listed(record['scene'], 1)}")
    say(f"  view         {record['view']}")
