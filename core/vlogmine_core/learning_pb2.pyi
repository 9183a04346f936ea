from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Annotation(_message.Message):
    __slots__ = ("start_us", "end_us", "annotator", "task", "labels", "asked", "by_model", "boxes")
    START_US_FIELD_NUMBER: _ClassVar[int]
    END_US_FIELD_NUMBER: _ClassVar[int]
    ANNOTATOR_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    BY_MODEL_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    start_us: int
    end_us: int
    annotator: str
    task: str
    labels: _containers.RepeatedScalarFieldContainer[str]
    asked: _containers.RepeatedScalarFieldContainer[str]
    by_model: bool
    boxes: _containers.RepeatedCompositeFieldContainer[Box]
    def __init__(self, start_us: _Optional[int] = ..., end_us: _Optional[int] = ..., annotator: _Optional[str] = ..., task: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ..., asked: _Optional[_Iterable[str]] = ..., by_model: _Optional[bool] = ..., boxes: _Optional[_Iterable[_Union[Box, _Mapping]]] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("left", "top", "right", "bottom", "contact")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    left: float
    top: float
    right: float
    bottom: float
    contact: bool
    def __init__(self, left: _Optional[float] = ..., top: _Optional[float] = ..., right: _Optional[float] = ..., bottom: _Optional[float] = ..., contact: _Optional[bool] = ...) -> None: ...

class Annotations(_message.Message):
    __slots__ = ("format_version", "video_id", "uploader", "added_us", "origin", "annotations")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    UPLOADER_FIELD_NUMBER: _ClassVar[int]
    ADDED_US_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    video_id: str
    uploader: str
    added_us: int
    origin: str
    annotations: _containers.RepeatedCompositeFieldContainer[Annotation]
    def __init__(self, format_version: _Optional[int] = ..., video_id: _Optional[str] = ..., uploader: _Optional[str] = ..., added_us: _Optional[int] = ..., origin: _Optional[str] = ..., annotations: _Optional[_Iterable[_Union[Annotation, _Mapping]]] = ...) -> None: ...

class CustomClass(_message.Message):
    __slots__ = ("format_version", "head", "name", "prompts", "vectors")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROMPTS_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    head: str
    name: str
    prompts: _containers.RepeatedScalarFieldContainer[str]
    vectors: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, format_version: _Optional[int] = ..., head: _Optional[str] = ..., name: _Optional[str] = ..., prompts: _Optional[_Iterable[str]] = ..., vectors: _Optional[_Iterable[float]] = ...) -> None: ...

class TrainingData(_message.Message):
    __slots__ = ("digest", "items", "by_model", "uploaders", "pseudo_labels", "unlearnt")
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    BY_MODEL_FIELD_NUMBER: _ClassVar[int]
    UPLOADERS_FIELD_NUMBER: _ClassVar[int]
    PSEUDO_LABELS_FIELD_NUMBER: _ClassVar[int]
    UNLEARNT_FIELD_NUMBER: _ClassVar[int]
    digest: str
    items: int
    by_model: int
    uploaders: int
    pseudo_labels: int
    unlearnt: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, digest: _Optional[str] = ..., items: _Optional[int] = ..., by_model: _Optional[int] = ..., uploaders: _Optional[int] = ..., pseudo_labels: _Optional[int] = ..., unlearnt: _Optional[_Iterable[str]] = ...) -> None: ...

class ModelVersion(_message.Message):
    __slots__ = ("format_version", "model", "number", "sha256", "feature_space", "encoder_variant", "classes", "data", "metrics", "verdict", "published_us")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    FEATURE_SPACE_FIELD_NUMBER: _ClassVar[int]
    ENCODER_VARIANT_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_US_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    model: str
    number: int
    sha256: str
    feature_space: str
    encoder_variant: str
    classes: _containers.RepeatedScalarFieldContainer[str]
    data: TrainingData
    metrics: _containers.ScalarMap[str, float]
    verdict: str
    published_us: int
    def __init__(self, format_version: _Optional[int] = ..., model: _Optional[str] = ..., number: _Optional[int] = ..., sha256: _Optional[str] = ..., feature_space: _Optional[str] = ..., encoder_variant: _Optional[str] = ..., classes: _Optional[_Iterable[str]] = ..., data: _Optional[_Union[TrainingData, _Mapping]] = ..., metrics: _Optional[_Mapping[str, float]] = ..., verdict: _Optional[str] = ..., published_us: _Optional[int] = ...) -> None: ...

class Promotion(_message.Message):
    __slots__ = ("model", "number", "step")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    model: str
    number: int
    step: int
    def __init__(self, model: _Optional[str] = ..., number: _Optional[int] = ..., step: _Optional[int] = ...) -> None: ...

class Lineage(_message.Message):
    __slots__ = ("format_version", "promotions")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    PROMOTIONS_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    promotions: _containers.RepeatedCompositeFieldContainer[Promotion]
    def __init__(self, format_version: _Optional[int] = ..., promotions: _Optional[_Iterable[_Union[Promotion, _Mapping]]] = ...) -> None: ...

class ModelPublished(_message.Message):
    __slots__ = ("version",)
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: ModelVersion
    def __init__(self, version: _Optional[_Union[ModelVersion, _Mapping]] = ...) -> None: ...

class AnnotationsAdded(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...
