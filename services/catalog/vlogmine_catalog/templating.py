"""The templates that `ui` and index.html share. Whatever is put into them stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from vlogmine_core.records import likeliest
from vlogmine_core.times import clock


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clock=clock,
        likeliest=likeliest,
        words=lambda name: name.replace("_", " ").replace("-", " "),
        thousands="{:,}".format,
        score="{:.2f}".format,
        percent="{:.0%}".format,
    )
    return environment
