"""Draws fields on the tissue of scans, and lays them out as numbered contact sheets to be labelled."""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from answers import read_fields
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scans import FIELD_UM, Picture, Pyramid, Scan, open_scan, read_scans
from scipy.cluster.vq import kmeans2

from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.models.network import load_network, look

CONTEXT_UM = 16  # kept on each side of a field, for training
READ_MPP = 0.75  # or finer, so that no field is softened by enlarging it
SURVEY_PX = 28  # across a field while the scan is surveyed
CANDIDATES = 4  # fields that are mapped for each one that is chosen by doubt
LOOKS = 30  # clusters of color and texture in a scan
ACROSS, SHOWN_PX, GAP_PX, HEADING_PX = 5, 214, 4, 28
FONT = ImageFont.load_default(15)
Place = tuple[Scan, int, int]


def survey(scan: Scan, source: Pyramid | Picture) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The corner of each field of a grid that lies on tissue, and its color and texture."""
    columns, rows = (length // scan.side for length in source.size)
    whole = source.read(0, 0, columns * scan.side, rows * scan.side, 1.1 * FIELD_UM / SURVEY_PX)
    pixels = np.asarray(whole.resize((columns * SURVEY_PX, rows * SURVEY_PX), Image.Resampling.BOX))
    fields = pixels.reshape(rows, SURVEY_PX, columns, SURVEY_PX, 3).swapaxes(1, 2).reshape(-1, SURVEY_PX, SURVEY_PX, 3)
    # Glass is grey and flat. Fat is nearly as pale, but its membranes are pink.
    stained = np.ptp(fields, axis=3) > 12
    on_tissue = np.flatnonzero((stained.mean((1, 2)) > 0.2) & (fields[..., 1].std((1, 2)) > 4))
    red, green, blue = np.moveaxis(fields[on_tissue].astype(np.float32), 3, 0)
    planes = (red, red - green, blue - red, np.abs(np.diff(red, axis=1)))
    looks = np.concatenate([np.quantile(plane, (0.1, 0.5, 0.9), axis=(1, 2)) for plane in planes]).T
    corners = np.stack([on_tissue % columns, on_tissue // columns], axis=1) * scan.side
    return corners, (looks - looks.mean(0)) / (looks.std(0) + 1e-6)


def draw_fields(scan: Scan, source: Pyramid | Picture, count: int) -> list[Place]:
    """Random fields in a random order. A look's share goes with the root of its area, so rare ones are seen."""
    corners, looks = survey(scan, source)
    random = np.random.default_rng(0)
    _, clusters = kmeans2(looks, min(LOOKS, len(looks)), minit="++", seed=random)
    weights = np.bincount(clusters)[clusters] ** -0.5
    chosen = random.choice(len(corners), min(count, len(corners)), replace=False, p=weights / weights.sum())
    return [(scan, int(x), int(y)) for x, y in corners[chosen]]


def draw_beside(scan: Scan, source: Pyramid | Picture, name: str) -> list[Place]:
    """Fields that touch one with this class or pattern: more of what a random draw finds too seldom."""
    rows = {(int(row["x"]), int(row["y"])): row for row in read_fields() if row["scan"] == scan.scan}
    found = [place for place, row in rows.items() if f"{name}:" in row["shares"] or name in row["patterns"].split()]
    corners, _ = survey(scan, source)
    return [
        (scan, x, y)
        for x, y in np.random.default_rng(0).permutation(corners).tolist()
        if any(max(abs(x - left), abs(y - top)) <= scan.side for left, top in found)
    ]


def doubts(path: Path, scan: Scan, pictures: Sequence[Image.Image]) -> list[float]:
    """In a benign scan all tumor is an error, and elsewhere unsure tumor counts. So do the rare or confused classes."""
    head, scores = HeadFile.read(path), []
    run = load_network(head.data, len(head.card.classes)).run
    for picture in pictures:
        p = dict(zip(head.card.classes, look(run, np.asarray(picture), 0, 64).probabilities.T, strict=True))
        tumor = p["tumor"] if scan.nature == "benign" else 2 * p["tumor"] * (1 - p["tumor"])
        scores.append(float(np.mean(2 * tumor + p["necrosis"] + p["mucin"] + 2 * p["muscle"] * p["stroma"])))
    return scores


def with_context(place: Place, source: Pyramid | Picture) -> Image.Image:
    """At 1 µm/px."""
    scan, x, y = place
    rim = round(CONTEXT_UM / scan.mpp)
    picture = source.read(x - rim, y - rim, scan.side + 2 * rim, scan.side + 2 * rim, READ_MPP)
    return picture.resize((FIELD_UM + 2 * CONTEXT_UM,) * 2, Image.Resampling.BICUBIC)


def save_field(work: Path, place: Place, picture: Image.Image) -> None:
    scan, x, y = place
    (folder := work / "fields" / scan.scan).mkdir(parents=True, exist_ok=True)
    picture.save(folder / f"{x}_{y}.jpg", quality=80, subsampling=0, optimize=True)


def heading(name: str, scan: Scan) -> str:
    return f"{name}  |  {scan.organ}: {scan.diagnosis} ({scan.nature})"


def contact_sheet(title: str, pictures: Sequence[Image.Image]) -> Image.Image:
    step = SHOWN_PX + GAP_PX
    rows = -(-len(pictures) // ACROSS)
    sheet = Image.new("RGB", (ACROSS * step - GAP_PX, HEADING_PX + rows * step - GAP_PX))
    pen = ImageDraw.Draw(sheet)
    pen.text((4, 4), title, "white", FONT)
    for index, picture in enumerate(pictures):
        x, y = index % ACROSS * step, HEADING_PX + index // ACROSS * step
        rim = picture.width * CONTEXT_UM / (FIELD_UM + 2 * CONTEXT_UM)
        inside = (rim, rim, picture.width - rim, picture.height - rim)
        sheet.paste(picture.resize((SHOWN_PX, SHOWN_PX), Image.Resampling.LANCZOS, inside), (x, y))
        pen.rectangle((x, y, x + 20, y + 16), "black")
        pen.text((x + 2, y - 1), str(index + 1), "yellow", FONT)
    return sheet


def write_sheet(work: Path, name: str, places: Sequence[Place], pictures: Sequence[Image.Image], round_: int) -> None:
    """The sheet, the places on it, and each field with its context at 1 µm/px."""
    for place, picture in zip(places, pictures, strict=True):
        save_field(work, place, picture)
    (work / "sheets").mkdir(exist_ok=True)
    contact_sheet(heading(name, places[0][0]), pictures).save(work / "sheets" / f"{name}.png", compress_level=1)
    with (work / "sheets" / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows((scan.scan, x, y, scan.side, round_) for scan, x, y in places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds each repository, as OWNER/NAME, and gets sheets/ and fields/")
    parser.add_argument("scan", help="its name in scans.csv")
    parser.add_argument("count", type=int, help="of fields")
    parser.add_argument("--beside", help="a second round, beside the fields that have this class or pattern")
    parser.add_argument("--doubted-by", type=Path, help="a third round, of the fields that this head doubts most")
    options = parser.parse_args()
    scan = read_scans()[options.scan]
    source = open_scan(scan, options.data)
    labelled = {(scan, int(row["x"]), int(row["y"])) for row in read_fields() if row["scan"] == scan.scan}
    if options.beside:
        name, round_ = f"{scan.scan}-{options.beside}", 2
        beside = draw_beside(scan, source, options.beside)
        places = [place for place in beside if place not in labelled][: options.count]
    elif options.doubted_by:
        name, round_ = f"{scan.scan}-doubted", 3
        drawn = draw_fields(scan, source, len(labelled) + CANDIDATES * options.count)
        places = [place for place in drawn if place not in labelled]
        doubt = doubts(options.doubted_by, scan, [with_context(place, source) for place in places])
        places = [places[index] for index in np.argsort(doubt)[::-1][: options.count]]
    else:
        name, round_ = scan.scan, 1
        places = draw_fields(scan, source, options.count)
    for number, start in enumerate(range(0, len(places), ACROSS**2), 1):
        shown = sorted(places[start : start + ACROSS**2], key=lambda place: place[1:])  # neighbors help to read a field
        write_sheet(options.data, f"{name}_{number:02}", shown, [with_context(p, source) for p in shown], round_)


if __name__ == "__main__":
    main()
