"""Holds new videos back while the later stages are behind."""

from vlogmine_core.errors import SetupError
from vlogmine_core.events_pb2 import ClipsFiltered, ClipsLabelled, ClipsSegmented, VideoFetched
from vlogmine_core.kafka.service import Service
from vlogmine_core.kafka.topics import topic_of

LATER_STAGES = (VideoFetched, ClipsSegmented, ClipsFiltered, ClipsLabelled)


def require_short_backlog(service: Service) -> None:
    backlog = sum(service.cluster.lag(topic_of(kind)) for kind in LATER_STAGES)
    if backlog >= service.settings.crawler.max_backlog:
        raise SetupError(f"{backlog} videos are in later stages (crawler.max_backlog)")
