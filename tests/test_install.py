"""The light install of `make demo`. `.ci/check-light` makes a real one, and does the main job with it."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

from napari_slidebank.cli import main
from napari_slidebank.models import devices
from napari_slidebank.ui.jobs import explain

INSTALL = runpy.run_path(str(Path(__file__).parents[1] / "install.py"))
SENTENCE = "This needs torch, which is not installed; run `make setup` in the napari-slidebank folder."


def test_each_part_adds_to_the_one_before():
    terminal, window, everything = (" ".join(INSTALL["requirements"](part)) for part in ("terminal", "window", "all"))
    names = ("onnxruntime", "napari", "PySide6", "torch", "transformers", "pytest")
    assert [name for name in names if name in terminal] == ["onnxruntime"]
    assert [name for name in names if name in window] == ["onnxruntime", "napari", "PySide6"]
    assert all(name in everything for name in names)


def test_a_command_that_needs_torch_says_what_to_run(sample, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("sys.argv", ["slidebank", "build", shutil.copy(sample, tmp_path), "--device", "cuda:7"])
    with pytest.raises(SystemExit, match=SENTENCE):
        main()


def test_the_window_says_so_too(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError) as raised:
        import torch  # noqa: F401
    assert explain(raised.value) == SENTENCE


def test_a_mac_without_torch_works_on_its_processor(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(devices, "_gpu", devices._gpu.__wrapped__)
    assert devices.best_device() == "cpu"
