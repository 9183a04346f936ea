"""The page of one clip, and that of one video."""

from fastapi import APIRouter, Request, Response

from vlogmine_catalog.cards import display_name
from vlogmine_catalog.inventory import Entry
from vlogmine_catalog.web.hands import hands_of
from vlogmine_catalog.web.playing import served_card, source_of
from vlogmine_catalog.web.site import Site
from vlogmine_core.identity import name_of, split_of, uploader_of
from vlogmine_core.outcomes import DropReason
from vlogmine_core.records import Record, segmentation_record
from vlogmine_core.times import to_us


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/clips/{clip_id}")
    def clip_page(request: Request, clip_id: str) -> Response:
        clip = site.clip(clip_id)
        entry = site.video(clip["video_id"])
        kept = [each for each in entry.manifest.footage.clips if each.kept]
        start_us = to_us(clip["start_seconds"])
        return site.render(
            request,
            "clip.html",
            clip=served_card(clip, entry),
            video=_about(entry),
            hands=hands_of(clip),
            earlier=[each.id for each in kept if each.segment.start_us < start_us][-1:],
            later=[each.id for each in kept if each.segment.start_us > start_us][:1],
        )

    @routes.get("/videos/{video_id}")
    def video_page(request: Request, video_id: str) -> Response:
        entry = site.video(video_id)
        footage = entry.manifest.footage
        records = site.catalog.clips([clip.id for clip in footage.clips])
        clips = {each["start_seconds"]: served_card(each, entry) for each in records}
        cut_up = segmentation_record(name_of(entry.url), footage.segmentation)
        for segment in cut_up["segments"]:
            clip = segment["clip"] = clips.get(segment["start_seconds"])
            segment["fate"] = (clip["drop_reason"] or "kept") if clip else DropReason.TOO_SHORT
        is_flagged = any(each["drop_reason"] == DropReason.FLAGGED for each in records)
        return site.render(
            request,
            "video.html",
            video=_about(entry),
            plays_from=None if is_flagged else source_of(entry),
            **cut_up,
        )

    return routes


def _about(entry: Entry) -> Record:
    manifest, source = entry.manifest, name_of(entry.url)
    video = manifest.video
    return {
        "id": video.id,
        "name": display_name(video.title, source),
        "source": source,
        "link": entry.url if entry.url.lower().startswith(("http://", "https://")) else None,
        "uploader": video.uploader,
        "licence": video.licence,
        "split": split_of(uploader_of(manifest)),
        "found_by": video.found_by,
        "query": video.query,
        "duplicate_of": manifest.duplicate_of,
        "media": manifest.footage.media,
        "min_interaction": manifest.min_interaction,
    }
