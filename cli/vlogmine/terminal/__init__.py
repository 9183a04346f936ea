"""What a person sees in the terminal. Messages go to standard error, results to output."""

import json
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

from vlogmine_core.identity import printable

if TYPE_CHECKING:
    from rich.console import Console


def say(text: str, style: str | None = None) -> None:
    _write(text, style, stderr=False)


def note(text: str, style: str | None = None) -> None:
    _write(text, style, stderr=True)


def print_json(value: object) -> None:
    print(json.dumps(value, default=str), flush=True)


@cache
def console(*, stderr: bool) -> "Console":
    from rich.console import Console  # slow to import, and a pipe or a log needs none

    return Console(stderr=stderr, soft_wrap=True, markup=False, emoji=False, highlight=False)


def _write(text: str, style: str | None, stderr: bool) -> None:
    """File names stay text: control characters are spelled out, not sent to the terminal."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], printable(text))
    stream = sys.stderr if stderr else sys.stdout
    if not stream:  # closed by the caller
        return
    if getattr(stream, "rich_proxied_file", stream).isatty():  # a progress bar wraps the stream
        console(stderr=stderr).print(plain, style=style)
    else:
        print(plain, file=stream, flush=True)
