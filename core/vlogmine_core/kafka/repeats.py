"""Thins out the Kafka clients' complaints: in an outage each logs some twenty lines a second."""

import logging
import re

WINDOW_SECONDS = 30
CLIENTS = ("vlogmine.kafka", "aiokafka")


class Repeats(logging.Filter):
    """Lets a complaint through once in each window, whatever numbers it holds."""

    def __init__(self) -> None:
        super().__init__()
        self._since = 0.0
        self._told: set[tuple[str, str]] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or not record.name.startswith(CLIENTS):
            return True
        if abs(record.created - self._since) > WINDOW_SECONDS:
            self._since, self._told = record.created, set()
        complaint = (getattr(record, "stage", ""), re.sub(r"\d+", "", record.getMessage()))
        is_new = complaint not in self._told
        self._told.add(complaint)
        return is_new
