"""ONNX Runtime keeps no device id and queues no event, however the package is entered."""

import os
import socket
import subprocess
import sys

import pytest
from slides import tissue, write_svs

from napari_slidebank import SlideBankError
from napari_slidebank.models.runtime import import_onnxruntime

ENTRIES = {
    "build": ["-m", "napari_slidebank", "build", "slides/a.svs", "--max-anchors", "1"],
    "workers": ["-m", "napari_slidebank", "batch", "slides", "--out", "study", "--workers", "2"],
    "plugin": ["-c", "import napari_slidebank.ui.reader, onnxruntime"],
}


@pytest.mark.parametrize("entry", ["build", "plugin", pytest.param("workers", marks=pytest.mark.slow)])
def test_onnx_runtime_leaves_no_telemetry(entry, tmp_path):
    for folder in ("home", "slides"):
        (tmp_path / folder).mkdir()
    write_svs(tmp_path / "slides/a.svs", tissue(600, 600))
    # Little is inherited: this process has turned telemetry off, and so do a CI service's variables.
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SYSTEMROOT") if name in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(tmp_path / "home"))
    with socket.socket() as dead_end:  # should this test ever fail, nothing is sent
        dead_end.bind(("127.0.0.1", 0))
        env["https_proxy"] = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        subprocess.run([sys.executable, *ENTRIES[entry]], cwd=tmp_path, env=env, check=True)
    assert not [path for path in (tmp_path / "home").rglob("*") if "onnxruntime" in path.name]


def test_a_runtime_that_cannot_be_loaded_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SlideBankError, match="PySide6 in place of PyQt"):
        import_onnxruntime()
