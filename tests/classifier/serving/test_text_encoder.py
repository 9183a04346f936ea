import numpy as np
import pytest

from vlogmine_classifier import text_encoder
from vlogmine_core.client import Client
from vlogmine_core.errors import OutageError, SetupError
from vlogmine_core.models import ENCODER_REPOSITORY, ENCODER_REVISION

TEXTS = ["A hand pouring Coffee.", "Wäsche falten 🧺", "one more word " * 40]


def test_parity_with_transformers(client):
    import torch
    from transformers import Siglip2Tokenizer, SiglipTextModel

    tokenizer = Siglip2Tokenizer.from_pretrained(ENCODER_REPOSITORY, revision=ENCODER_REVISION)
    model = SiglipTextModel.from_pretrained(ENCODER_REPOSITORY, revision=ENCODER_REVISION)
    ids = tokenizer(TEXTS, padding="max_length", max_length=64, truncation=True).input_ids
    with torch.inference_mode():
        expected = torch.nn.functional.normalize(model(torch.tensor(ids)).pooler_output)
    vectors = client.embed_texts(TEXTS).vectors
    np.testing.assert_allclose(vectors, expected.numpy(), atol=1e-4)
    assert np.array_equal(client.embed_texts(TEXTS[1:2]).vectors, vectors[1:2])


def test_it_loads_only_when_needed_and_its_failure_is_named(start, samples, monkeypatch):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(text_encoder, "hf_hub_download", offline)
    with Client(start().address) as client:
        with pytest.raises(SetupError, match="cannot load the text encoder: no network") as caught:
            client.embed_texts(["a cup"])
        assert not isinstance(caught.value, OutageError)
        assert client.embed_images([samples[0].jpeg])
