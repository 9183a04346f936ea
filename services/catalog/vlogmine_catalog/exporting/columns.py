"""The type of each field of a record, so that no reader has to guess it from the first rows."""

from typing import Any

import pyarrow as pa

from vlogmine_catalog.exporting.census import MAPS, Census
from vlogmine_core.answers.tasks import TASKS

TEXT, NUMBER, WHOLE, TRUTH = pa.string(), pa.float64(), pa.int64(), pa.bool_()
# Every export has a column for these, whether or not they had a say.
USUAL_MODELS = ("encoder", "interaction", *MAPS, "view", "hand_states", "hands", "thumbnails")
SPAN = {"start_seconds": NUMBER, "end_seconds": NUMBER}
HAND = {"box": pa.list_(NUMBER), "score": NUMBER, "contact": TRUTH, "contact_score": NUMBER}


def schema_of(census: Census, with_file_name: bool = False) -> pa.Schema:
    """A map is a struct with every class, since Hugging Face `datasets` has no map type."""
    maps = {task: _struct(TASKS[task].classes, census.classes[task], NUMBER) for task in MAPS}
    future = {
        "states": _list_of({"frames": WHOLE, "state": TEXT, "confidence": NUMBER}),
        "hands": _list_of(
            {"frames": WHOLE, "box": pa.list_(NUMBER), "map": pa.list_(pa.list_(NUMBER))}
        ),
    }
    texts = ("clip_id", "video_id", "source", "title", "uploader", "licence", "split")
    return pa.schema(
        {
            "format_version": WHOLE,
            **dict.fromkeys((*texts, "duplicate_of"), TEXT),
            "width": WHOLE,
            "height": WHOLE,
            "fps": NUMBER,
            **SPAN,
            "camera": TEXT,
            "graphic": TEXT,
            "camera_motion": NUMBER,
            "sped_up": TRUTH,
            "kept": TRUTH,
            "drop_reason": TEXT,
            "drop_score": NUMBER,
            "interaction": NUMBER,
            "view": TEXT,
            **maps,
            "verb_spans": _list_of({**SPAN, "verbs": maps["verbs"]}),
            "hand_states": _list_of(
                {
                    "seconds": NUMBER,
                    "state": TEXT,
                    "confidence": NUMBER,
                    "hands": _list_of({**HAND, "track": WHOLE}),
                    "future": pa.struct(future),
                }
            ),
            **dict.fromkeys(("hand_visibility", "hand_size", "hands_cut"), NUMBER),
            "tracks": _list_of(
                {
                    "track": WHOLE,
                    "points": _list_of({"seconds": NUMBER, **HAND}),
                    "contacts": _list_of(SPAN),
                }
            ),
            "models": _struct(USUAL_MODELS, {name for name, _ in census.models}, TEXT),
            "by_people": pa.list_(TEXT),
            **({"file_name": TEXT} if with_file_name else {}),
        }
    )


def features_of(fields: pa.Schema | pa.StructType) -> list[dict[str, Any]]:
    """As the header of a Hugging Face data card spells them."""
    return [{"name": field.name, **_feature(field.type)} for field in fields]


def _feature(kind: pa.DataType) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": features_of(kind)}
    if pa.types.is_list(kind):
        item = _feature(kind.value_type)
        return {"list": item.get("struct") or item.get("dtype") or item}
    return {"dtype": "float64" if kind == NUMBER else str(kind)}


def _struct(usual: tuple[str, ...], seen: set[str], kind: pa.DataType) -> pa.DataType:
    return pa.struct(dict.fromkeys([*usual, *sorted(seen)], kind))


def _list_of(fields: dict[str, pa.DataType]) -> pa.DataType:
    return pa.list_(pa.struct(fields))
