import gc
import shutil

import napari
import pytest
from docks import DockUser
from napari.settings import NapariSettings
from slides import write_strip
from statuses import with_points


@pytest.fixture(scope="module")
def window(qapp):
    """A real viewer. A module's tests share it, since it and its first layers take seconds to make."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("napari.settings._SETTINGS", NapariSettings(config_path=None))  # not the developer's own
        patch.setattr("napari._qt.threads.status_checker.StatusChecker.start", lambda _: None)
        viewer = napari.Viewer(show_welcome_screen=False)
        viewer.window.resize(1366, 768)
        gc.freeze()  # as `slidebank view` does
        yield viewer
        viewer.close()
        gc.unfreeze()


@pytest.fixture
def user(window, qtbot, monkeypatch):
    """Someone at a new dock."""
    using = DockUser(window, qtbot, monkeypatch)
    yield using
    using.leave()


@pytest.fixture
def unbuilt(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))  # or another test's bank of this slide is found
    (tmp_path / "new").mkdir()
    return tmp_path / shutil.copy(sample, tmp_path / "new")


@pytest.fixture
def strip(sample, tmp_path, monkeypatch):
    """A part of the sample, which is quicker to build."""
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))
    (tmp_path / "strip").mkdir()
    return write_strip(tmp_path / "strip/skin.svs", sample)


@pytest.fixture
def at_bank(user, sample_bank):
    user.open(with_points(sample_bank, "stroma", "normal_epithelium").path)
    return user
