"""The templates that `ui` and index.html share."""

from functools import cache

from jinja2 import Environment

from vlogmine_core.records import likeliest
from vlogmine_core.templating import templates_of
from vlogmine_core.times import clock


@cache
def templates() -> Environment:
    return templates_of(
        "vlogmine_catalog",
        clock=clock,
        likeliest=likeliest,
        words=lambda name: name.replace("_", " ").replace("-", " "),
        thousands="{:,}".format,
        score="{:.2f}".format,
        percent="{:.0%}".format,
    )
