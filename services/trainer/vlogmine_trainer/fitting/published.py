"""The encoder as its makers published it, in PyTorch."""

import torch
from torch import Tensor
from transformers import SiglipVisionModel
from transformers.utils import logging

from vlogmine_core.features import encoder_input
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION
from vlogmine_core.stored_pb2 import Sample


def published_encoder() -> torch.nn.Module:
    logging.set_verbosity_error()  # it would list the text tower as unused
    logging.disable_progress_bar()
    model = SiglipVisionModel.from_pretrained(ENCODER_REPOSITORY, revision=ENCODER_REVISION)
    encoder: torch.nn.Module = getattr(model, "vision_model", model)  # nested in transformers 4
    return encoder.eval()


def pixel_values(sample: Sample) -> Tensor:
    return torch.from_numpy(encoder_input(sample)).permute(2, 0, 1)[None] / 127.5 - 1
