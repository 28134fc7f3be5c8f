"""The light install of `make demo`. `.ci/check-light` makes a real one, and does the main job with it."""

import os
import re
import runpy
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from napari_slidebank.cli import main
from napari_slidebank.models import devices
from napari_slidebank.ui.jobs import explain

ROOT = Path(__file__).parents[1]
INSTALL = runpy.run_path(str(ROOT / "install.py"))
SENTENCE = "This needs torch, which is not installed; run `make setup` in the napari-slidebank folder."


def test_each_part_adds_to_the_one_before():
    terminal, window, everything = (" ".join(INSTALL["requirements"](part)) for part in ("terminal", "window", "all"))
    names = ("onnxruntime", "napari", "PySide6", "torch", "transformers", "pytest")
    assert [name for name in names if name in terminal] == ["onnxruntime"]
    assert [name for name in names if name in window] == ["onnxruntime", "napari", "PySide6"]
    assert all(name in everything for name in names)


def write_index(folder, build):
    """Empty wheels of the pinned releases, named as in PyTorch's indexes."""
    for name, pinned in re.findall(r"^(torch\w*)==(.+)", (ROOT / "constraints.txt").read_text(), re.M):
        version, info = f"{pinned}+{build}", f"{name}-{pinned}+{build}.dist-info"
        (folder / name).mkdir(parents=True)
        with zipfile.ZipFile(file := folder / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", f"{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")
        (folder / name / "index.html").write_text(f'<!DOCTYPE html><a href="{file.name}">{file.name}</a>')
    return folder.as_uri()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere PyPI's torch is taken")
def test_torch_for_a_gpu_replaces_that_for_the_cpu_and_then_stays(tmp_path, monkeypatch):
    def builds_after(index, for_gpu):
        monkeypatch.setenv("TORCH_INDEX", index)
        INSTALL["install_torch"](folder, for_gpu)
        return [one.stem.partition("+")[2] for one in folder.glob("lib/*/site-packages/torch*.dist-info")]

    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    venv.create(folder := tmp_path / "venv", with_pip=True)
    cpu, gpu = write_index(tmp_path / "cpu", "cpu"), write_index(tmp_path / "gpu", "cu130")
    with pytest.raises(SystemExit, match="set TORCH_INDEX"):
        builds_after(tmp_path.as_uri(), for_gpu=False)
    assert builds_after(cpu, for_gpu=False) == ["cpu"] * 2
    assert builds_after(gpu, for_gpu=True) == builds_after(cpu, for_gpu=False) == ["cu130"] * 2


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
