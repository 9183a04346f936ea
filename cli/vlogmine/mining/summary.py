"""Reads how the crawl stands."""

from contextlib import closing
from typing import TYPE_CHECKING

from vlogmine_core.settings import Settings
from vlogmine_core.storage.workspace import Workspace

if TYPE_CHECKING:
    from vlogmine_crawler.state.summary import Summary


def may_have_crawled(workspace: Workspace, settings: Settings) -> bool:
    """Answers without making the crawler's database."""
    is_shared = bool(settings.catalog.database_url.get_secret_value())
    return is_shared or workspace.crawler_database.exists()


def crawl_summary(workspace: Workspace, settings: Settings) -> "Summary | None":
    """None where nothing was ever crawled, and nothing is set to be."""
    rules = settings.crawler
    if not (rules.sources or rules.target_clips or may_have_crawled(workspace, settings)):
        return None
    from vlogmine_crawler.state.summary import summarise
    from vlogmine_crawler.state.tables import State  # only now, to keep `status` quick

    with closing(State(settings, workspace.crawler_database)) as state:
        summary = summarise(state, settings)
    return summary if summary.sources or summary.estimate or summary.held_hosts else None
