"""Runs jobs in processes that can be killed, so that a hang or a crash costs one item.

Workers are plain subprocesses. Unlike multiprocessing's, they do not import the caller's script,
so a user of the Python API needs no `if __name__ == "__main__"`.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, Self, TypeVar

from vlogmine_core.errors import InputError, PassingError, SetupError, as_setup_error
from vlogmine_core.scratch import Scratch

Item = TypeVar("Item")
Result = TypeVar("Result")
# A job shows that it lives by reporting: the share of it that is done, or a note for the user.
Report = Callable[[float | str], None]

TICK_SECONDS = 0.25
# Ctrl-C is for the parent alone. The path is the parent's, so that both import the same code.
BOOT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:];"
    "from vlogmine_core.workers import serve; serve(int(sys.argv[1]))"
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
# Frames and windows are large and short-lived. By default glibc maps and faults in each anew.
REUSE_MEMORY = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000:"
    "glibc.malloc.trim_threshold=0x8000000:glibc.malloc.top_pad=0x1000000"
}


class _Worker(Generic[Item]):
    item: Item

    def __init__(self) -> None:
        self.scratch = Scratch()  # goes when the worker does
        self.pipe, theirs = Pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", BOOT, str(theirs.fileno()), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # standard output is for the parent's records
            pass_fds=[theirs.fileno()],
            env=REUSE_MEMORY | os.environ | ONE_THREAD | {"TMPDIR": self.scratch.path},
        )
        theirs.close()
        self.silent_seconds = 0.0

    def kill(self) -> int:
        with self.process, self.pipe:
            self.process.kill()
        self.scratch.close()
        return self.process.returncode


class Workers:
    """Up to `count` processes, started when first needed and kept until closed."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._idle: list[_Worker[Any]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def run(
        self,
        job: Callable[[Item, Report], Result],
        items: Iterable[Item],
        stall_seconds: float,
        on_report: Callable[[Item, float | str], None] = lambda *_: None,
    ) -> Iterator[tuple[Item, Result | InputError]]:
        """Yields each item with its result or its failure, as they end. Raises a SetupError."""
        waiting = iter(items)
        busy: list[_Worker[Item]] = []
        try:
            while True:
                while len(busy) < self.count and (item := next(waiting, None)) is not None:
                    busy.append(self._start(job, item))
                if not busy:
                    return
                started = time.monotonic()
                ready = wait([worker.pipe for worker in busy], TICK_SECONDS)
                # Capped, so that a suspended laptop or shell job is not taken for a hang.
                waited = min(time.monotonic() - started, 2 * TICK_SECONDS)
                for worker in list(busy):
                    worker.silent_seconds += waited
                    if worker.pipe in ready:
                        ended, value = self._receive(worker)
                    elif worker.silent_seconds > stall_seconds:
                        worker.kill()
                        ended, value = True, _stalled(stall_seconds)
                    else:
                        continue
                    if not ended:
                        on_report(worker.item, value)
                        continue
                    busy.remove(worker)
                    self._idle.append(worker)
                    if isinstance(value, SetupError):
                        raise value
                    yield worker.item, value
        finally:
            for worker in busy:
                worker.kill()

    def _start(self, job: Callable[[Item, Report], object], item: Item) -> _Worker[Item]:
        while self._idle and self._idle[-1].process.poll() is not None:
            self._idle.pop().kill()
        worker = self._idle.pop() if self._idle else _Worker()
        worker.item, worker.silent_seconds = item, 0.0
        worker.pipe.send((job, item))
        return worker

    @staticmethod
    def _receive(worker: _Worker[Item]) -> tuple[bool, Any]:
        worker.silent_seconds = 0.0
        try:
            ended, value = worker.pipe.recv()
        except (EOFError, OSError):
            status = worker.kill()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return True, PassingError(f"the worker process crashed on it ({how})")
        return ended, value


def notes_to(note: Callable[[str], None]) -> Callable[[object, float | str], None]:
    """An `on_report` that hears the notes, and not the shares."""
    return lambda _, news: note(news) if isinstance(news, str) else None


def _stalled(seconds: float) -> InputError:
    return InputError(f"no progress for {seconds:g} s, so it was stopped (limits.stall_seconds)")


def serve(descriptor: int) -> None:
    """The life of a worker process."""
    tempfile.tempdir = os.environ["TMPDIR"]  # also if that disk is full just now
    watch = threading.Thread(target=_exit_with_parent, daemon=True)
    watch.start()
    pipe = Connection(descriptor)
    reported = 0.0

    def report(news: float | str) -> None:
        nonlocal reported
        if isinstance(news, str) or time.monotonic() - reported > TICK_SECONDS:
            reported = time.monotonic()
            pipe.send((False, news))

    try:
        while True:
            job, item = pipe.recv()
            pipe.send((True, attempt(job, item, report)))
    except (EOFError, ConnectionError):
        watch.join()


def attempt(
    job: Callable[[Item, Report], Result], item: Item, report: Report
) -> Result | InputError | SetupError:
    """The job's result, or its fault as an error of ours."""
    try:
        return job(item, report)
    except (InputError, SetupError) as error:
        return error
    except Exception as error:
        if no_room := as_setup_error(error):
            return no_room
        place = traceback.extract_tb(error.__traceback__)[-1]
        return PassingError(f"unexpected {error!r} in {place.name}, line {place.lineno}")


def _exit_with_parent() -> None:
    """Standard input ends when the parent does, also under kill -9."""
    os.read(0, 1)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os._exit(1)
