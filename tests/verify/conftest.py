import shutil
from pathlib import Path

import pytest
from statuses import reviewed

from napari_slidebank.bank.records import Extent, GlobalRecord
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.global_record import summarize

MIXED = {"tumor": 0.16, "stroma": 0.13, "adipose": 0.2, "lymphocytes": 0.21, "normal_epithelium": 0.3}
BENIGN = {"adipose": 0.4, "lymphocytes": 0.24, "stroma": 0.23, "normal_epithelium": 0.13}


def with_known_numbers(slide, folder, shares, mm2):
    """The bank with its anchors as built and its measurements set, so that no test hangs on the head's decimals."""
    bank = Bank(shutil.copy(slide.with_suffix(".slidebank"), folder))
    bank.set_has_tumor("tumor" in shares)
    others = [name for name in bank.view.class_calls if name not in shares]
    view = reviewed(bank, [name for name in shares if name != "tumor"], others).view
    extents = {
        name: Extent(area_mm2=shares.get(name, 0) * mm2, share=shares.get(name, 0), foci=name in shares, peak=0.1)
        for name in view.record.extents
    }
    changes = {"extents": extents, "tissue_mm2": mm2, "judged_fraction": 1, "excluded_mm2": {}}
    changes["tumor_diameter_mm"] = 1.6 if "tumor" in shares else None
    record = GlobalRecord(**view.record.model_dump() | changes)
    summary = summarize(record, view.ontology, view.tissue_map)
    bank = Bank(bank.path)
    bank.view.record = record.model_copy(update={"summary": summary})
    return bank


@pytest.fixture(scope="session")
def mixed(mosaic, tmp_path_factory):
    """It is shared: ask and verify, but change nothing."""
    return with_known_numbers(mosaic, tmp_path_factory.mktemp("mixed"), MIXED, 4)


@pytest.fixture(scope="session")
def benign(benign_mosaic, tmp_path_factory):
    return with_known_numbers(benign_mosaic, tmp_path_factory.mktemp("benign"), BENIGN, 3)


@pytest.fixture
def rows():
    def rows(name):
        lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
        return [line for line in lines if line and not line.startswith("#")]

    return rows
