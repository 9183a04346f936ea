from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Video(_message.Message):
    __slots__ = ("id", "url", "uploader", "licence", "title", "label_all", "object_key", "found_by", "query", "fetch", "named_hosts", "dense", "anticipate")
    ID_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    UPLOADER_FIELD_NUMBER: _ClassVar[int]
    LICENCE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    LABEL_ALL_FIELD_NUMBER: _ClassVar[int]
    OBJECT_KEY_FIELD_NUMBER: _ClassVar[int]
    FOUND_BY_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FETCH_FIELD_NUMBER: _ClassVar[int]
    NAMED_HOSTS_FIELD_NUMBER: _ClassVar[int]
    DENSE_FIELD_NUMBER: _ClassVar[int]
    ANTICIPATE_FIELD_NUMBER: _ClassVar[int]
    id: str
    url: str
    uploader: str
    licence: str
    title: str
    label_all: bool
    object_key: str
    found_by: str
    query: str
    fetch: str
    named_hosts: _containers.RepeatedScalarFieldContainer[str]
    dense: bool
    anticipate: bool
    def __init__(self, id: _Optional[str] = ..., url: _Optional[str] = ..., uploader: _Optional[str] = ..., licence: _Optional[str] = ..., title: _Optional[str] = ..., label_all: _Optional[bool] = ..., object_key: _Optional[str] = ..., found_by: _Optional[str] = ..., query: _Optional[str] = ..., fetch: _Optional[str] = ..., named_hosts: _Optional[_Iterable[str]] = ..., dense: _Optional[bool] = ..., anticipate: _Optional[bool] = ...) -> None: ...

class Media(_message.Message):
    __slots__ = ("width", "height", "fps", "codec", "plays_in_browser")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FPS_FIELD_NUMBER: _ClassVar[int]
    CODEC_FIELD_NUMBER: _ClassVar[int]
    PLAYS_IN_BROWSER_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    fps: float
    codec: str
    plays_in_browser: bool
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., fps: _Optional[float] = ..., codec: _Optional[str] = ..., plays_in_browser: _Optional[bool] = ...) -> None: ...

class Transition(_message.Message):
    __slots__ = ("kind", "start_us", "end_us")
    KIND_FIELD_NUMBER: _ClassVar[int]
    START_US_FIELD_NUMBER: _ClassVar[int]
    END_US_FIELD_NUMBER: _ClassVar[int]
    kind: str
    start_us: int
    end_us: int
    def __init__(self, kind: _Optional[str] = ..., start_us: _Optional[int] = ..., end_us: _Optional[int] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ("start_us", "end_us", "camera", "graphic", "camera_motion", "sped_up")
    START_US_FIELD_NUMBER: _ClassVar[int]
    END_US_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    GRAPHIC_FIELD_NUMBER: _ClassVar[int]
    CAMERA_MOTION_FIELD_NUMBER: _ClassVar[int]
    SPED_UP_FIELD_NUMBER: _ClassVar[int]
    start_us: int
    end_us: int
    camera: str
    graphic: str
    camera_motion: float
    sped_up: bool
    def __init__(self, start_us: _Optional[int] = ..., end_us: _Optional[int] = ..., camera: _Optional[str] = ..., graphic: _Optional[str] = ..., camera_motion: _Optional[float] = ..., sped_up: _Optional[bool] = ...) -> None: ...

class Segmentation(_message.Message):
    __slots__ = ("duration_us", "transitions", "segments")
    DURATION_US_FIELD_NUMBER: _ClassVar[int]
    TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    duration_us: int
    transitions: _containers.RepeatedCompositeFieldContainer[Transition]
    segments: _containers.RepeatedCompositeFieldContainer[Segment]
    def __init__(self, duration_us: _Optional[int] = ..., transitions: _Optional[_Iterable[_Union[Transition, _Mapping]]] = ..., segments: _Optional[_Iterable[_Union[Segment, _Mapping]]] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ("id", "segment", "kept", "drop_reason", "drop_score", "interaction", "labelled")
    ID_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    DROP_REASON_FIELD_NUMBER: _ClassVar[int]
    DROP_SCORE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    LABELLED_FIELD_NUMBER: _ClassVar[int]
    id: str
    segment: Segment
    kept: bool
    drop_reason: str
    drop_score: float
    interaction: float
    labelled: bool
    def __init__(self, id: _Optional[str] = ..., segment: _Optional[_Union[Segment, _Mapping]] = ..., kept: _Optional[bool] = ..., drop_reason: _Optional[str] = ..., drop_score: _Optional[float] = ..., interaction: _Optional[float] = ..., labelled: _Optional[bool] = ...) -> None: ...

class Footage(_message.Message):
    __slots__ = ("media", "segmentation", "clips")
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    SEGMENTATION_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    media: Media
    segmentation: Segmentation
    clips: _containers.RepeatedCompositeFieldContainer[Clip]
    def __init__(self, media: _Optional[_Union[Media, _Mapping]] = ..., segmentation: _Optional[_Union[Segmentation, _Mapping]] = ..., clips: _Optional[_Iterable[_Union[Clip, _Mapping]]] = ...) -> None: ...

class VideoCandidate(_message.Message):
    __slots__ = ("video", "thumbnails")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    THUMBNAILS_FIELD_NUMBER: _ClassVar[int]
    video: Video
    thumbnails: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., thumbnails: _Optional[_Iterable[bytes]] = ...) -> None: ...

class VideoScored(_message.Message):
    __slots__ = ("video", "candidate", "score")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    video: Video
    candidate: bool
    score: float
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., candidate: _Optional[bool] = ..., score: _Optional[float] = ...) -> None: ...

class VideoFetched(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: Video
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ...) -> None: ...

class ClipsSegmented(_message.Message):
    __slots__ = ("video", "footage")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    video: Video
    footage: Footage
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., footage: _Optional[_Union[Footage, _Mapping]] = ...) -> None: ...

class ClipsFiltered(_message.Message):
    __slots__ = ("video", "footage")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    video: Video
    footage: Footage
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., footage: _Optional[_Union[Footage, _Mapping]] = ...) -> None: ...

class ClipsLabelled(_message.Message):
    __slots__ = ("video", "footage")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    video: Video
    footage: Footage
    def __init__(self, video: _Optional[_Union[Video, _Mapping]] = ..., footage: _Optional[_Union[Footage, _Mapping]] = ...) -> None: ...

class Yield(_message.Message):
    __slots__ = ("dimension", "name", "videos", "videos_with_kept_clips", "clips", "kept_clips", "kept_us")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_WITH_KEPT_CLIPS_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    KEPT_CLIPS_FIELD_NUMBER: _ClassVar[int]
    KEPT_US_FIELD_NUMBER: _ClassVar[int]
    dimension: str
    name: str
    videos: int
    videos_with_kept_clips: int
    clips: int
    kept_clips: int
    kept_us: int
    def __init__(self, dimension: _Optional[str] = ..., name: _Optional[str] = ..., videos: _Optional[int] = ..., videos_with_kept_clips: _Optional[int] = ..., clips: _Optional[int] = ..., kept_clips: _Optional[int] = ..., kept_us: _Optional[int] = ...) -> None: ...

class VideoYield(_message.Message):
    __slots__ = ("video_id", "part")
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    video_id: str
    part: Yield
    def __init__(self, video_id: _Optional[str] = ..., part: _Optional[_Union[Yield, _Mapping]] = ...) -> None: ...

class DeadLetter(_message.Message):
    __slots__ = ("topic", "place", "cause", "key", "payload")
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    topic: str
    place: str
    cause: str
    key: bytes
    payload: bytes
    def __init__(self, topic: _Optional[str] = ..., place: _Optional[str] = ..., cause: _Optional[str] = ..., key: _Optional[bytes] = ..., payload: _Optional[bytes] = ...) -> None: ...
