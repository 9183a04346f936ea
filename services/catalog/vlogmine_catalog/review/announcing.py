"""Tells the trainer service of new answers. It runs a round for each event, so they are pooled."""

import logging
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from vlogmine_core.answers.annotations import REVIEW
from vlogmine_core.errors import SetupError, VlogmineError
from vlogmine_core.learning_pb2 import AnnotationsAdded
from vlogmine_core.settings.servers import KafkaSettings
from vlogmine_core.storage import keys
from vlogmine_core.storage.store import Store

if TYPE_CHECKING:
    from vlogmine_core.kafka.clients import Cluster

LOOK_SECONDS = 3.0
GAP_SECONDS = 30.0  # between two events
STOP_SECONDS = 5.0
log = logging.getLogger("vlogmine.review")


class Announcer:
    """What the events speak of is stored, so an outage only delays them."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._untold = 0
        self._counting, self._telling = threading.Lock(), threading.Lock()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, store: Store) -> None:
        """It tells of the stored answers too, which a killed process may have left untold."""
        if self._settings.servers:
            self._thread = threading.Thread(target=self._run, args=(store,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join(STOP_SECONDS)  # it may still be counting the earlier answers
        self._announce(even_if_busy=True)

    def add(self, count: int = 1) -> None:
        with self._counting:
            self._untold += count

    def _run(self, store: Store) -> None:
        try:
            self.add(sum(key.endswith(REVIEW) for key in store.keys(keys.ANNOTATIONS)))
        except VlogmineError as error:
            log.warning("cannot count the earlier answers: %s", error)
        pause = LOOK_SECONDS
        while not self._stop.wait(pause):
            pause = GAP_SECONDS if self._announce() else LOOK_SECONDS

    def _announce(self, even_if_busy: bool = False) -> bool:
        """Whether it tried. While the trainer has a round to finish, the answers gather."""
        with self._telling:
            if not (self._settings.servers and (count := self._untold)):
                return False
            from vlogmine_core.kafka.clients import Sender, letter_of
            from vlogmine_core.kafka.topics import topic_of

            try:
                self._cluster.create_topics()
                if not even_if_busy and self._cluster.lag(topic_of(AnnotationsAdded)):
                    return False
                Sender(self._settings).send([letter_of(AnnotationsAdded(count=count))])
                self.add(-count)
            except SetupError as error:
                log.warning("the answers are stored, but the trainer is not told yet: %s", error)
            return True

    @cached_property
    def _cluster(self) -> "Cluster":
        from vlogmine_core.kafka.clients import Cluster

        return Cluster(self._settings)
