"""A plain gRPC server around SigLIP 2 in transformers, fp32, that answers `EmbedImages`.

It has a single-threaded worker for each core. Threads that share a frame, or more workers than
cores, would give it a lower throughput and a longer tail.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import grpc
from PIL import Image
from transformers import SiglipImageProcessor

from benchmarks.peers.siglip_vectors import Transformers
from vlogmine_core.cores import cores
from vlogmine_core.inference_pb2 import Embedding, EmbedImagesRequest, EmbedResponse
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION


def main(address: str, device: str) -> None:
    model = Transformers(device, "fp32")
    processor = SiglipImageProcessor.from_pretrained(ENCODER_REPOSITORY, revision=ENCODER_REVISION)

    def embed(request: EmbedImagesRequest, _: grpc.ServicerContext) -> EmbedResponse:
        images = [Image.open(BytesIO(content)).convert("RGB") for content in request.images]
        vectors = model.of_pixels(processor(images=images, return_tensors="pt").pixel_values)
        return EmbedResponse(embeddings=[Embedding(values=row) for row in vectors.tolist()])

    method = grpc.unary_unary_rpc_method_handler(
        embed, EmbedImagesRequest.FromString, EmbedResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("vlogmine.v1.Inference", {"EmbedImages": method})
    server = grpc.server(ThreadPoolExecutor(cores()), [service])
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
