"""Looks at a server from outside."""

import re
from pathlib import Path

import grpc
import pytest
from prometheus_client import REGISTRY

from vlogmine_classifier.loading import shipped_heads

HEADS = {name: head.classes for name, head in shipped_heads().items()}
MANUAL = Path(__file__).parents[3] / "docs" / "grpc.md"


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"vlogmine_{name}", labels) or 0


def waiting_frames():
    return metric("inference_queue_depth", queue="encoder")


def refusal(call, *arguments, **options):
    """The status code's name and the details of a call that must fail."""
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    return caught.value.code().name, caught.value.details()


def example(containing, address):
    """The manual's code block that has this text, aimed at the test's server."""
    blocks = re.findall(r"```\w+\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    [block] = [block for block in blocks if containing in block]
    return block.replace("127.0.0.1:50051", address)
