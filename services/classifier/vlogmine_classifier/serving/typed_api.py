"""The calls of protos/vlogmine_core/inference.proto."""

from collections.abc import Iterator

import numpy as np
from grpc import ServicerContext

from vlogmine_classifier import thumbnails
from vlogmine_classifier.labelling import label_samples
from vlogmine_classifier.serving.engine import Caller, Engine, check_count
from vlogmine_classifier.serving.images import check_header
from vlogmine_core import inference_pb2 as api
from vlogmine_core.errors import InputError
from vlogmine_core.features import Floats, FrameFeatures
from vlogmine_core.inference_pb2_grpc import InferenceServicer
from vlogmine_core.stored_pb2 import EncodedFrame, Labels
from vlogmine_core.video.motion import motion_of
from vlogmine_core.video.sampling import Sampled
from vlogmine_core.wire import TEXT_ENCODER


class TypedApi(InferenceServicer):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def LabelImage(self, request: api.LabelImageRequest, context: ServicerContext) -> Labels:
        with self._engine.admit(context) as caller:
            sampled = Sampled(caller.sample_images([request.image]))
            return label_samples(sampled, caller, request.anticipate)

    def LabelClip(
        self, request_iterator: Iterator[api.LabelClipRequest], context: ServicerContext
    ) -> Labels:
        with self._engine.admit(context) as caller:
            sampled, anticipate = caller.sample_clip(request_iterator)
            return label_samples(sampled, caller, anticipate)

    def ScoreThumbnails(
        self, request: api.ScoreThumbnailsRequest, context: ServicerContext
    ) -> api.ScoreThumbnailsResponse:
        with self._engine.admit(context) as caller:
            scores = thumbnails.score_thumbnails(caller.sample_images(request.images), caller)
        return api.ScoreThumbnailsResponse(
            score=scores.video,
            interaction=scores.each.tolist(),
            models=caller.versions_of(thumbnails.MODELS),
        )

    def EmbedImages(
        self, request: api.EmbedImagesRequest, context: ServicerContext
    ) -> api.EmbedResponse:
        with self._engine.admit(context) as caller:
            return _embeddings(caller, caller.embed_images(request.images), "encoder")

    def EmbedTexts(
        self, request: api.EmbedTextsRequest, context: ServicerContext
    ) -> api.EmbedResponse:
        with self._engine.admit(context) as caller:
            return _embeddings(caller, caller.embed_texts(request.texts), TEXT_ENCODER)

    def ListModels(
        self, request: api.ListModelsRequest, context: ServicerContext
    ) -> api.ListModelsResponse:
        caller = self._engine.caller()
        return api.ListModelsResponse(
            models=caller.versions_of(),
            heads=[api.Head(name=name, classes=names) for name, names in caller.classes.items()],
            device=caller.device,
            encoder_variant=caller.encoder_variant,
        )

    def Encode(self, request: api.EncodeRequest, context: ServicerContext) -> api.EncodeResponse:
        with self._engine.admit(context) as caller:
            check_count(request.samples, "samples")
            for sample in request.samples:
                check_header(sample.jpeg, self._engine.settings.limits)
                if len(sample.motion) not in (0, motion_of(b"").nbytes):
                    raise InputError("not the motion of a sample")
            encoded = zip(caller.encode(request.samples), request.samples, strict=True)
        frames = [frame.pack(sample.time_us) for frame, sample in encoded]
        return api.EncodeResponse(frames=frames, models=caller.versions_of(["encoder"]))

    def Predict(self, request: api.PredictRequest, context: ServicerContext) -> api.PredictResponse:
        with self._engine.admit(context) as caller:
            if request.head not in caller.classes:
                raise InputError(f"the heads are {', '.join(caller.classes)}, not {request.head!r}")
            check_count(request.frames, "frames")
            rows = caller.predict(request.head, [_received(frame) for frame in request.frames])
        return api.PredictResponse(
            probabilities=rows.ravel().tolist(),
            models=caller.versions_of(["encoder", request.head]),
        )


def _embeddings(caller: Caller, vectors: Floats, model: str) -> api.EmbedResponse:
    return api.EmbedResponse(
        embeddings=[api.Embedding(values=values) for values in vectors.tolist()],
        models=caller.versions_of([model]),
    )


def _received(packed: EncodedFrame) -> FrameFeatures:
    frame = FrameFeatures.unpack(packed)
    if not (np.isfinite(frame.pooled).all() and np.isfinite(frame.motion).all()):
        raise InputError("not the features of a frame: some are not finite")
    return frame
