from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Erasure(_message.Message):
    __slots__ = ("format_version", "video_ids", "places", "uploaders")
    class PlacesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_IDS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    UPLOADERS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    video_ids: _containers.RepeatedScalarFieldContainer[str]
    places: _containers.ScalarMap[str, str]
    uploaders: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, format_version: _Optional[int] = ..., video_ids: _Optional[_Iterable[str]] = ..., places: _Optional[_Mapping[str, str]] = ..., uploaders: _Optional[_Iterable[str]] = ...) -> None: ...

class Bar(_message.Message):
    __slots__ = ("format_version", "file_stamp")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    FILE_STAMP_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    file_stamp: str
    def __init__(self, format_version: _Optional[int] = ..., file_stamp: _Optional[str] = ...) -> None: ...
