"""Reads whole topics, as an outside program would."""

from vlogmine_core.kafka.clients import Cluster
from vlogmine_core.kafka.reading import read_partition
from vlogmine_core.kafka.topics import topic_of


def read_all(kafka, kind):
    return [
        kind.FromString(payload)
        for at in Cluster(kafka).partitions(topic_of(kind).name)
        for _, payload in read_partition(kafka, at.topic, at.partition)
    ]
