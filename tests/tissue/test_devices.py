"""Where the networks run, and that it makes no difference."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.core.boxes import Box
from napari_slidebank.models import devices, runtime
from napari_slidebank.slide import open_slide
from napari_slidebank.studies.cluster import default_workers
from napari_slidebank.training.graphs import shipped_nets


def test_the_shipped_graphs_are_the_networks(sample):
    with open_slide(sample) as slide:
        pixels = np.stack([slide.read(Box(900, y, 512, 320), (256, 160)) for y in (1700, 2100)])
    for kind, net in shipped_nets().items():
        with devices.using("cpu"):
            run = runtime.load_run(kind, {name: one.numpy() for name, one in net.state_dict().items()})
        for ours, torchs in zip(run(pixels), runtime.with_torch(net)(pixels), strict=True):
            np.testing.assert_allclose(ours, torchs, atol=2e-3, rtol=1e-3)


@pytest.mark.slow
def test_a_build_on_the_processor_never_loads_torch(sample, tmp_path):
    code = "import sys, napari_slidebank as s; s.build_bank(*sys.argv[1:], device='cpu').ask('Is there tumor?')"
    command = [sys.executable, "-c", f"{code}; print('torch' in sys.modules)", sample, tmp_path / "a.slidebank"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == "False"


@pytest.fixture
def old_card(monkeypatch):
    def ones(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore")

    monkeypatch.setattr(devices, "_gpu", lambda: "cuda")
    monkeypatch.setattr(torch, "ones", ones)
    devices._fault.cache_clear()
    yield
    devices._fault.cache_clear()


def test_a_card_that_is_too_old_is_passed_over_unless_it_was_chosen(old_card, sample, tmp_path):
    assert devices.best_device() == "cpu" and "no kernel image" in devices.why_not_gpu()
    for device, cause in (("cuda", "cuda cannot be used.*no kernel image"), ("tpu", "no device called tpu")):
        with pytest.raises(SlideBankError, match=cause):
            build_bank(sample, tmp_path / "a.slidebank", device=device)


def test_one_worker_takes_a_gpu(monkeypatch):
    monkeypatch.setattr(devices, "_fault", lambda _: None)
    monkeypatch.setattr("napari_slidebank.studies.cluster.CPU_COUNT", 16)
    with devices.using("cuda"):
        assert default_workers() == 1


def test_apples_gpu_is_used_by_one_thread_at_a_time():
    inside = []

    def work(_):
        with devices.exclusive("mps"):
            inside.append(1)
            time.sleep(0.01)
            together = len(inside)
            inside.pop()
        return together

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(8))) == {1}
