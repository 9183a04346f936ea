from vlogmine_core import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Manifest(_message.Message):
    __slots__ = ("format_version", "video", "footage", "recipe", "duplicate_of", "first_uploader", "relabelled_by", "min_interaction")
    class RelabelledByEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    RECIPE_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_OF_FIELD_NUMBER: _ClassVar[int]
    FIRST_UPLOADER_FIELD_NUMBER: _ClassVar[int]
    RELABELLED_BY_FIELD_NUMBER: _ClassVar[int]
    MIN_INTERACTION_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    video: _events_pb2.Video
    footage: _events_pb2.Footage
    recipe: str
    duplicate_of: str
    first_uploader: str
    relabelled_by: _containers.ScalarMap[str, str]
    min_interaction: float
    def __init__(self, format_version: _Optional[int] = ..., video: _Optional[_Union[_events_pb2.Video, _Mapping]] = ..., footage: _Optional[_Union[_events_pb2.Footage, _Mapping]] = ..., recipe: _Optional[str] = ..., duplicate_of: _Optional[str] = ..., first_uploader: _Optional[str] = ..., relabelled_by: _Optional[_Mapping[str, str]] = ..., min_interaction: _Optional[float] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("format_version", "video", "size_bytes", "modified_ns", "failure", "pending", "letter")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MODIFIED_NS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    LETTER_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    video: _events_pb2.Video
    size_bytes: int
    modified_ns: int
    failure: str
    pending: bool
    letter: _events_pb2.DeadLetter
    def __init__(self, format_version: _Optional[int] = ..., video: _Optional[_Union[_events_pb2.Video, _Mapping]] = ..., size_bytes: _Optional[int] = ..., modified_ns: _Optional[int] = ..., failure: _Optional[str] = ..., pending: _Optional[bool] = ..., letter: _Optional[_Union[_events_pb2.DeadLetter, _Mapping]] = ...) -> None: ...

class Sample(_message.Message):
    __slots__ = ("time_us", "jpeg", "motion", "bars")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    jpeg: bytes
    motion: bytes
    bars: Bars
    def __init__(self, time_us: _Optional[int] = ..., jpeg: _Optional[bytes] = ..., motion: _Optional[bytes] = ..., bars: _Optional[_Union[Bars, _Mapping]] = ...) -> None: ...

class Bars(_message.Message):
    __slots__ = ("across", "down")
    ACROSS_FIELD_NUMBER: _ClassVar[int]
    DOWN_FIELD_NUMBER: _ClassVar[int]
    across: float
    down: float
    def __init__(self, across: _Optional[float] = ..., down: _Optional[float] = ...) -> None: ...

class Samples(_message.Message):
    __slots__ = ("format_version", "samples")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    samples: _containers.RepeatedCompositeFieldContainer[Sample]
    def __init__(self, format_version: _Optional[int] = ..., samples: _Optional[_Iterable[_Union[Sample, _Mapping]]] = ...) -> None: ...

class EncodedFrame(_message.Message):
    __slots__ = ("time_us", "pooled", "patches", "motion", "bars")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    POOLED_FIELD_NUMBER: _ClassVar[int]
    PATCHES_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    pooled: bytes
    patches: bytes
    motion: bytes
    bars: Bars
    def __init__(self, time_us: _Optional[int] = ..., pooled: _Optional[bytes] = ..., patches: _Optional[bytes] = ..., motion: _Optional[bytes] = ..., bars: _Optional[_Union[Bars, _Mapping]] = ...) -> None: ...

class Features(_message.Message):
    __slots__ = ("format_version", "encoder_variant", "frames", "sample_times_us", "key_times_us")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    ENCODER_VARIANT_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_TIMES_US_FIELD_NUMBER: _ClassVar[int]
    KEY_TIMES_US_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    encoder_variant: str
    frames: _containers.RepeatedCompositeFieldContainer[EncodedFrame]
    sample_times_us: _containers.RepeatedScalarFieldContainer[int]
    key_times_us: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, format_version: _Optional[int] = ..., encoder_variant: _Optional[str] = ..., frames: _Optional[_Iterable[_Union[EncodedFrame, _Mapping]]] = ..., sample_times_us: _Optional[_Iterable[int]] = ..., key_times_us: _Optional[_Iterable[int]] = ...) -> None: ...

class Hand(_message.Message):
    __slots__ = ("left", "top", "right", "bottom", "score", "contact", "track")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    left: float
    top: float
    right: float
    bottom: float
    score: float
    contact: float
    track: int
    def __init__(self, left: _Optional[float] = ..., top: _Optional[float] = ..., right: _Optional[float] = ..., bottom: _Optional[float] = ..., score: _Optional[float] = ..., contact: _Optional[float] = ..., track: _Optional[int] = ...) -> None: ...

class FutureState(_message.Message):
    __slots__ = ("frames", "state", "confidence")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    frames: int
    state: str
    confidence: float
    def __init__(self, frames: _Optional[int] = ..., state: _Optional[str] = ..., confidence: _Optional[float] = ...) -> None: ...

class FutureHands(_message.Message):
    __slots__ = ("frames", "cells")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    frames: int
    cells: bytes
    def __init__(self, frames: _Optional[int] = ..., cells: _Optional[bytes] = ...) -> None: ...

class Future(_message.Message):
    __slots__ = ("states", "hands", "bars")
    STATES_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    states: _containers.RepeatedCompositeFieldContainer[FutureState]
    hands: _containers.RepeatedCompositeFieldContainer[FutureHands]
    bars: Bars
    def __init__(self, states: _Optional[_Iterable[_Union[FutureState, _Mapping]]] = ..., hands: _Optional[_Iterable[_Union[FutureHands, _Mapping]]] = ..., bars: _Optional[_Union[Bars, _Mapping]] = ...) -> None: ...

class HandState(_message.Message):
    __slots__ = ("time_us", "state", "confidence", "hands", "future")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    FUTURE_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    state: str
    confidence: float
    hands: _containers.RepeatedCompositeFieldContainer[Hand]
    future: Future
    def __init__(self, time_us: _Optional[int] = ..., state: _Optional[str] = ..., confidence: _Optional[float] = ..., hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ..., future: _Optional[_Union[Future, _Mapping]] = ...) -> None: ...

class HandFigures(_message.Message):
    __slots__ = ("visible_share", "size", "cut_share")
    VISIBLE_SHARE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    CUT_SHARE_FIELD_NUMBER: _ClassVar[int]
    visible_share: float
    size: float
    cut_share: float
    def __init__(self, visible_share: _Optional[float] = ..., size: _Optional[float] = ..., cut_share: _Optional[float] = ...) -> None: ...

class TrackPoint(_message.Message):
    __slots__ = ("time_us", "hand")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    hand: Hand
    def __init__(self, time_us: _Optional[int] = ..., hand: _Optional[_Union[Hand, _Mapping]] = ...) -> None: ...

class Contact(_message.Message):
    __slots__ = ("start_us", "end_us")
    START_US_FIELD_NUMBER: _ClassVar[int]
    END_US_FIELD_NUMBER: _ClassVar[int]
    start_us: int
    end_us: int
    def __init__(self, start_us: _Optional[int] = ..., end_us: _Optional[int] = ...) -> None: ...

class Track(_message.Message):
    __slots__ = ("number", "points", "contacts")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    number: int
    points: _containers.RepeatedCompositeFieldContainer[TrackPoint]
    contacts: _containers.RepeatedCompositeFieldContainer[Contact]
    def __init__(self, number: _Optional[int] = ..., points: _Optional[_Iterable[_Union[TrackPoint, _Mapping]]] = ..., contacts: _Optional[_Iterable[_Union[Contact, _Mapping]]] = ...) -> None: ...

class VerbSpan(_message.Message):
    __slots__ = ("start_us", "end_us", "verbs")
    class VerbsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    START_US_FIELD_NUMBER: _ClassVar[int]
    END_US_FIELD_NUMBER: _ClassVar[int]
    VERBS_FIELD_NUMBER: _ClassVar[int]
    start_us: int
    end_us: int
    verbs: _containers.ScalarMap[str, float]
    def __init__(self, start_us: _Optional[int] = ..., end_us: _Optional[int] = ..., verbs: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Labels(_message.Message):
    __slots__ = ("format_version", "interaction", "objects", "verbs", "scene", "view", "hand_states", "models", "verb_spans", "distance", "present_objects", "body_parts", "by_people", "hand_figures", "tracks", "dense")
    class ObjectsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class VerbsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class SceneEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class DistanceEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class PresentObjectsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class BodyPartsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    VERBS_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    HAND_STATES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    VERB_SPANS_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    PRESENT_OBJECTS_FIELD_NUMBER: _ClassVar[int]
    BODY_PARTS_FIELD_NUMBER: _ClassVar[int]
    BY_PEOPLE_FIELD_NUMBER: _ClassVar[int]
    HAND_FIGURES_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    DENSE_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    interaction: float
    objects: _containers.ScalarMap[str, float]
    verbs: _containers.ScalarMap[str, float]
    scene: _containers.ScalarMap[str, float]
    view: str
    hand_states: _containers.RepeatedCompositeFieldContainer[HandState]
    models: _containers.ScalarMap[str, str]
    verb_spans: _containers.RepeatedCompositeFieldContainer[VerbSpan]
    distance: _containers.ScalarMap[str, float]
    present_objects: _containers.ScalarMap[str, float]
    body_parts: _containers.ScalarMap[str, float]
    by_people: _containers.RepeatedScalarFieldContainer[str]
    hand_figures: HandFigures
    tracks: _containers.RepeatedCompositeFieldContainer[Track]
    dense: bool
    def __init__(self, format_version: _Optional[int] = ..., interaction: _Optional[float] = ..., objects: _Optional[_Mapping[str, float]] = ..., verbs: _Optional[_Mapping[str, float]] = ..., scene: _Optional[_Mapping[str, float]] = ..., view: _Optional[str] = ..., hand_states: _Optional[_Iterable[_Union[HandState, _Mapping]]] = ..., models: _Optional[_Mapping[str, str]] = ..., verb_spans: _Optional[_Iterable[_Union[VerbSpan, _Mapping]]] = ..., distance: _Optional[_Mapping[str, float]] = ..., present_objects: _Optional[_Mapping[str, float]] = ..., body_parts: _Optional[_Mapping[str, float]] = ..., by_people: _Optional[_Iterable[str]] = ..., hand_figures: _Optional[_Union[HandFigures, _Mapping]] = ..., tracks: _Optional[_Iterable[_Union[Track, _Mapping]]] = ..., dense: _Optional[bool] = ...) -> None: ...
