"""`slidebank models`, and what a model that cannot be had is told with."""

import json
import os
import subprocess
import sys

import pytest
from huggingface_hub import constants
from transformers import AutoTokenizer
from vlm.scripted import Response

from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.core.progress import Monitor
from napari_slidebank.models.hub import cached_folder, load_pretrained
from napari_slidebank.models.spot_head import USUAL_ENCODER
from napari_slidebank.models.vlm.loading import language_model
from napari_slidebank.models.vlm.presets import PRESETS


@pytest.fixture
def slidebank(tmp_path):
    """The command, on a computer with no model in its cache."""

    def run(*arguments, **variables):
        environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "cache"), **variables}
        command = [sys.executable, "-m", "napari_slidebank", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.slow
def test_after_a_download_a_build_asks_the_hub_nothing(slidebank, server, scrap, spot_head, tmp_path):
    listed = json.loads(slidebank("models", USUAL_ENCODER, "--json").stdout)["models"]
    assert {one["name"] for one in listed} == {USUAL_ENCODER, "text-image", "embedder", "nli", *PRESETS}
    assert [(one["model"], one["megabytes"]) for one in listed if one["cached"]] == [(USUAL_ENCODER, 88)]
    built = slidebank("build", scrap, "--bank", tmp_path / "a.slidebank", "--head", spot_head, HF_ENDPOINT=server.root)
    assert built.returncode == 0, built.stderr
    assert not server.calls


@pytest.mark.slow
@pytest.mark.parametrize(("status", "advice"), [(403, "accept its terms"), (404, "check the name")])
def test_a_gated_or_missing_model_gets_one_sentence(slidebank, server, status, advice):
    server.script = lambda call: Response({}, status)
    result = slidebank("models", "medgemma-4b", HF_ENDPOINT=server.root, HF_HUB_DISABLE_IMPLICIT_TOKEN="1")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "google/medgemma-4b-it" in line and advice in line


def test_half_a_download_is_not_cached(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / "models--a--b/snapshots/main"
    folder.mkdir(parents=True)
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"x": "one", "y": "two"}}')
    for name in ("config.json", "one"):
        (folder / name).touch()
    assert cached_folder("a/b") is None
    (folder / "two").touch()
    assert cached_folder("a/b") == folder


def test_a_tokenizer_without_its_files_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(SlideBankError, match="lacks its tokenizer's files"):
        load_pretrained(AutoTokenizer, str(tmp_path))


def test_a_models_own_code_runs_only_on_request(tmp_path):
    (tmp_path / "processor_config.json").write_text('{"auto_map": {"AutoProcessor": "own.Processor"}}')
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(SlideBankError, match="--trust-remote-code"):
        language_model(str(tmp_path), None, Monitor())
    assert not (tmp_path / "ran").exists()


def test_a_model_of_another_kind_is_refused(tmp_path):
    with pytest.raises(SlideBankError, match="cannot be loaded as this kind of model"):
        language_model(str(tmp_path), None, Monitor())
