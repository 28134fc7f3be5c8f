"""Deep Zoom pyramids, from a folder and from a server that the test starts."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from slides import tissue, write_deep_zoom

from napari_slidebank import SlideBankError, build_bank, open_bank, slide_info
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.errors import SlideUnreachable, UnreadableRegion
from napari_slidebank.core.progress import Monitor
from napari_slidebank.slide import lung_sample, open_slide, sample_slide
from napari_slidebank.studies.members import read_cohort

BUILD = {"mpp": 0.499, "max_anchors": 2}


@pytest.fixture(scope="module")
def picture():
    pixels = tissue(1300, 1100).copy()
    pixels[:560, :560] = 255
    return pixels


@pytest.fixture
def pyramid(made_once, picture, tmp_path):
    shared = made_once("deep-zoom", lambda folder: write_deep_zoom(folder / "HE.dzi", picture))
    return shutil.copytree(shared, tmp_path / "case") / "HE.dzi"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the test's folder. It hangs up in mid-file on the next `drops` requests for tiles.

    A path that it `refuses` gets a page of HTML, with the status `refusal`.
    """
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            running.asked.append(self.path)
            if running.refuses(self.path):
                self.send_error(running.refusal)
            elif running.drops > 0 and "_files" in self.path:
                running.drops -= 1
                self.send_response(200)
                self.send_header("Content-Length", "5000")
                self.end_headers()
                self.wfile.write(b"\x89PNG")
            else:
                super().do_GET()

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)  # or a connection waits a second for its turn
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        running.asked, running.drops, running.url = [], 0, f"http://127.0.0.1:{running.server_port}/case/HE.dzi"
        running.refuses, running.refusal = lambda path: False, 403
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize(("side", "overlap"), [(254, 1), (256, 0), (510, 3)])
def test_the_pixels_are_those_that_were_tiled(picture, tmp_path, whole, side, overlap):
    with open_slide(write_deep_zoom(tmp_path / "HE.dzi", picture, side, overlap)) as slide:
        assert (whole(slide) == picture).all()
        assert [level.width for level in slide.levels] == [1300, 650]
        assert slide.mpp is None


def test_a_missing_tile_is_glass_only_where_the_coarser_level_is_blank(pyramid, picture):
    for name in ("1_1", "3_3"):
        (pyramid.parent / f"HE_files/11/{name}.png").unlink()
    with open_slide(pyramid) as slide:
        assert (slide.read(Box(260, 260, 200, 200), (200, 200)) == 255).all()
        with pytest.raises(UnreadableRegion):
            slide.read(Box(800, 800, 100, 100), (100, 100))


@pytest.mark.parametrize(("fault", "cause"), [("no tiles", "has no tiles"), ("text", "not a Deep Zoom descriptor")])
def test_a_broken_pyramid_is_explained(pyramid, fault, cause):
    shutil.rmtree(pyramid.parent / "HE_files") if fault == "no tiles" else pyramid.write_text("<html>")
    with pytest.raises(SlideBankError, match=cause):
        open_slide(pyramid)


def test_a_cohort_takes_the_pyramid_and_not_its_tiles(pyramid):
    assert [member.slide for member in read_cohort(pyramid.parent, Monitor())] == [pyramid]


def test_a_served_slide_is_the_local_one_and_is_fetched_once(pyramid, picture, server, whole):
    with open_slide(pyramid) as local, open_slide(server.url) as served:
        assert served.fingerprint == local.fingerprint
        assert (whole(served) == picture).all()
    server.asked.clear()
    with open_slide(server.url) as again:
        assert (whole(again) == picture).all()
    assert not server.asked


def test_a_dropped_connection_is_tried_again_and_then_explained(pyramid, picture, server, monkeypatch):
    monkeypatch.setattr("napari_slidebank.slide.served.PAUSES", (0, 0, 0))
    with open_slide(server.url) as slide:
        server.drops = 2
        assert (slide.read(Box(800, 800, 50, 50), (50, 50)) == picture[800:850, 800:850]).all()
        server.drops = 99
        with pytest.raises(SlideUnreachable, match="try again later"):
            slide.read(Box(1100, 100, 50, 50), (50, 50))
        server.drops = 0
        assert (slide.read(Box(1100, 100, 50, 50), (50, 50)) == picture[100:150, 1100:1150]).all()


def test_a_wrong_address_is_explained(pyramid, server):
    with pytest.raises(SlideBankError, match="There is no slide at"):
        slide_info(server.url.replace("HE", "other"))
    with pytest.raises(SlideBankError, match="only Deep Zoom"):
        slide_info(server.url.replace(".dzi", ".svs"))
    with pytest.raises(SlideBankError, match="not a web address"):
        slide_info(server.url.replace("//", "//["))


def test_the_lung_sample_comes_from_its_address(pyramid, server, monkeypatch):
    monkeypatch.setattr("napari_slidebank.slide.sample.LUNG_URL", server.url)
    assert slide_info(lung_sample())["width"] == 1300


@pytest.mark.parametrize("refusal", [403, 404, 200])
def test_an_expired_link_is_no_missing_tile(pyramid, picture, server, refusal, whole):
    with open_slide(server.url) as slide:
        server.refuses, server.refusal = lambda path: "_files" in path, refusal
        with pytest.raises(SlideUnreachable, match="may have expired"):
            whole(slide)
        with open_slide(server.url) as again, pytest.raises(SlideUnreachable, match="may have expired"):
            whole(again)
        server.refuses = lambda path: False
        assert (whole(slide) == picture).all()


def test_an_object_stores_403_for_a_blank_tile_is_glass(pyramid, picture, server, whole):
    server.refuses = lambda path: path.endswith(("11/1_1.png", ".xml"))
    with open_slide(server.url) as slide:
        assert (whole(slide) == picture).all()


@pytest.fixture
def skin(made_once, tmp_path, whole):
    """A pyramid of a strip of real tissue, and the bank of all of it."""

    def make(folder):
        with open_slide(sample_slide()) as slide:
            write_deep_zoom(folder / "case/HE.dzi", np.array(whole(slide))[900:, 900:1400])
        build_bank(folder / "case/HE.dzi", folder / "whole.slidebank", **BUILD)

    shutil.copytree(made_once("deep-zoom-skin", make), tmp_path, dirs_exist_ok=True)
    return tmp_path / "case/HE.dzi", open_bank(tmp_path / "whole.slidebank")


def test_a_build_from_a_server_resumes_and_leaves_a_missing_tile_unjudged(skin, server, tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.slide.served.PAUSES", (0,))
    for name in ("12/0_4", "11/0_2"):
        (tmp_path / f"case/HE_files/{name}.png").unlink()
    (tmp_path / "whole.slidebank").unlink()
    slide_info(server.url)
    server.drops = 999
    with pytest.raises(SlideUnreachable):
        build_bank(server.url, **BUILD)
    server.drops = 0
    summary = build_bank(server.url, **BUILD).summary()
    assert 0.01 < summary["excluded_mm2"]["unreadable"] < 0.12
    assert open_bank(server.url).summary()["bank"] == summary["bank"]


@pytest.mark.slow
def test_a_build_stops_when_its_link_expires_and_then_resumes(skin, server):
    server.refuses = lambda path: len(server.asked) > 14
    with pytest.raises(SlideUnreachable, match="may have expired"):
        build_bank(server.url, **BUILD)
    server.refuses = lambda path: False
    assert build_bank(server.url, **BUILD).signals() == skin[1].signals()


@pytest.mark.parametrize(
    "missing",
    [("12/*_[2-5].png", "11/*_[12].png"), pytest.param(("12/*",), marks=pytest.mark.slow)],
    ids=["part", "finest level"],
)
def test_a_bank_is_mended_when_its_tiles_come_back(skin, missing):
    path, complete = skin
    tiles = {tile: tile.read_bytes() for pattern in missing for tile in path.parent.glob(f"HE_files/{pattern}")}
    for tile in tiles:
        tile.unlink()
    bank = build_bank(path, **BUILD)
    assert bank.signals() != complete.signals()
    assert "could not be read" in str(bank.summary()["warnings"])
    before = bank.path.read_bytes()
    assert build_bank(path, **BUILD).path.read_bytes() == before
    for tile, data in tiles.items():
        tile.write_bytes(data)
    mended = build_bank(path, **BUILD)
    assert mended.signals() == complete.signals()
    assert not mended.summary()["warnings"]


@pytest.mark.slow
def test_a_piece_that_the_thumbnail_lacks_is_unreadable_and_not_glass(tmp_path):
    pixels = np.full((1000, 2040, 3), 255, np.uint8)
    pixels[100:400, 100:400] = pixels[600:900, 1600:1900] = tissue(300, 300)
    path = write_deep_zoom(tmp_path / "HE.dzi", pixels)
    for tile in tmp_path.glob("HE_files/11/[67]_[23].png"):
        tile.unlink()
    assert build_bank(path, mpp=1, max_anchors=1).summary()["excluded_mm2"]["unreadable"] >= 0.09


def test_a_size_with_half_a_pixel_is_rounded_up(pyramid):
    whole = slide_info(pyramid)
    pyramid.write_text(pyramid.read_text().replace(f'Width="{whole["width"]}"', f'Width="{whole["width"] - 0.5}"'))
    assert ".5" in pyramid.read_text() and slide_info(pyramid) == whole
