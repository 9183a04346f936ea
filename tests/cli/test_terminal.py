import io
import sys

from vlogmine.terminal import console, note
from vlogmine.terminal.progress import progress_bar


def test_messages_go_above_the_progress_bar(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", screen := Screen())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    console.cache_clear()
    with progress_bar("Working"):
        note("failed", "red")
    console.cache_clear()
    assert "\r\x1b[2K\x1b[31mfailed" in screen.getvalue()
