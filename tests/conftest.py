"""Banks are built once, with the real model. Each test gets its own copy.

The mosaics hold patients that the shipped head was fitted on: they test the plumbing, not accuracy.
"""

import atexit
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from filelock import FileLock
from mosaics import COLORECTAL, write_mosaic
from slides import write_svs
from warped import Warped, as_immunostain, beside, cut_out

from napari_slidebank import build_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import sample_slide


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLIDEBANK_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("SLIDEBANK_TEST_DATA")
    if not folder:
        pytest.skip("SLIDEBANK_TEST_DATA does not name the folder of real slides and labelled tiles")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(name, make)` is a folder that `make(folder)` fills once for all test processes. Copy before you edit.

    SLIDEBANK_TEST_BANKS names a place to keep these folders between runs. Empty it when a change alters what is built.
    """
    own = tmp_path_factory.getbasetemp()
    root = Path(os.environ.get("SLIDEBANK_TEST_BANKS") or (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own))
    root.mkdir(exist_ok=True)

    def made_once(name, make):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return made_once


@pytest.fixture(scope="session")
def real_bank(made_once, test_data):
    """`real_bank("slides/stomach-erosion.tif", folder)` is a copy of that slide's bank, built once for its options."""

    def real_bank(name, folder, **options):
        key = "-".join([Path(name).stem, *(f"{option}={value}" for option, value in sorted(options.items()))])
        bank = f"{Path(name).stem}.slidebank"
        shared = made_once(key, lambda shared: build_bank(test_data / name, shared / bank, **options))
        return Bank(shutil.copy(shared / bank, folder))

    return real_bank


@pytest.fixture(scope="session")
def sample(made_once):
    """The skin sample, which needs no test data. Its bank is beside it."""
    folder = made_once("sample", lambda folder: build_bank(shutil.copy(sample_slide(), folder / "skin.svs")))
    return folder / "skin.svs"


@pytest.fixture(scope="session")
def spot_head(tmp_path_factory):
    """A real head of the kind that earlier releases fitted on tiles: the one inside the bank of format 1."""
    folder = tmp_path_factory.mktemp("head")
    old = Bank(shutil.copy(Path(__file__).parent / "fixtures/format-1.slidebank", folder))
    (folder / "spots.safetensors").write_bytes(old.store.get("head"))
    return folder / "spots.safetensors"


@pytest.fixture(scope="session")
def shared_mosaic(made_once, test_data):
    """A mosaic with its bank beside it."""

    def shared_mosaic(name, *arguments, **options):
        def make(folder):
            write_mosaic(folder / f"{name}.svs", test_data / "tiles/kather2016", *arguments, muscle=False, **options)
            build_bank(folder / f"{name}.svs")

        return made_once(name, make) / f"{name}.svs"

    return shared_mosaic


@pytest.fixture(scope="session")
def mosaic(shared_mosaic):
    """4 mm² of tumor, stroma, mucosa, fat and lymphocytes. `Truth.of(mosaic)` says where."""
    return shared_mosaic("mixed")


@pytest.fixture(scope="session")
def benign_mosaic(shared_mosaic):
    return shared_mosaic("benign", COLORECTAL[1:], mm2=3)


def own_bank(slide, folder):
    return Bank(shutil.copy(slide.with_suffix(".slidebank"), folder))


def told(bank, has_tumor):
    bank.set_has_tumor(has_tumor)
    return bank


@pytest.fixture
def sample_bank(sample, tmp_path):
    return own_bank(sample, tmp_path)


@pytest.fixture
def mosaic_bank(mosaic, tmp_path):
    """The user has said that it has tumor."""
    return told(own_bank(mosaic, tmp_path), True)


@pytest.fixture
def undecided_bank(mosaic, tmp_path):
    (tmp_path / "undecided").mkdir()
    return own_bank(mosaic, tmp_path / "undecided")


@pytest.fixture
def benign_bank(benign_mosaic, tmp_path):
    """The user has said that it has no tumor."""
    return told(own_bank(benign_mosaic, tmp_path), False)


@pytest.fixture(scope="session")
def crop(test_data):
    """800 µm of a real section, at 1 µm/px."""
    return lambda name: tifffile.imread(test_data / f"sections/{name}.tif")[350:1150, 300:1100]


@pytest.fixture(scope="session")
def serial_sections(crop, made_once):
    """The banks of an H&E and of its mirrored copy as a Ki-67 stain, which is brown in the tumor and has a control."""
    pixels = cut_out(crop("lung-squamous-cell-carcinoma-he3"), "lobed")
    copy = Warped(pixels, 115, mirrored=True, shrink=1.1)

    def make(folder):
        view = Bank(build_bank(write_svs(folder / "he.svs", pixels, 1)).path).view.if_tumor
        places = copy.to_original(np.indices(copy.pixels.shape[:2])[::-1].transpose(1, 2, 0)).clip(0, 799)
        tumor = view.tissue_map.mask("tumor")[*(places / view.grid.square_px).astype(int).transpose(2, 0, 1)[::-1]]
        control = cut_out(crop("celiac-disease-he")[:400, :400])
        stained = beside(as_immunostain(copy.pixels, tumor), as_immunostain(control))
        build_bank(write_svs(folder / "ki67.svs", stained, 1.1), stain="ki67")

    folder = made_once("serial-sections", make)
    return SimpleNamespace(banks=(folder / "he.slidebank", folder / "ki67.slidebank"), copy=copy)


def pytest_configure(config):
    """Under xvfb-run each worker gets a screen of its own, or one's new window would take the keyboard from another."""
    if hasattr(config, "workerinput") and "xvfb-run" in os.environ.get("XAUTHORITY", ""):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        atexit.register(server.terminate)
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
