"""SigLIP 2's image encoder in transformers, from pictures in memory to vectors in memory."""

import torch
from transformers import SiglipVisionModel, logging

from vlogmine_classifier.encoder.known_answer import Pictures
from vlogmine_core.features import Floats
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


class Transformers:
    """With its defaults, which include PyTorch's fused attention."""

    def __init__(self, device: str, precision: str) -> None:
        logging.set_verbosity_error()  # or it lists each weight of the text encoder as unused
        logging.disable_progress_bar()
        torch.set_num_threads(1)  # its lowest CPU time
        self._device, self._dtype = device, DTYPES[precision]
        model: torch.nn.Module = SiglipVisionModel.from_pretrained(
            ENCODER_REPOSITORY, revision=ENCODER_REVISION, dtype=self._dtype
        )
        self._model = model.to(device)

    @torch.inference_mode()
    def of_pixels(self, pixel_values: torch.Tensor) -> Floats:
        """The copy back waits for the device, so a clock around this sees all of its work."""
        pooled = self._model(pixel_values.to(self._device, self._dtype)).pooler_output
        return torch.nn.functional.normalize(pooled.float()).cpu().numpy()

    def of_pictures(self, pictures: Pictures) -> Floats:
        """Scales the bytes on the device, which is faster than its image processor."""
        on_device = torch.from_numpy(pictures).to(self._device)
        return self.of_pixels((on_device.permute(0, 3, 1, 2) / 127.5 - 1).contiguous())
