"""`forget`."""

from dataclasses import asdict
from typing import Annotated

import typer

from vlogmine import DEFAULT_WORKSPACE
from vlogmine.commands.options import AsJson, WorkspaceDir
from vlogmine.terminal import print_json, say


def forget(
    source: Annotated[
        str, typer.Argument(help="A video's path, URL or id, a clip's id, or an uploader.")
    ],
    workspace: WorkspaceDir = DEFAULT_WORKSPACE,
    uploader: Annotated[
        bool, typer.Option("--uploader", help="SOURCE is an uploader, perhaps not yet known.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a video or an uploader, and keep it out for good."""
    from vlogmine.forgetting import erasing

    done = erasing.forget(source, workspace, uploader=uploader)
    if as_json:
        print_json(asdict(done))
        return
    if done.videos or done.sources:
        say(f"Erased videos: {done.videos}, clips: {done.clips}.")
    else:
        say(f"Nothing of this {done.kind} was stored.")
    for name in done.sources:
        say(f"  {name}{' (your file is still there)' * (name in done.files_left)}")
    say(f"The {done.kind} is barred from now on.")
    if done.re_uploads:
        say("These re-uploads show the same, and stay until you forget them too:", "yellow")
        for name in done.re_uploads:
            say(f"  {name}")
    if done.videos:
        say("Earlier exports and trained models are not changed; see docs/forget.md.")
