import math
import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from slides import difference, reduced, tissue, write_svs

from napari_slidebank.core.errors import PixelSizeNeeded, SlideBankError
from napari_slidebank.slide import is_slide_path, open_slide


def fingerprint_of(path):
    with open_slide(path) as slide:
        return slide.fingerprint


@pytest.mark.parametrize("name", ["Präparat 1.SVS", "a::b.svs", "no suffix"])
def test_any_name_opens_as_the_same_slide(svs, name):
    assert fingerprint_of(shutil.copy(svs, svs.with_name(name))) == fingerprint_of(svs)


def test_a_name_that_starts_with_a_tilde_is_no_home_folder(svs, monkeypatch):
    monkeypatch.chdir(svs.parent)
    assert fingerprint_of(shutil.copy(svs, "~copy.svs")) == fingerprint_of(svs)


def test_fingerprint_sees_a_small_change_between_its_samples(tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.slide.tiff.READ_BUDGET", 2)
    monkeypatch.setattr("napari_slidebank.slide.source.SAMPLE_BYTES", 1)
    pixels = tissue(1024, 1024)
    first = write_svs(tmp_path / "a.svs", pixels)
    pixels[900:930, 900:930] = 0
    second = write_svs(tmp_path / "b.svs", pixels)
    for path in (first, second):
        path.write_bytes(path.read_bytes().ljust(4_000_000, b"\0"))
    assert fingerprint_of(first) != fingerprint_of(second)


def test_fingerprint_sees_one_pixel_of_an_uncompressed_file(tmp_path, monkeypatch):
    monkeypatch.setattr("napari_slidebank.slide.tiff.READ_BUDGET", 2**16)
    pixels = tissue(1024, 1024)
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    pixels[700, 700] = 0
    tifffile.imwrite(tmp_path / "b.tif", pixels)
    assert fingerprint_of(tmp_path / "a.tif") != fingerprint_of(tmp_path / "b.tif")


@pytest.mark.parametrize(
    ("options", "mpp"),
    [
        ({"resolution": (40000, 20000), "resolutionunit": "centimeter"}, (0.25, 0.5)),
        ({"resolution": (50800, 50800), "resolutionunit": "inch"}, (0.5, 0.5)),
        ({"resolution": (4, 4), "imagej": True, "metadata": {"unit": "micron"}}, (0.25, 0.25)),
        (
            {"ome": True, "metadata": {"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5}},
            (0.25, 0.5),
        ),
        ({"description": "Aperio Image Library\r\n640x512|MPP = 0,2520", "metadata": None}, (0.252, 0.252)),
        ({"resolution": (4, 4), "resolutionunit": "none"}, None),
        *(({"resolution": (dpi, dpi), "resolutionunit": "inch"}, None) for dpi in (72, 96, 300, 1200)),
    ],
)
def test_pixel_size_is_read_and_never_guessed(tmp_path, pixels, options, mpp):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    with open_slide(tmp_path / "a.tif") as slide:
        assert slide.mpp == (mpp and pytest.approx(mpp))


def test_an_invalid_unit_leaves_the_pixel_size_unknown(tmp_path, pixels):
    tifffile.imwrite(tmp_path / "a.tif", pixels, resolution=(20000, 20000), resolutionunit="centimeter")
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages.first.tags["ResolutionUnit"].overwrite(0)
    with open_slide(tmp_path / "a.tif") as slide:
        assert slide.mpp is None


@pytest.mark.parametrize(("stated", "words"), [(None, "no pixel size"), (352.8, "implausible pixel size of 352.8")])
def test_missing_pixel_size_is_asked_for(tmp_path, pixels, stated, words):
    path = write_svs(tmp_path / "a.svs", pixels, stated)
    with open_slide(path) as slide, pytest.raises(PixelSizeNeeded, match=f"{words}.*--mpp"):
        slide.require_mpp()


@pytest.mark.parametrize(("given", "mpp"), [(0.25, (0.25, 0.25)), ((0.25, 0.3), (0.25, 0.3))])
def test_given_pixel_size_wins(svs, given, mpp):
    with open_slide(svs, mpp=given) as slide:
        assert slide.require_mpp() == mpp


@pytest.mark.parametrize("mpp", [0, -1, 40, math.nan, math.inf, (0.5, 0.001)])
def test_implausible_given_pixel_size_is_refused(svs, mpp):
    with pytest.raises(SlideBankError, match="not plausible"):
        open_slide(svs, mpp=mpp)


@pytest.mark.parametrize("kind", ["svs", "ome.tif", "png", "jpg"])
def test_a_copy_cut_off_anywhere_is_refused(tmp_path, pixels, kind):
    path = tmp_path / f"a.{kind}"
    if kind == "svs":
        write_svs(path, pixels)
    elif kind == "ome.tif":
        with tifffile.TiffWriter(path) as tiff:
            tiff.write(pixels, tile=(128, 128), subifds=2)
            for factor in (2, 4):
                tiff.write(reduced(pixels, factor), tile=(128, 128), subfiletype=1)
    else:
        Image.fromarray(pixels).save(path)
    content = path.read_bytes()
    lengths = [*np.linspace(6, len(content) - 100, 30).astype(int)]
    if kind == "svs":
        with tifffile.TiffFile(path) as tiff:
            lengths += [page.offset + extra for page in tiff.pages for extra in (0, 1, 30, 200)]
    for length in lengths:
        path.write_bytes(content[:length])
        with pytest.raises(SlideBankError, match="cut off" if length > 6 else "cut off|damaged"):
            open_slide(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.svs", None, "No such file"),
        ("a.svs", b"", "is empty"),
        ("a.svs", b"<html>Sign in</html>", "not a slide"),
        ("a.vsi", b"II*\0", "Olympus VSI"),
        ("a.mrxs", b"\xff\xd8\xff", "needs its folder"),
        ("a.dcm", bytes(128) + b"DICM", "unsupported kind"),
    ],
)
def test_what_is_no_slide_names_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SlideBankError, match=cause):
        open_slide(tmp_path / name)


def test_slide_paths(tmp_path):
    assert [is_slide_path(name) for name in ("a.SVS", "a.ome.tif", "a.csv", tmp_path)] == [True, True, False, False]
    (tmp_path / "1.DCM").touch()
    assert is_slide_path(tmp_path)


def test_icc_profile_is_applied_on_request(tmp_path, pixels, svs, whole):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    tifffile.imwrite(tmp_path / "a.tif", pixels, iccprofile=red_and_blue_swapped)
    with open_slide(tmp_path / "a.tif") as plain, open_slide(tmp_path / "a.tif", icc=True) as managed:
        assert (plain.icc_applied, managed.icc_applied) == (False, True)
        assert difference(whole(plain), pixels) == 0
        for view in (whole(managed), managed.thumbnail(640), managed.pyramid()[0].compute()):
            assert difference(view, pixels[..., ::-1]) < 1
    with open_slide(svs, icc=True) as without_profile:
        assert not without_profile.icc_applied
