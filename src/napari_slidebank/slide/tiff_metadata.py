"""The few things that we take from each vendor's metadata. The rest may name a patient, and is left in the file."""

import logging
import re
from xml.etree.ElementTree import Element

from defusedxml import ElementTree
from tifffile import PHOTOMETRIC, RESUNIT, TiffFile, TiffPageSeries

from ..core.boxes import Box
from .pixel_size import in_microns
from .planes import Size
from .tiff_layout import size_of

COLOR_MODELS = {PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, PHOTOMETRIC.SEPARATED}

# That warning quotes the whole description.
logging.getLogger("tifffile").addFilter(lambda record: "coercing invalid ASCII" not in record.getMessage())


def mend_description(tiff: TiffFile) -> None:
    """tifffile drops a description with one byte of another encoding, and with it the format and the pixel size."""
    if isinstance(stored := tiff.pages.first.tags.valueof("ImageDescription"), bytes):
        tiff.pages.first.description = stored.decode(errors="replace").rstrip("\0")


def stated_mpp(tiff: TiffFile, base: TiffPageSeries) -> tuple[float, float] | None:
    page = base.keyframe
    if tiff.is_philips:  # tiffslide takes the first spacing in the file, which can be the macro image's
        images = ElementTree.fromstring(tiff.philips_metadata or "").iterfind(".//*[@ObjectType='DPScannedImage']")
        scan = next(one for one in images if one.findtext("*[@Name='PIM_DP_IMAGE_TYPE']") == "WSI")
        spacing = scan.findtext(".//*[@Name='DICOM_PIXEL_SPACING']", "").replace('"', " ").split()
        return in_microns(spacing[1], spacing[0], "mm") if len(spacing) == 2 else None
    if page.description.startswith("Aperio") and (match := re.search(r"\|\s*MPP\s*=\s*([^|]+)", page.description)):
        return in_microns(match[1], match[1])
    if (ome := _ome_pixels(tiff, base)) is not None and (across := ome.get("PhysicalSizeX")):
        unit = ome.get("PhysicalSizeXUnit", "µm")
        if down := ome.get("PhysicalSizeY"):
            return in_microns(across, down, unit, ome.get("PhysicalSizeYUnit", "µm"))
        return in_microns(across, across, unit)
    x, y = (page.tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution"))
    if not (x[0] and y[0]):
        return None
    units: dict[int, str] = {unit: unit.name for unit in RESUNIT}
    units[RESUNIT.NONE] = str((tiff.imagej_metadata or {}).get("unit"))
    # Writers that know no resolution put one pixel per inch.
    if x[0] == x[1] and page.resolutionunit == RESUNIT.INCH:
        return None
    return in_microns(x[1] / x[0], y[1] / y[0], units.get(page.resolutionunit, ""))


def is_color(base: TiffPageSeries) -> bool:
    """Whether the file says that its samples are the colors of one picture."""
    page = base.keyframe
    ramps = page.colormap if page.photometric == PHOTOMETRIC.PALETTE else None
    # A gray or single-hue palette is only a way to display one channel.
    has_hues = ramps is not None and len({tuple(ramp) for ramp in ramps if ramp.any()}) > 1
    return (page.photometric in COLOR_MODELS or has_hues) and ("C" not in base.axes or len(base) == 1)


def channel_names(tiff: TiffFile, base: TiffPageSeries) -> list[str]:
    if tiff.is_qpi or tiff.is_scn:  # These store brightfield as RGB, never as separate channels.
        return ["dye"]
    channels = [] if (ome := _ome_pixels(tiff, base)) is None else ome.findall("{*}Channel")
    return [channel.get("Fluor") or channel.get("Name", "") for channel in channels]


def leica_regions(tiff: TiffFile) -> tuple[Size, list[tuple[TiffPageSeries, Box]]]:
    """The glass slide and its scanned regions, in nanometers. tiffslide fails on a file without a macro image."""
    (collection,) = ElementTree.fromstring(tiff.scn_metadata or "").findall("{*}collection")
    size = int(collection.attrib["sizeX"]), int(collection.attrib["sizeY"])
    views = collection.iterfind("{*}image/{*}view")
    boxes = [Box(*(int(view.attrib[name]) for name in ("offsetX", "offsetY", "sizeX", "sizeY"))) for view in views]
    images = list(zip(tiff.series, boxes, strict=False))
    return size, [(series, box) for series, box in images if box != (0, 0, *size)] or images


def _ome_pixels(tiff: TiffFile, base: TiffPageSeries) -> Element | None:
    if not tiff.ome_metadata:
        return None
    images = ElementTree.fromstring(tiff.ome_metadata).iterfind("{*}Image/{*}Pixels")
    alike = (one for one in images if (one.get("SizeX"), one.get("SizeY")) == tuple(map(str, size_of(base))))
    own = (series for series in tiff.series if size_of(series) == size_of(base))
    return next((pixels for pixels, series in zip(alike, own, strict=False) if series is base), None)
