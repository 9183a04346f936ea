"""supervisord, made to end with its parent and to outlive a full disk."""

import os
import signal
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any


def main() -> None:
    _drop_what_cannot_be_logged(import_module("supervisor.loggers").RotatingFileHandler)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    import_module("supervisor.supervisord").main()


def _drop_what_cannot_be_logged(handler: Any) -> None:
    """It would report a failed write to a log on the same full disk, and die of that."""
    emit = handler.emit

    def emit_or_drop(self: Any, record: object) -> None:
        with suppress(OSError):
            if self.stream.closed:  # by a rotation that found no room for the new file
                self.reopen()
            emit(self, record)

    handler.emit, handler.handleError = emit_or_drop, lambda _: None


def _stop_with_parent() -> None:
    """Standard input ends when the parent does, so that a killed `up` leaves nothing running."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
