"""The real SmolVLM-256M, in this process and behind a real server. At chance on tissue, it tests only plumbing."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from vlm.servers import running

from napari_slidebank import build_bank, open_bank
from napari_slidebank.answer import consulted_fields
from napari_slidebank.bank.arrays import unpack_image
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models import hub
from napari_slidebank.models.vlm import local
from napari_slidebank.models.vlm.chat import Request
from napari_slidebank.models.vlm.loading import language_model
from napari_slidebank.models.vlm.presets import PRESETS

MODEL = PRESETS["smolvlm-256m"].model
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    """A copy of the model that takes one small view of each image. `transformers serve` would make 17 large ones."""
    if not hub.cached_folder(MODEL):
        hub.download_model(MODEL, Monitor())
    folder = tmp_path_factory.mktemp("smolvlm")
    changes = {
        "preprocessor_config.json": {"do_image_splitting": False, "max_image_size": {"longest_edge": 256}},
        "processor_config.json": {"image_seq_len": 16},
    }
    for file in hub.cached_folder(MODEL).iterdir():
        if file.name in changes:
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | changes[file.name]))
        else:
            (folder / file.name).symlink_to(file)
    return str(folder)


@pytest.fixture(autouse=True)
def short_descriptions(monkeypatch):
    monkeypatch.setattr("napari_slidebank.builder.vlm_descriptions.DESCRIPTION_TOKENS", 16)


def test_build_ask_and_reuse(name, scrap, tmp_path, monkeypatch):
    encoded, encode = [], local.encode_images
    monkeypatch.setattr(local, "encode_images", lambda *arguments: encoded.append(1) or encode(*arguments))
    bank = build_bank(scrap, tmp_path / "a.slidebank", vlm=name, max_anchors=1)
    view = Bank(bank.path).view
    assert view.provenance.unparsed_replies == 0
    assert len(view.patches) >= 2 and all(len(patch.description.split()) > 3 for patch in view.patches.values())
    assert "not a pathology model" in view.findings["tumor"].caveat

    encoded.clear()
    answer = bank.ask("Is there a granuloma?", ["Yes", "No"], force=True)
    assert answer["examiner"] == name and answer["option"] in ("Yes", "No")
    assert {item["level"] for item in answer["evidence"]} == {"global", "anchor", "patch"}
    assert all(0 < item["probabilities"]["Yes"] < 1 for item in answer["evidence"])
    assert len(encoded) == 2  # the thumbnail and the anchor: the patches were encoded in the build
    assert not bank.ask("What kind of granuloma is this?", force=True)["declined"]

    model = language_model(name, None, Monitor())
    image = unpack_image(view.store.image(next(iter(view.patches))))
    request = Request("What is this?\nA. A car\nB. Tissue under a microscope\nAnswer with the letter only.", [image])
    [reused] = model.choose_each([request], "AB")
    assert len(encoded) == 2
    monkeypatch.setattr(model.backend, "reuses_images", False)
    assert reused.probabilities == pytest.approx(model.choose_each([request], "AB")[0].probabilities, abs=1e-3)


def test_the_preset_writes_without_an_image_and_sees_one():
    model = language_model("smolvlm-256m", None, Monitor())
    assert model.name == MODEL and "Paris" in model.write("What is the capital of France?", max_tokens=12)
    assert "red" in model.write("What color is this?", [np.full((256, 256, 3), (220, 0, 0), np.uint8)], 12).lower()


@pytest.fixture(scope="module")
def url(name, tmp_path_factory):
    command = [Path(sys.executable).with_name("transformers"), "serve", name, "--dtype", "float32", "--device", "cpu"]
    with running(command, tmp_path_factory.mktemp("server") / "log") as url:
        yield url


def test_build_and_ask_through_a_real_server(name, url, scrap, tmp_path):
    bank = build_bank(scrap, tmp_path / "a.slidebank", vlm=name, vlm_url=url, max_anchors=1)
    patches = Bank(bank.path).view.patches.values()
    assert any(patch.usable and len(patch.description.split()) > 3 for patch in patches)
    answer = bank.ask("Is there a granuloma?", ["Yes", "No"], force=True)
    votes = [item for item in answer["evidence"] if item["vote"]]
    assert answer["option"] in ("Yes", "No") and votes
    assert all("hard vote" in item["note"] or 0 < item["probabilities"]["Yes"] < 1 for item in votes)


def test_a_measured_bank_is_asked_through_a_real_server(name, url, sample_bank, monkeypatch):
    monkeypatch.setattr(consulted_fields, "FIELDS", 1)  # each call takes seconds
    answer = open_bank(sample_bank.path).ask("Is there a granuloma?", ["Yes", "No"], vlm=name, vlm_url=url)
    assert answer["examiner"] == name and answer["option"] in ("Yes", "No")
    assert {item["level"] for item in answer["evidence"]} == {"global", "anchor", "patch"}
