from vlogmine_core import learning_pb2 as _learning_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Review(_message.Message):
    __slots__ = ("format_version", "video_id", "uploader", "added_us", "id", "annotation", "purpose", "sampled_clip", "other_objects")
    class Purpose(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ANSWER: _ClassVar[Review.Purpose]
        KNOWN: _ClassVar[Review.Purpose]
        TEST: _ClassVar[Review.Purpose]
        FLAG: _ClassVar[Review.Purpose]
    ANSWER: Review.Purpose
    KNOWN: Review.Purpose
    TEST: Review.Purpose
    FLAG: Review.Purpose
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    UPLOADER_FIELD_NUMBER: _ClassVar[int]
    ADDED_US_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    SAMPLED_CLIP_FIELD_NUMBER: _ClassVar[int]
    OTHER_OBJECTS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    video_id: str
    uploader: str
    added_us: int
    id: str
    annotation: _learning_pb2.Annotation
    purpose: Review.Purpose
    sampled_clip: str
    other_objects: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, format_version: _Optional[int] = ..., video_id: _Optional[str] = ..., uploader: _Optional[str] = ..., added_us: _Optional[int] = ..., id: _Optional[str] = ..., annotation: _Optional[_Union[_learning_pb2.Annotation, _Mapping]] = ..., purpose: _Optional[_Union[Review.Purpose, str]] = ..., sampled_clip: _Optional[str] = ..., other_objects: _Optional[_Iterable[str]] = ...) -> None: ...

class Undo(_message.Message):
    __slots__ = ("format_version", "added_us")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    ADDED_US_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    added_us: int
    def __init__(self, format_version: _Optional[int] = ..., added_us: _Optional[int] = ...) -> None: ...
