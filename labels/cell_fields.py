"""Cuts labelled fields finely enough to show nuclei, and finds and describes the nuclei in them."""

import argparse
import zlib
from itertools import groupby
from pathlib import Path

import numpy as np
from answers import CLASSES, read_fields
from numpy.typing import NDArray
from PIL import Image
from scans import FIELD_UM, open_scan, read_scans
from scipy import ndimage
from scipy.special import softmax

from napari_slidebank.core.head_file import SHIPPED_CELLS, HeadFile
from napari_slidebank.models.network import load_network
from napari_slidebank.models.nuclei import CELL_MPP, find_nuclei, load_cell_net
from napari_slidebank.models.runtime import Run

FOLDER, MPP, MAP_UM = "cell-fields", 0.5, 8
MOST_FIELDS = 36  # of a scan; twice that where it shows carcinoma, liver or squamous epithelium
LEAST_NUCLEI = 15
# Their own cells fit none of the three types, or their scale is in doubt.
UNSUITED = ("meningioma", "astrocytoma", "hodgkin", "fibrosis", "challenge1", "metastaticsarcoma", "myxoidliposarcoma")
UNSUITED += ("hacettepe-com-case-6-", "hacettepe-com-case-10", "hacettepe-com-case-12", "hacettepe-com-case-31")
UNSUITED += ("insidious", "ochronosis", "eas1", "molluscum", "seed")
SCANS = read_scans()
Place = tuple[str, int, int]  # a scan, and level-0 x and y


def places_in(found: Path) -> list[Place]:
    """Of a field's nuclei."""
    _, scan, x, y = found.stem.split("_")
    points = np.load(found)["nuclei"][:, :2] / SCANS[scan].mpp + (int(x), int(y))
    return [(scan, x, y) for x, y in points.round().astype(int).tolist()]


def shares_of(row: dict[str, str]) -> dict[str, int]:
    return dict.fromkeys(CLASSES.values(), 0) | {x.split(":")[0]: int(x.split(":")[1]) for x in row["shares"].split()}


def chosen_fields(rows: list[dict[str, str]], is_wanted: bool) -> list[dict[str, str]]:
    """At random among the readable ones, with more of those that are rich in cells."""

    def rank(row: dict[str, str]) -> float:
        shares = shares_of(row)
        cellular = shares["tumor"] + shares["normal_epithelium"] + shares["benign_neoplasm"] + 2 * shares["lymphocytes"]
        odds = (10 - shares["glass"]) * (2 + min(cellular, 5)) * (4 if "squamous" in row["patterns"] else 1)
        return (zlib.crc32(f"{row['x']} {row['y']}".encode()) / 2**32) ** (1 / (odds + 1e-3))

    unreadable = {"crush", "fold", "ink", "out_of_focus"}
    rows = [row for row in rows if row["look"] == "1" and not unreadable & set(row["patterns"].split())]
    is_wanted = is_wanted or sum("squamous" in row["patterns"] for row in rows) > 20
    rows = [row for row in rows if shares_of(row)["cannot_tell"] < 2]
    return sorted(rows, key=rank, reverse=True)[: MOST_FIELDS * (2 if is_wanted else 1)]


def stain_around(pixels: NDArray[np.uint8], places: NDArray[np.floating]) -> NDArray[np.float32]:
    """Optical densities in each nucleus and further out, and its grain, against those of the field's usual nucleus."""
    density, (x, y) = -np.log((pixels + np.float32(1)) / 256), places.astype(int).T
    planes = [ndimage.uniform_filter(density, (side, side, 1)) for side in (5, 11, 21)]
    planes.append(ndimage.uniform_filter(np.abs(density - planes[0])[..., :1], (5, 5, 1)))
    found = np.hstack([plane[y, x] for plane in planes])
    return (found - np.median(found, axis=0)) / np.median(found[:, 0])


def describe(picture: Image.Image, tissue_net: Run) -> dict[str, NDArray[np.float32]] | None:
    """`nuclei` has the cell network's rows, in µm. `tissue` has the tissue network's classes under each."""
    pixels = np.asarray(picture.resize((round(FIELD_UM / CELL_MPP),) * 2))
    nuclei = find_nuclei(load_cell_net(SHIPPED_CELLS), pixels)
    if len(nuclei) < LEAST_NUCLEI:
        return None
    stain = stain_around(pixels, nuclei[:, :2])
    nuclei[:, :2] *= CELL_MPP
    classes = softmax(tissue_net(np.asarray(picture.resize((FIELD_UM, FIELD_UM)))[None])[0][0], axis=0)
    squares = nuclei[:, 1::-1].T / MAP_UM - 0.5
    tissue = np.column_stack([ndimage.map_coordinates(one, squares, order=1, mode="nearest") for one in classes])
    return {"nuclei": nuclei, "stain": stain, "tissue": tissue}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds a clone of each repository, as OWNER/NAME")
    parser.add_argument("head", type=Path, nargs="?", help="a tissue network, in place of the shipped one")
    options = parser.parse_args()
    folder, head = options.data / FOLDER, HeadFile.read(options.head)
    tissue_net = load_network(head.data, len(head.card.classes)).run
    for part in ("images", "found"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, rows in groupby(read_fields(), lambda row: row["scan"]):
        scan = SCANS[name]
        if not scan.repository or scan.mpp > 0.6 or any(word in name for word in UNSUITED):
            continue
        if any(folder.glob(f"found/*_{name}_*")):
            continue
        if not (options.data / scan.repository).exists():
            print(f"{name} is left out: there is no {options.data / scan.repository}.")
            continue
        source = open_scan(scan, options.data)
        for row in chosen_fields(list(rows), scan.nature == "malignant" or scan.organ == "liver"):
            picture = source.read(int(row["x"]), int(row["y"]), scan.side, scan.side, 1.06 * MPP)
            picture = picture.resize((round(FIELD_UM / MPP),) * 2)
            if found := describe(picture, tissue_net):
                stem = f"{scan.case}_{name}_{row['x']}_{row['y']}"
                picture.save(folder / f"images/{stem}.jpg", quality=92, subsampling=0)
                np.savez(folder / f"found/{stem}.npz", shares=list(shares_of(row).values()), **found)


if __name__ == "__main__":
    main()
