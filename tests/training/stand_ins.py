"""A small DATA folder for the shipped recipes. Real tissue stands in for each set that the test data lacks."""

import re
import shutil

import numpy as np
import yaml
from labelled import LABELS
from PIL import Image

from napari_slidebank.training.operating_points import LEAST_FIELDS
from napari_slidebank.training.recipe import SHIPPED_RECIPE

# A benign case and a cancer for each fold.
BENIGN = ("morphea-he", "bs3-he", "celiac-disease-he")
CANCERS = ("pdac-adrenal-invasion-he", "metastaticsarcoma-he", "mucinous-adenocarcinoma-colon-he")


def save(picture, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    picture.save(file)


def write_fields(test_data, root):
    """The real labels of a few fields, with pixels from elsewhere in the same scan."""
    (root / "labels/fields").mkdir(parents=True)
    shutil.copy(LABELS / "scans.csv", root / "labels")
    for scan in BENIGN + CANCERS:
        header, *rows = (LABELS / f"fields/{scan}.csv").read_text().splitlines()
        rows = [row for row in rows if row.endswith(",1") and "cannot_tell" not in row]
        masked = [row for row in rows if (LABELS / "masks/{}/{}_{}.png".format(*row.split(","))).exists()]
        rows = (
            rows[:LEAST_FIELDS]
            if scan in BENIGN
            else [row for row in masked + rows if re.search("tumor:[5-9]", row)][:2]
        )
        (root / f"labels/fields/{scan}.csv").write_text("\n".join([header, *rows]))
        with Image.open(test_data / f"sections/{scan}.tif") as crop:
            for index, row in enumerate(rows):
                name, corner = "{}/{}_{}".format(*row.split(",")), 50 * index
                save(crop.crop((corner, corner, corner + 256, corner + 256)), root / f"fields/{name}.jpg")
                if row in masked:
                    save(Image.open(LABELS / f"masks/{name}.png"), root / f"labels/masks/{name}.png")


def write_group(test_data, root, images, group):
    """One image, with its mask or dots."""
    folder = root / images["folder"]
    if "dots" in group:
        file = min((test_data / images["folder"]).glob(group["files"]))
        save(Image.open(file), folder / "images" / file.name)
        shutil.copy(test_data / images["folder"] / group["dots"], folder)
        return
    name = re.sub(r"\[(.).*?]", r"\1", group["files"]).replace("?", "0").replace("*", "1234567")
    side = round((96 if name.startswith(("tumor", "debris")) else 256) / images["mpp"])  # some sets' are small
    picture = Image.open(test_data / f"sections/{CANCERS[0]}.tif").crop((600, 600, 856, 856)).resize((side, side))
    save(picture, folder / name)
    if "masks" in group:
        mask = folder / group["masks"][1].join(name.rsplit(group["masks"][0], 1))
        save(Image.fromarray(np.asarray(picture)[..., 0] < 150), mask.with_suffix(".png"))


def write_data(test_data, root):
    """Also writes recipe.yaml, which is the shipped one with two steps of four tiles for each fit."""
    recipe = yaml.safe_load(SHIPPED_RECIPE.read_bytes()) | {"fold_steps": 2, "steps": 2, "batch": 4}
    write_fields(test_data, root)
    for images in recipe["sets"]:
        for group in images["groups"]:
            write_group(test_data, root, images, group)
    (root / "recipe.yaml").write_text(yaml.safe_dump(recipe, sort_keys=False))
    return root
