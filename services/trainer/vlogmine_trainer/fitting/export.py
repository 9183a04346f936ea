"""Turns a fitted head into the ONNX file that the classifier runs, and a shipped file back."""

import logging
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper

from vlogmine_core import shipped
from vlogmine_core.features import POOLED_WIDTH, Floats, FrameFeatures, head_inputs
from vlogmine_core.learning_pb2 import CustomClass
from vlogmine_trainer.fitting.descent import predict
from vlogmine_trainer.fitting.prompts import Prompts, blank
from vlogmine_trainer.fitting.table import CHUNK, in_chunks
from vlogmine_trainer.heads import KINDS
from vlogmine_trainer.heads.head import Head

TOLERANCE = 1e-3


def export(head: Head, frames: Sequence[FrameFeatures]) -> bytes:
    """Raises a ValueError unless the file answers for these frames as PyTorch does."""
    inputs = head_inputs([frames[0]] * 2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            head.eval(),
            tuple(map(torch.from_numpy, inputs.values())),
            input_names=list(inputs),
            output_names=["probabilities"],
            dynamic_shapes=[{0: torch.export.Dim.DYNAMIC}] * len(inputs),
            opset_version=18,
            dynamo=True,
            optimize=False,  # so that each weight keeps its name; the runtime optimises anyway
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes source paths, which would give the same weights another version elsewhere.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    content: bytes = model.SerializeToString()
    gap = np.abs(run(content, frames[:CHUNK]) - predict(head, frames[:CHUNK])).max()
    if not gap <= TOLERANCE:
        raise ValueError(f"its ONNX output is {gap:.2g} away from PyTorch's")
    return content


def run(content: bytes, frames: Sequence[FrameFeatures]) -> Floats:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 3
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    return np.concatenate([session.run(None, head_inputs(part))[0] for part in in_chunks(frames)])


def starting_point(name: str, added: Sequence[CustomClass] = ()) -> Head:
    """The head as it ships, with the classes that users added to it."""
    head = KINDS[name](Prompts(blank))
    if head.state_dict():
        weights = onnx.load(shipped.head_file(head.starts_as or name)).graph.initializer
        named = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in weights}
        head.load_state_dict({key: named[key] for key in head.state_dict()})
    with torch.no_grad():
        for each in added:
            if each.head == name:
                head.add_class(torch.tensor(each.vectors).view(-1, POOLED_WIDTH))
    return head.eval()
