"""Tiles from the fields of a folder of labels, as the repository's labels/README.md describes them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..exchange.tables import Row, read_table
from .images import read_image
from .labels import BIT, CLASSES, FIELD, FIELDS, NOT_TUMOR, PATTERNS, SIDE, Tile

MASK_CLASSES = (*CLASSES[:-1], "benign_neoplasm", "other_benign")  # as a mask numbers them, from 1
NEOPLASM = BIT["tumor"] | BIT["other_benign"]  # a benign neoplasm is no evidence for or against tumor
MOST_UNNAMED_TENTHS = 3  # of a field whose shares still count


def read_scans(labels: Path) -> dict[str, Row]:
    return {row["scan"]: row for row in read_table(labels / "scans.csv", ["scan", "case", "organ", "nature"])}


def read_fields(labels: Path) -> Iterator[Row]:
    """The first look at each."""
    for table in sorted(labels.glob("fields/*.csv")):
        yield from (row for row in read_table(table, ["scan", "x", "y", "shares", "look"]) if row["look"] == "1")


def tenths_of(field: Row) -> Counter[str]:
    return Counter({name: int(count) for name, count in (word.split(":") for word in field["shares"].split())})


def field_tiles(labels: Path, pictures: Path) -> Iterator[Tile]:
    scans = read_scans(labels)
    for field in read_fields(labels):
        if tenths_of(field)["cannot_tell"] < 10:
            name = f"{field['scan']}/{field['x']}_{field['y']}"
            yield _tile(scans[field["scan"]], field, pictures / f"{name}.jpg", labels / f"masks/{name}.png")


def _tile(scan: Row, field: Row, picture: Path, mask: Path) -> Tile:
    tenths, patterns = tenths_of(field), field["patterns"].split()
    allowed = np.full((SIDE, SIDE), NOT_TUMOR if scan["nature"] == "benign" else 0, np.uint16)
    is_adenoma = scan["nature"] == "benign neoplasm" and scan["organ"] in ("colon", "duodenum") and "glands" in patterns
    if is_adenoma:
        tenths["normal_epithelium"] += tenths.pop("benign_neoplasm", 0)
    if not (tenths["tumor"] or tenths["benign_neoplasm"] or tenths["cannot_tell"]):
        allowed[FIELD] = NOT_TUMOR
    if mask.exists():
        bits = BIT | {"benign_neoplasm": BIT["normal_epithelium"] if is_adenoma else NEOPLASM}
        drawn = np.array([0, *(bits[name] for name in MASK_CLASSES), 0])[read_image(mask, mode="L")]
        allowed[FIELD] = np.where(drawn > 0, drawn, allowed[FIELD])
    tile = Tile(FIELDS, scan["scan"], scan["case"], scan["organ"], scan["nature"], read_image(picture), allowed)
    if tenths["cannot_tell"] > MOST_UNNAMED_TENTHS:
        return tile
    shares = np.array([tenths[name] for name in (*CLASSES, "benign_neoplasm")], np.float32)
    return tile._replace(shares=shares / shares.sum(), patterns=np.isin(PATTERNS, patterns))
