"""What a person sees in the terminal. Messages go to standard error, results to output."""

import re

from rich.console import Console

from vlogmine_core.identity import printable

results = Console(soft_wrap=True, markup=False, emoji=False, highlight=False)
messages = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)


def say(text: str, style: str | None = None, console: Console = results) -> None:
    """File names stay text: control characters are spelled out, not sent to the terminal."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], printable(text))
    console.print(plain, style=style)


def note(text: str) -> None:
    say(text, console=messages)
