"""The parts of the tissue network's fit, and the arithmetic of its thresholds."""

import numpy as np
import pytest
import torch
from labelled import LABELS

from napari_slidebank import SlideBankError
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.progress import Monitor, Notice
from napari_slidebank.training.calibrating import Section, calibrate
from napari_slidebank.training.head import read_tiles
from napari_slidebank.training.labelled_fields import read_scans
from napari_slidebank.training.labels import BIT, CLASSES, TUMOR, Tile, Tiles
from napari_slidebank.training.loop import SavedFit, train
from napari_slidebank.training.losses import allowed_classes, partial_label_loss, target_from
from napari_slidebank.training.recipe import read_recipe
from napari_slidebank.training.sampling import Blends
from napari_slidebank.training.views import view_of


def test_every_labelled_organ_is_in_a_fold():
    recipe = read_recipe()
    organs = {row["organ"] for row in read_scans(LABELS).values()} | {images.organ for images in recipe.sets}
    assert {recipe.fold_of(organ) for organ in organs} == set(recipe.folds)
    with pytest.raises(SlideBankError, match="organ ear"):
        recipe.fold_of("ear")


def test_a_view_is_turned_back_onto_its_tile():
    tiles = torch.full((8, 256, 256, 3), 240, dtype=torch.uint8)
    tiles[:, 96:128, 128:176] = 60
    torch.manual_seed(0)
    view = view_of(tiles)
    back, own = view.on_tile(view.pixels.mean(dim=3)[:, None], 64), view.on_tile(view.own, 64)
    whole = own[:, 0, 16:48, 16:48].amin(dim=(1, 2)) > 0.99
    dark, pale = back[whole, 0, 26:30, 34:42], back[whole, 0, 34:40, 22:30]
    assert whole.any() and (dark.amax(dim=(1, 2)) < pale.amin(dim=(1, 2))).all()


def test_a_target_keeps_its_map_and_takes_the_field_s_shares():
    logits = torch.zeros(1, len(CLASSES), 10, 10)
    logits[:, TUMOR], logits[:, CLASSES.index("stroma")] = 6 + torch.linspace(-1, 3, 10), 6
    shares = torch.zeros(1, len(CLASSES) + 1)
    shares[0, TUMOR], shares[0, CLASSES.index("stroma")] = 0.4, 0.6
    tumor = target_from(logits, torch.ones_like(logits).bool(), shares, torch.ones(1, 1, 10, 10))[0, TUMOR]
    assert tumor.mean() == pytest.approx(0.4, abs=0.05)
    assert tumor[0, 0] < 0.1 and tumor[0, -1] > 0.85


def test_a_stopped_fit_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.training.loop.SAVE_EVERY", 20)

    def fitted(name, monitor, data=(0, 1)):
        net = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(net.weight)

        def losses(remaining):
            return ((net.weight.sum() - 2 - step % 2 / 10) ** 2 for step in remaining)

        train(net, [(net.parameters(), 0.2)], losses, 150, SavedFit(tmp_path / name, [data]), monitor, max_norm=1)
        return net.weight.item()

    stopping = Monitor(lambda event: isinstance(event, Notice) and stopping.cancel.set())
    with pytest.raises(Cancelled):
        fitted("stopped", stopping)
    with pytest.raises(SlideBankError, match="a fit of other data"):
        fitted("stopped", Monitor(), data=(0, 2))
    said = []
    assert fitted("stopped", Monitor(said.append)) == fitted("unbroken", Monitor()) == pytest.approx(2.05, abs=0.05)
    assert said[0].text.startswith("Resuming after step 20 ")


def test_missing_data_is_named_with_its_source(tmp_path):
    for name in ("labels", "fields"):
        (tmp_path / name).mkdir()
    with pytest.raises(SlideBankError, match=r"github.com/emhaihsan/EBHI-Segmentation there, at commit 211f"):
        read_tiles(read_recipe(), tmp_path, Monitor())


def test_a_label_of_several_classes_is_met_by_any_of_them():
    def loss(name, label):
        probabilities = (torch.arange(len(CLASSES)) == CLASSES.index(name)).view(1, -1, 1, 1).float()
        return partial_label_loss(probabilities, allowed_classes(torch.full((1, 1, 1), label)), torch.ones(1, 1, 1, 1))

    either = BIT["stroma"] | BIT["muscle"]
    assert loss("stroma", either) == loss("muscle", either) == loss("tumor", 0) < 0.02
    assert loss("tumor", either) > 5


def test_each_case_is_judged_by_thresholds_that_were_fitted_without_it():
    benign = [Section("atlas", f"b{index}", False, score) for index, score in enumerate([0.1, 0.2, 0.3, 0.7])]
    cancers = [Section("atlas", f"c{index}", True, score) for index, score in enumerate([0.15, 0.8, 0.9, 0.9])]
    fitted = calibrate(benign + cancers)
    assert fitted.absent_under < 0.15 < 0.7 < fitted.present_from
    assert (fitted.false_present.share, fitted.false_absent.share) == (0.25, 0.25)
    assert fitted.slope > 0


def test_a_blend_labels_each_place_by_the_tile_that_shows_there():
    def tile(scan, name, gray):
        pixels = np.full((256, 256, 3), gray, np.uint8)
        return Tile("lab", scan, scan, "skin", "malignant", pixels, np.full((64, 64), BIT[name], np.uint16))

    tiles = Tiles.of([tile("one", "tumor", 50), tile("one", "stroma", 150), tile("two", "muscle", 100)])
    assert not Blends(tiles, np.array([1.0, 0, 1]))  # the stroma is left out, and the muscle is of another scan
    blend = Blends(tiles, np.ones(3)).draw(np.random.default_rng(0))
    gray = blend.pixels[..., 0].reshape(64, 4, 64, 4).mean(axis=(1, 3))
    assert set(blend.allowed.ravel()) == {BIT["tumor"], BIT["stroma"]}
    assert ((gray < 100) == (blend.allowed == BIT["tumor"])).mean() > 0.97
