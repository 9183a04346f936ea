"""What the commands share: options and exit statuses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from vlogmine.terminal import note
from vlogmine_core.errors import VlogmineError, as_setup_error

SOME_INPUT_FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130

WorkspaceDir = Annotated[
    Path,
    typer.Option(
        "--workspace",
        envvar="VLOGMINE_WORKSPACE",
        metavar="DIR",
        help="Holds settings and results.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda"] | None, typer.Option(help="Where the models run.")
]
WorkerCount = Annotated[int | None, typer.Option("--workers", help="Files in progress at once.")]
Dense = Annotated[bool, typer.Option("--dense", help="Also follow hands and time their contact.")]
Anticipate = Annotated[bool, typer.Option("--anticipate", help="Also forecast what hands do.")]
MaxClip = Annotated[float | None, typer.Option(help="Split longer shots (default 60).")]


@contextmanager
def exit_statuses() -> Iterator[None]:
    try:
        yield
    except (VlogmineError, OSError) as error:
        if not (known := error if isinstance(error, VlogmineError) else as_setup_error(error)):
            raise
        note(f"Error: {known}", "red")
        try:
            print(end="", flush=True)
        except OSError:  # Python would try again as it exits, and change the status
            with suppress(OSError):
                sys.stdout.close()
        raise typer.Exit(WRONG_CALL) from None
    except KeyboardInterrupt:
        note("Interrupted. Nothing that was finished is lost.")
        raise typer.Exit(INTERRUPTED) from None


def flags(
    workers: int | None = None,
    device: str | None = None,
    max_clip_seconds: float | None = None,
    min_interaction: float | None = None,
    watch: list[Path] | None = None,
    metrics_port: int | None = None,
    dense: bool = False,
    anticipate: bool = False,
) -> dict[str, Any]:
    """The settings that flags set."""
    return {
        "workers": workers,
        "crawler": {"watch": watch or None},
        "segmenter": {"max_clip_seconds": max_clip_seconds},
        "classifier": {
            "device": device,
            "min_interaction": min_interaction,
            "dense": dense or None,
            "anticipate": anticipate or None,
        },
        "metrics": {"port": metrics_port},
    }
