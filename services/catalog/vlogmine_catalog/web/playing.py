"""The addresses from which a served page plays a clip."""

from collections.abc import Sequence

from vlogmine_catalog.cards import Links, card
from vlogmine_catalog.inventory import Entry
from vlogmine_catalog.web.site import Site
from vlogmine_core.records import Record


def served_card(record: Record, entry: Entry) -> Record:
    """The source starts at once and has every frame; a preview may have to be encoded first."""
    page = f"/clips/{record['clip_id']}"
    return card(record, Links(f"{page}/poster.jpg", source_of(entry), f"{page}/video.mp4", page))


def served_cards(site: Site, records: Sequence[Record]) -> list[Record]:
    entries = {id_: site.catalog.video(id_) for id_ in {each["video_id"] for each in records}}
    return [served_card(each, entry) for each in records if (entry := entries[each["video_id"]])]


def source_of(entry: Entry) -> str | None:
    plays = entry.manifest.footage.media.plays_in_browser
    return f"/videos/{entry.manifest.video.id}/source" if plays else None
