from vlogmine_core import stored_pb2 as _stored_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LabelImageRequest(_message.Message):
    __slots__ = ("image", "anticipate")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    ANTICIPATE_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    anticipate: bool
    def __init__(self, image: _Optional[bytes] = ..., anticipate: _Optional[bool] = ...) -> None: ...

class LabelClipRequest(_message.Message):
    __slots__ = ("chunk", "dense", "anticipate")
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    DENSE_FIELD_NUMBER: _ClassVar[int]
    ANTICIPATE_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    dense: bool
    anticipate: bool
    def __init__(self, chunk: _Optional[bytes] = ..., dense: _Optional[bool] = ..., anticipate: _Optional[bool] = ...) -> None: ...

class ScoreThumbnailsRequest(_message.Message):
    __slots__ = ("images",)
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    images: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, images: _Optional[_Iterable[bytes]] = ...) -> None: ...

class ScoreThumbnailsResponse(_message.Message):
    __slots__ = ("score", "interaction", "models")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SCORE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    score: float
    interaction: _containers.RepeatedScalarFieldContainer[float]
    models: _containers.ScalarMap[str, str]
    def __init__(self, score: _Optional[float] = ..., interaction: _Optional[_Iterable[float]] = ..., models: _Optional[_Mapping[str, str]] = ...) -> None: ...

class EmbedImagesRequest(_message.Message):
    __slots__ = ("images",)
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    images: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, images: _Optional[_Iterable[bytes]] = ...) -> None: ...

class EmbedTextsRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class Embedding(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ("embeddings", "models")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    embeddings: _containers.RepeatedCompositeFieldContainer[Embedding]
    models: _containers.ScalarMap[str, str]
    def __init__(self, embeddings: _Optional[_Iterable[_Union[Embedding, _Mapping]]] = ..., models: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Head(_message.Message):
    __slots__ = ("name", "classes")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    name: str
    classes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., classes: _Optional[_Iterable[str]] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("models", "heads", "device", "encoder_variant")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    MODELS_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    ENCODER_VARIANT_FIELD_NUMBER: _ClassVar[int]
    models: _containers.ScalarMap[str, str]
    heads: _containers.RepeatedCompositeFieldContainer[Head]
    device: str
    encoder_variant: str
    def __init__(self, models: _Optional[_Mapping[str, str]] = ..., heads: _Optional[_Iterable[_Union[Head, _Mapping]]] = ..., device: _Optional[str] = ..., encoder_variant: _Optional[str] = ...) -> None: ...

class EncodeRequest(_message.Message):
    __slots__ = ("samples",)
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    samples: _containers.RepeatedCompositeFieldContainer[_stored_pb2.Sample]
    def __init__(self, samples: _Optional[_Iterable[_Union[_stored_pb2.Sample, _Mapping]]] = ...) -> None: ...

class EncodeResponse(_message.Message):
    __slots__ = ("frames", "models")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[_stored_pb2.EncodedFrame]
    models: _containers.ScalarMap[str, str]
    def __init__(self, frames: _Optional[_Iterable[_Union[_stored_pb2.EncodedFrame, _Mapping]]] = ..., models: _Optional[_Mapping[str, str]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("head", "frames")
    HEAD_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    head: str
    frames: _containers.RepeatedCompositeFieldContainer[_stored_pb2.EncodedFrame]
    def __init__(self, head: _Optional[str] = ..., frames: _Optional[_Iterable[_Union[_stored_pb2.EncodedFrame, _Mapping]]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("probabilities", "models")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    models: _containers.ScalarMap[str, str]
    def __init__(self, probabilities: _Optional[_Iterable[float]] = ..., models: _Optional[_Mapping[str, str]] = ...) -> None: ...
