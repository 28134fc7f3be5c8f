import asyncio
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from slides import corrupt_tile, difference, tissue, write_deep_zoom, write_svs
from tifffile.zarr import ZarrTiffStore

from napari_slidebank.core.boxes import Box
from napari_slidebank.core.errors import SlideBankError, UnreadableRegion
from napari_slidebank.slide import open_slide
from napari_slidebank.slide.bicubic import bicubic


@pytest.fixture(scope="module", params=[(1, 4, 16), (1,)], ids=["pyramid", "flat"])
def large(request, tmp_path_factory):
    truth = tissue(3003, 2507, grain=120)
    path = tmp_path_factory.mktemp("large") / "slide.svs"
    with open_slide(
        write_svs(path, truth, downsamples=request.param, compression="zlib", compressionargs={"level": 1})
    ) as slide:
        yield slide, Image.fromarray(truth)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 600), st.integers(0, 400), st.integers(40, 2400), st.integers(40, 2100), st.floats(0.9, 30))
def test_a_box_is_the_same_tissue_at_every_level(large, x, y, width, height, shrink):
    slide, truth = large
    box, size = Box(x, y, width, height), (round(width / shrink), round(height / shrink))
    assert difference(slide.read(box, size), np.array(truth.resize(size, Image.Resampling.BICUBIC, box.edges))) < 1


@pytest.mark.parametrize("corner", range(100, 104))
@pytest.mark.parametrize("side", [400, 190, 100, 27])
def test_a_box_between_the_pixels_of_a_level_is_not_shifted(tmp_path, corner, side):
    pixels = np.full((603, 601, 3), 200, np.uint8)
    pixels[256:352, 256:352] = 40
    with open_slide(write_svs(tmp_path / "a.svs", pixels, quality=100)) as slide:
        ink = 200.0 - slide.read(Box(corner, corner, 400, 400), (side, side))[..., 1]
    centers = corner + (np.arange(side) + 0.5) * 400 / side
    assert [np.average(centers, weights=ink.sum(axis)) for axis in (0, 1)] == pytest.approx([304, 304], abs=0.25)


def test_thumbnail_has_no_white_rim_and_is_never_enlarged(large):
    slide, truth = large
    assert np.abs(slide.thumbnail(150).astype(int) - truth.resize((150, 125))).max() < 16
    assert slide.thumbnail(9000).shape == (2507, 3003, 3)


def test_pyramid_is_the_same_tissue_at_every_level(large):
    slide, truth = large
    levels = slide.pyramid()
    assert max(levels[-1].shape) <= 2048
    for level in levels:
        factor = round(slide.width / level.shape[1])
        assert difference(level[20:150, 30:180].compute(), np.array(truth.reduce(factor))[20:150, 30:180]) == 0


def test_a_view_decodes_only_its_own_part_without_task_fusion(tmp_path):
    truth = tissue(2048, 1024)
    tifffile.imwrite(tmp_path / "a.tif", truth, tile=(256, 256))
    with open_slide(tmp_path / "a.tif") as slide, dask.config.set({"optimization.fuse.active": False}):
        [level] = slide.pyramid()
        assert difference(np.asarray(level[10:300, 20:400]), truth[10:300, 20:400]) == 0
        assert slide._source.planes[0].decode.cache_info().misses == 4
        for index in (np.s_[-5:], np.s_[::7, 3], np.s_[..., 1], np.s_[9:3], np.s_[1000:5000, :8, 1:]):
            assert np.array_equal(level[index].compute(), truth[index])


def test_outside_the_slide_is_glass(svs):
    with open_slide(svs) as slide:
        corner = slide.read(Box(-50, -50, 100, 100), (100, 100))
        assert corner[:50].min() == corner[:, :50].min() == 255
        assert corner[50:, 50:, 1].max() < 230
        assert slide.read(Box(5000, 5000, 999, 999), (64, 64)).min() == 255
        assert slide.read(Box(-(10**6), -(10**6), 2 * 10**6, 2 * 10**6), (8, 8)).min() >= 254


@pytest.mark.parametrize(("side", "is_level_0"), [(120, False), (121, True)])
def test_a_level_may_be_a_fifth_coarser_than_asked(svs, side, is_level_0):
    corrupt_tile(svs, 0, page=0 if not is_level_0 else 2)
    with open_slide(svs) as slide:
        assert slide.read(Box(0, 0, 400, 400), (side, side))[..., 1].max() < 230


def test_a_corrupt_tile_fails_alone_and_is_white_on_screen(svs, pixels):
    corrupt_tile(svs, 0)
    with open_slide(svs) as slide:
        with pytest.raises(UnreadableRegion, match="x=0, y=0"):
            slide.read(Box(200, 200, 100, 100), (100, 100))
        assert difference(slide.read(Box(256, 0, 100, 100), (100, 100)), pixels[:100, 256:356]) < 3
        for view in (slide.thumbnail(640), slide.pyramid()[0].compute()):
            assert view[:256, :256].min() == 255
            assert difference(view[256:], pixels[256:]) < 3


@pytest.mark.slow
def test_memory_is_bounded_without_a_pyramid(tmp_path):
    path, side = tmp_path / "flat.tif", 9216
    tiles = (np.full((512, 512, 3), 90, np.uint8) for _ in range(18 * 18))
    tifffile.imwrite(path, tiles, shape=(side, side, 3), dtype="uint8", tile=(512, 512), compression="jpeg")
    with open_slide(path) as slide:
        tracemalloc.start()
        thumbnail = slide.thumbnail(500)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert (thumbnail == 90).all()
    assert peak < side * side * 3 / 3


def test_first_use_from_several_threads(svs, by_openslide):
    boxes = [Box(x, y, 200, 200) for x in range(0, 400, 50) for y in range(0, 300, 100)]
    with open_slide(svs) as slide, ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda box: slide.read(box, (200, 200)), boxes))
    assert max(difference(patch, by_openslide(svs, box)) for patch, box in zip(found, boxes, strict=True)) < 0.5


def test_pixels_come_from_tiffslides_store_also_inside_a_running_loop(svs, pixels, whole, monkeypatch):
    async def in_a_notebook():
        with open_slide(svs) as slide:
            return whole(slide)

    asked, get = [], ZarrTiffStore.get
    monkeypatch.setattr(ZarrTiffStore, "get", lambda store, key, *a, **k: asked.append(key) or get(store, key, *a, **k))
    assert difference(asyncio.run(in_a_notebook()), pixels) < 3
    assert any(key.startswith("0/") and key[-1].isdigit() for key in asked)  # only tiffslide's store has levels


def test_two_slides_share_no_dask_names(svs, tmp_path):
    with open_slide(svs) as first, open_slide(write_svs(tmp_path / "other.svs", tissue(640, 512, 1))) as second:
        assert len({level.name for level in first.pyramid() + second.pyramid()}) == 6


def test_a_closed_slide_says_so(svs):
    with open_slide(svs) as slide:
        pass
    with pytest.raises(SlideBankError, match="closed"):
        slide.read(Box(0, 0, 8, 8), (8, 8))


def test_reading_imports_no_viewer_or_network_libraries(svs, pixels):
    code = "import sys; from napari_slidebank.slide import *; [open_slide(one).thumbnail(9) for one in sys.argv[1:]]"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)", svs, write_deep_zoom(svs.parent / "a.dzi", pixels)]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not {"dask", "httpx2", "openslide", "pooch", "torch"} & set(modules.split())


@pytest.mark.parametrize("size", [(1, 1), (37, 90), (300, 211), (700, 650)])
@pytest.mark.parametrize("edges", [(0, 0, 640, 512), (3.4, 7.7, 601.2, 500.5)])
def test_the_bicubic_filter_is_pillows(pixels, size, edges):
    theirs = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC, box=edges))
    assert np.abs(bicubic(pixels, size, edges).astype(int) - theirs).max() <= 1
