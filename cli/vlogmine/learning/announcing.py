"""Tells the running services of answers and models that a command has stored."""

from collections.abc import Sequence

from google.protobuf.message import Message

from vlogmine.terminal import note
from vlogmine.workspace.opening import Opened
from vlogmine_core.errors import SetupError


def tell_services(place: Opened, events: Sequence[Message], if_it_fails: str) -> None:
    """Where there are any. What the events speak of is stored, so an outage loses nothing."""
    if events and place.settings.kafka.servers:
        from vlogmine_core.kafka.clients import Cluster, Sender, letter_of, log

        log.disabled = True  # a fault is told once, below
        try:
            Cluster(place.settings.kafka).create_topics()
            Sender(place.settings.kafka).send(map(letter_of, events))
        except SetupError as error:
            note(f"{if_it_fails} {error}")
