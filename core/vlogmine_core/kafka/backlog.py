"""What waits for every stage, asked of Kafka, so that it is known of a dead service too."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.kafka.topics import topic_named

CONSUMED = {
    "score": "videos.candidates",
    "fetch": "videos.scored",
    "segment": "videos.fetched",
    "filter": "clips.segmented",
    "label": "clips.filtered",
    "record": "clips.labelled",
    "dead_letters": "dead-letters",
    "train": "annotations",
}


def backlog(cluster: Cluster) -> Iterator[Metric]:
    family = GaugeMetricFamily("vlogmine_backlog", "Events not finished.", labels=["stage"])
    for stage, topic in CONSUMED.items():
        family.add_metric([stage], cluster.lag(topic_named(topic)))
    yield family
