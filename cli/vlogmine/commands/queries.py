"""`queries`."""

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import AsJson, WorkspaceDir
from vlogmine.terminal import note, print_json, say


def queries(workspace: WorkspaceDir = DEFAULT_WORKSPACE, as_json: AsJson = False) -> None:
    """Show the search queries, with your own from crawler.queries_file."""
    from vlogmine_core.settings import load_settings
    from vlogmine_crawler.discovery.queries import queries_with_languages

    found = queries_with_languages(load_settings(workspace))
    if as_json:
        print_json([{"query": query, "language": language} for query, language in found.items()])
        return
    for query in found:
        say(query)
    note(f"{len(found)} queries in {len(set(found.values()))} languages.")
