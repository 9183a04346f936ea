"""Search for the command line and the Python API, and the text model behind it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from vlogmine.workspace.locating import settings_of
from vlogmine.workspace.opening import opened
from vlogmine_catalog.selection import Selection
from vlogmine_core.cores import cores
from vlogmine_core.errors import InputError
from vlogmine_core.features import Floats
from vlogmine_core.records import DIGITS, Record
from vlogmine_core.settings import Settings
from vlogmine_core.storage.workspace import Workspace

if TYPE_CHECKING:
    from vlogmine_classifier.text_encoder import TextEncoder

WORTH_A_NOTE = 2000  # clips without a vector
MOST_THREADS = 4  # one short text keeps no more busy


def find_clips(
    workspace: Workspace,
    flags: dict[str, Any],
    text: str | None,
    like: str | None,
    selection: Selection,
    limit: int,
    note: Callable[[str], None],
) -> list[Record]:
    """Each record with its `score`, best first."""

    def report(missing: int) -> None:
        if missing >= WORTH_A_NOTE:
            note(f"Making {missing} clips searchable; this is done once.")

    if (text is None) == (like is None):
        raise InputError("give either a text or a clip to search by")
    workspace.require()
    with opened(workspace, settings_of(workspace, flags)) as place:
        place.index.sync(place.store)
        search = place.search()
        search.sync(report)
        if like is None:
            scores = dict(search.by_text(text or "", selection, limit))
        else:
            scores = dict(search.like(like, selection, limit))
        records = place.catalog.clips(scores)
    return [record | {"score": round(scores[record["clip_id"]], DIGITS)} for record in records]


def embed_texts(settings: Settings, texts: Sequence[str]) -> Floats:
    grpc = settings.grpc
    if not grpc.remote:
        return _text_encoder().embed(texts)
    from vlogmine_core.client import Client

    token = grpc.token.get_secret_value()
    with Client(grpc.remote, token=token, tls=grpc.remote_tls, ca=grpc.remote_ca) as client:
        return client.embed_texts(texts).vectors


@cache
def _text_encoder() -> "TextEncoder":
    """Kept between calls, so that a loop loads it once."""
    from vlogmine_classifier.text_encoder import TextEncoder

    return TextEncoder(min(cores(), MOST_THREADS))
