"""A model in WSInfer's format, exported here, as a build's head."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
import torch
from mosaics import dice, exported_shape
from slides import write_svs

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.builder.extend import add_drawn_anchor
from napari_slidebank.cli import main
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.search import more_like
from napari_slidebank.tissue.heads import read_head

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")
DARK = shapely.box(0, 0, 700, 1400)


class Darkness(torch.nn.Module):
    """Its last class is green under 90 of 255, which it sees only if its input is prepared as the config says."""

    def __init__(self, outputs):
        super().__init__()
        self.outputs = outputs

    def forward(self, patches):
        assert patches.shape[2] == 56
        dark = -40 * patches[:, 1].mean(dim=(1, 2))
        return torch.stack([-dark, dark], dim=1)[:, 2 - self.outputs :]


class Unsure(torch.nn.Module):
    """Dark tissue is 60% tumor, shared among all classes but the last, so that the last is the likeliest."""

    def __init__(self, outputs):
        super().__init__()
        self.kinds = outputs - 1

    def forward(self, patches):
        tumor = 0.05 + 0.55 * (patches[:, 1].mean(dim=(1, 2)) < 0).float()[:, None]
        return torch.cat([tumor.repeat(1, self.kinds) / self.kinds, 1 - tumor], dim=1).log()


def export(folder, names=("notumor", "Tumor"), outputs=None, model=Darkness, **changes):
    folder.mkdir(exist_ok=True)
    torch.jit.script(model(outputs or len(names))).save(folder / "torchscript_model.pt")
    steps = [
        {"name": "Resize", "arguments": {"size": 56}},
        {"name": "ToTensor"},
        {"name": "Normalize", "arguments": {"mean": [0.5, 0.35, 0.5], "std": [0.2, 0.2, 0.2]}},
    ]
    config = {"spec_version": "1.0", "architecture": "darkness", "num_classes": len(names), "class_names": names}
    config |= {"patch_size_pixels": 350, "spacing_um_px": 0.25, "transform": steps} | changes
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    grain = np.random.default_rng(0).normal(0, 14, (350, 350, 1)).repeat(4, axis=0).repeat(4, axis=1)
    colors = np.where(np.arange(1400)[:, None] < 700, (130, 55, 140), (225, 150, 200))
    return write_svs(tmp_path_factory.mktemp("halves") / "halves.svs", (colors + grain).clip(0, 255).astype(np.uint8))


@pytest.fixture
def slide(halves, tmp_path):
    return Path(shutil.copy(halves, tmp_path))


@pytest.mark.parametrize("names", [("notumor", "Tumor"), ("tumor-positive",)])
def test_its_classes_are_mapped_and_no_others(slide, tmp_path, names):
    bank = build_bank(slide, head=export(tmp_path / "model", names), trust_remote_code=True, has_tumor=True)
    bank.export(tmp_path / "out.geojson")
    assert dice(exported_shape(tmp_path / "out.geojson"), DARK) > 0.95
    found = {one["signal"]: one for one in bank.signals()}
    assert [found[name]["status"] for name in ("tumor", "other_tissue", "stroma")] == ["present", "unknown", "unknown"]
    assert [found[name]["impression"] for name in ("other_tissue", "stroma")] == ["suspected", None]
    assert not found["tumor"]["calibrated"]


@pytest.mark.parametrize(
    "names",
    [("Grade3", "Grade4or5", "Benign"), ("Lepidic", "Acinar", "Micropapillary", "Mucinous", "Solid", "Benign")],
)
def test_its_kinds_of_tumor_add_up(slide, tmp_path, names):
    head = export(tmp_path / "model", names, model=Unsure)
    bank = build_bank(slide, head=head, trust_remote_code=True, has_tumor=True)
    bank.export(tmp_path / "out.geojson")
    assert dice(exported_shape(tmp_path / "out.geojson"), DARK) > 0.95
    assert Bank(bank.path).view.tissue_map.classes == ("tumor", "other_tissue")


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (("grade3", "grade4+5", "benign"), ["tumor", "tumor", "other_tissue"]),
        (("Adenocarcinoma", "Squamous cell carcinoma", "Stroma"), ["tumor", "tumor", "stroma"]),
        (("acinar", "tumor"), ["acinar", "tumor"]),
        (("til-negative", "til-positive"), ["other_tissue", "lymphocytes"]),
        (("nomets", "mets"), ["other_tissue", "tumor"]),
    ],
)
def test_its_class_names_are_read(tmp_path, names, classes):
    assert read_head(export(tmp_path / "model", names), trust_code=True).card.outputs == classes


def test_its_bank_is_worked_on_without_the_model(slide, tmp_path):
    bank = Bank(build_bank(slide, head=export(tmp_path / "model"), trust_remote_code=True, has_tumor=True).path)
    (tmp_path / "model/torchscript_model.pt").unlink()
    assert add_drawn_anchor(bank, Box(100, 900, 300, 300), Monitor()).finding("tumor").status == "present"
    assert DARK.contains(shapely.Point(more_like(bank, Box(100, 100, 256, 256)).hits[0].box.center))
    bank.set_has_tumor(False)
    assert bank.view.record.composition["tumor"] == 0


def test_it_runs_only_with_consent(slide, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["slidebank", "build", str(slide), "--head", str(export(tmp_path / "model"))])
    with pytest.raises(SystemExit) as refused:
        main()
    said = capsys.readouterr().err
    assert (refused.value.code, said.count("\n")) == (1, 1)
    assert "--trust-remote-code" in said
    assert not list(tmp_path.glob("*.slidebank*"))


def test_a_hub_name_is_read_from_the_hubs_cache(tmp_path, monkeypatch):
    repository, commit = tmp_path / "models--lab--breast-tumor.v1", "0" * 40
    for folder in ("snapshots", "refs"):
        (repository / folder).mkdir(parents=True)
    export(repository / "snapshots" / commit, ("Other", "Tumor"))
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert read_head(Path("lab/breast-tumor.v1"), trust_code=True).card.classes == ["other_tissue", "tumor", "glass"]
    with pytest.raises(SlideBankError, match="check the name"):
        read_head(Path("lab/missing"), trust_code=True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"spacing_um_px": 0}, "not in WSInfer's format"),
        ({"transform": [{"name": "Blur"}]}, "transform"),
        ({"transform": []}, "fails on the patches"),
        ({"outputs": 1}, "one number for each"),
    ],
)
def test_a_model_that_does_not_fit_its_config_is_explained(slide, tmp_path, changes, cause):
    with pytest.raises(SlideBankError, match=cause):
        build_bank(slide, head=export(tmp_path / "model", **changes), trust_remote_code=True)
