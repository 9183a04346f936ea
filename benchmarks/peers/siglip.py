"""SigLIP 2's image encoder in transformers, fp32, over a folder of frames.

It prints the CPU seconds that the frames took, which tells them from its start-up.
"""

import sys
import time
from pathlib import Path

import torch
from PIL import Image
from transformers import SiglipImageProcessor, SiglipVisionModel, logging

BATCH = 8


def main(weights: Path, folder: Path) -> None:
    logging.set_verbosity_error()  # or it lists each weight of the text encoder as unused
    torch.set_num_threads(1)  # its lowest CPU time
    processor = SiglipImageProcessor.from_pretrained(weights)
    model = SiglipVisionModel.from_pretrained(weights, dtype=torch.float32)
    paths = sorted(folder.iterdir())
    started = time.process_time()
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            model(**processor(images=images, return_tensors="pt"))
    print(time.process_time() - started)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
