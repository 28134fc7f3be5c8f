"""An encoder of the user's choice, of transformers or of timm, for learning and search."""

import json

import numpy as np
import pytest
import shapely
import torch
import transformers
from shapes import middle_of, write_shapes

from napari_slidebank import SlideBankError, build_bank, save_lesson
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.search import more_like
from napari_slidebank.models.foundation import FoundationEncoder

TINY = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 56, "patch_size": 14}
MEAN, STD = [0.7, 0.5, 0.6], [0.2, 0.25, 0.15]
TILE = np.random.default_rng(0).integers(0, 255, (1, 56, 56, 3), np.uint8)
PART = shapely.box(700, 800, 1700, 1700)


def scaled(mean=MEAN, std=STD):
    return torch.tensor((TILE / 255 - mean) / std, dtype=torch.float32).permute(0, 3, 1, 2)


def assert_features(encoder, tokens, prefix):
    """The class token, and the patch tokens of the top right quarter."""
    halves = tokens[0, 0], tokens[0, prefix:].reshape(4, 4, -1)[:2, 2:].mean(dim=(0, 1))
    assert encoder(TILE, 2)[0, 0, 1] == pytest.approx(
        torch.cat([h / h.norm() for h in halves]).detach().numpy(), abs=1e-5
    )


def with_registers(folder):
    model = transformers.Dinov2WithRegistersModel(transformers.Dinov2WithRegistersConfig(num_register_tokens=4, **TINY))
    model.eval().save_pretrained(folder)
    processing = {
        "size": {"shortest_edge": 64},
        "crop_size": {"height": 56, "width": 56},
        "image_mean": MEAN,
        "image_std": STD,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(processing))
    return model


@pytest.mark.slow
@pytest.mark.parametrize("name", ["facebook/dinov2-small", "timm/resnet18.a1_in1k"])
def test_a_published_encoder_serves_learning_and_search(name, sample, sample_bank, tmp_path):
    if name.startswith("timm"):
        pytest.importorskip("timm", reason=".ci/check-timm runs this")
    region = write_shapes(tmp_path / "part.geojson", any=[PART])
    built = build_bank(sample, tmp_path / "a.slidebank", region=region, encoder=name, max_anchors=1)
    bank = Bank(built.path)
    assert bank.view.build.features.vectors.shape[1] in (2 * 384, 2 * 512)
    stroma, epithelium = (middle_of(bank, one, 100) for one in ("stroma", "normal_epithelium"))
    heat = more_like(bank, Box.from_edges(*stroma.bounds)).heat
    before = bank.view.tissue_map.mask("stroma")
    assert np.nanmean(heat[bank.view.grid.covered_by(stroma)]) > np.nanmean(heat) + 0.3
    built.edit(write_shapes(tmp_path / "edit.geojson", Dermis=[stroma], Epithelium=[epithelium]), learn=True)
    learnt = bank.view.tissue_map.mask("dermis") & ~bank.view.tissue_map.painted
    assert learnt.sum() > 50 and before[learnt].mean() > 0.7
    save_lesson([built.path], tmp_path / "lesson.json")
    with pytest.raises(SlideBankError, match="other features"):
        build_bank(sample, sample_bank.path, start_from=tmp_path / "lesson.json")


def test_register_tokens_are_passed_over_and_its_own_normalization_is_used(tmp_path):
    model = with_registers(tmp_path)
    encoder = FoundationEncoder(str(tmp_path), trust_code=False)
    assert encoder.side == 56
    assert_features(encoder, model(scaled()).last_hidden_state, prefix=5)
    (tmp_path / "preprocessor_config.json").unlink()
    with pytest.raises(SlideBankError, match="no preprocessor_config"):
        FoundationEncoder(str(tmp_path), trust_code=False)


def test_its_own_code_runs_only_with_consent(tmp_path):
    # transformers renames the older weights of its own classes only
    with_registers(folder := tmp_path / "own").save_pretrained(folder, save_original_format=False)
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(
        f"import pathlib\nimport transformers\npathlib.Path({str(tmp_path / 'ran')!r}).touch()\n"
        "class Config(transformers.Dinov2WithRegistersConfig):\n    model_type = 'own'\n"
        "class Model(transformers.Dinov2WithRegistersModel):\n    config_class = Config\n"
    )
    with pytest.raises(SlideBankError, match="needs to run its own code"):
        FoundationEncoder(str(folder), trust_code=False)
    assert not (tmp_path / "ran").exists()
    assert FoundationEncoder(str(folder), trust_code=True)(TILE, 2).shape == (1, 2, 2, 64)
    assert (tmp_path / "ran").exists()


def test_a_timm_model_gets_the_arguments_that_its_makers_pass(tmp_path):
    timm = pytest.importorskip("timm", reason=".ci/check-timm runs this")
    arguments = {"img_size": 56, "patch_size": 14, "embed_dim": 32, "depth": 1, "num_heads": 2, "reg_tokens": 4}
    swiglu = {"mlp_layer": timm.layers.SwiGLUPacked, "act_layer": torch.nn.SiLU}
    model = timm.create_model("vit_tiny_patch16_224", num_classes=0, **arguments, **swiglu).eval()
    config = {"architecture": "vit_tiny_patch16_224", "model_args": arguments}
    config["pretrained_cfg"] = {"mean": MEAN, "std": STD, "input_size": [3, 224, 224], "num_classes": 0}
    for name in ("Virchow2", "unlisted"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(json.dumps(config))
        torch.save(model.state_dict(), tmp_path / name / "pytorch_model.bin")
    assert_features(FoundationEncoder(str(tmp_path / "Virchow2"), False), model.forward_features(scaled()), prefix=5)
    with pytest.raises(SlideBankError, match="cannot be loaded"):
        FoundationEncoder(str(tmp_path / "unlisted"), False)


def test_weights_that_a_file_lacks_change_no_identity_and_make_no_features(tmp_path):
    with_registers(tmp_path)  # for its preprocessor_config.json
    model = transformers.ViTModel(transformers.ViTConfig(**TINY), add_pooling_layer=False).eval()
    model.save_pretrained(tmp_path)
    first, second = (FoundationEncoder(str(tmp_path), trust_code=False) for _ in range(2))
    assert first.checksum == second.checksum
    assert_features(first, model(scaled()).last_hidden_state, prefix=1)
    del model.embeddings.cls_token
    model.save_pretrained(tmp_path)
    with pytest.raises(SlideBankError, match="lack some of its weights"):
        FoundationEncoder(str(tmp_path), trust_code=False)(TILE, 2)
