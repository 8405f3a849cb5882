import os
import subprocess
import sys

import numpy as np
import pytest
from django.conf import settings

from matcher.ranking.embedding import (
    DEFAULT_MODEL,
    ModelUnavailable,
    fetch_model,
    load_embedder,
    model_identity,
)

TEXTS = [
    "Direct host side access to device memory is detected",
    "module tvm has no attribute placeholder",
    "module tvm has no attribute compute",
    "形状 mismatch ñ",
    "a very long dump " * 200,
    "",
]


@pytest.fixture(scope="module")
def onnx():
    fetch_model(DEFAULT_MODEL, settings.MODELS_DIR)
    return load_embedder(DEFAULT_MODEL, settings.MODELS_DIR)


@pytest.mark.xdist_group("torch")
def test_onnx_runtime_gives_the_vectors_of_sentence_transformers(onnx):
    # Its short name is not the default's, so it is served by sentence-transformers itself.
    fetch_model("all-MiniLM-L6-v2", settings.MODELS_DIR)
    reference = load_embedder("all-MiniLM-L6-v2", settings.MODELS_DIR)
    assert type(reference) is not type(onnx)
    np.testing.assert_allclose(onnx.embed(TEXTS), reference.embed(TEXTS), atol=1e-5)


def test_the_fetched_default_needs_neither_torch_nor_the_hubs_client(onnx):
    script = f"""
import pathlib, sys
from matcher.ranking.embedding import *
folder = pathlib.Path({str(settings.MODELS_DIR)!r})
fetch_model(DEFAULT_MODEL, folder)
print(load_embedder(DEFAULT_MODEL, folder).embed(["x"]).shape, {{"torch", "huggingface_hub"}} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "(1, 384) set()\n"


def test_a_failed_fetch_says_why_and_leaves_nothing(tmp_path):
    script = f"import pathlib; from matcher.ranking.embedding import *; fetch_model(DEFAULT_MODEL, pathlib.Path({str(tmp_path)!r}))"
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=offline
    )
    assert f"ModelUnavailable: Cannot fetch the model {DEFAULT_MODEL}" in done.stderr
    assert model_identity(DEFAULT_MODEL, tmp_path) is None
    assert list(tmp_path.iterdir()) == []


def test_a_missing_model_cannot_be_loaded(tmp_path):
    with pytest.raises(ModelUnavailable, match="Cannot load"):
        load_embedder(DEFAULT_MODEL, tmp_path)
