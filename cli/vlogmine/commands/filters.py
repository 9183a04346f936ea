"""The filter flags of `search`, `stats` and `export`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

import typer

# For each field of `Selection`: its flag, type, placeholder and help.
FILTERS: dict[str, tuple[str, Any, str | None, str]] = {
    "objects": ("--object", list[str], "NAME", "Only clips that handle this. Repeat for several."),
    "verbs": ("--verb", list[str], "NAME", "Only clips to which this applies. Repeat likewise."),
    "hand_state": ("--hand-state", str, "NAME", "The clip's commonest hand state."),
    "scene": ("--scene", str, "NAME", "The clip's likeliest scene."),
    "view": ("--view", Literal["first_person", "third_person"], None, "The camera's view."),
    "min_hand_visibility": ("--min-hand-visibility", float, "SHARE", "Of frames with a hand."),
    "min_hand_size": ("--min-hand-size", float, "SHARE", "Of the frame that a hand's box covers."),
    "max_hands_cut": ("--max-hands-cut", float, "SHARE", "Of hands that the frame's edge cuts."),
    "min_seconds": ("--min-seconds", float, "SECONDS", "The shortest clip."),
    "max_seconds": ("--max-seconds", float, "SECONDS", "The longest clip."),
    "uploader": ("--uploader", str, "NAME", "Only this uploader's clips."),
    "licence": ("--licence", str, "NAME", "Only clips under this licence."),
    "split": ("--split", Literal["train", "validation", "test"], None, "Only this split."),
    "video_id": ("--video", str, "ID", "Only this video's clips."),
}
FATES = {
    "dropped_too": ("--all", "Dropped clips too."),
    "only_dropped": ("--dropped", "Only dropped clips."),
}


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags, `--all` among them, and hands them to the parameter `selection`.

    That parameter's annotation is never read, so it can be quoted and its import put off.
    """

    @wraps(command)
    def run(**values: Any) -> None:
        from vlogmine_catalog.selection import select

        filters = {name: values.pop(name) for name in FILTERS}
        dropped_too, only_dropped = (values.pop(name) for name in FATES)
        if dropped_too and only_dropped:
            raise typer.BadParameter("give --all or --dropped, not both")
        fate = "all" if dropped_too else "dropped" if only_dropped else "kept"
        flags = {name: flag for name, (flag, *_) in FILTERS.items()}
        command(selection=select({"fate": fate, **filters}, flags), **values)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "selection"]
    added = [
        _parameter(name, kind | None, None, typer.Option(flag, metavar=metavar, help=text))
        for name, (flag, kind, metavar, text) in FILTERS.items()
    ]
    added += [
        _parameter(name, bool, False, typer.Option(flag, help=text))
        for name, (flag, text) in FATES.items()
    ]
    vars(run)["__signature__"] = inspect.Signature([*own, *added])
    run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return run


def _parameter(name: str, kind: Any, default: object, option: object) -> inspect.Parameter:
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=default, annotation=Annotated[kind, option])
