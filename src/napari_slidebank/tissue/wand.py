"""The nest or gland under a click, from the pixels around it.

It compares the tissue with that at the click, and asks for no class, so it also works where the map is wrong.
"""

from functools import cache

import numpy as np
import shapely
from scipy import ndimage
from scipy.special import softmax
from skimage import color, measure, morphology, segmentation, transform

from ..bank.contours import contour
from ..bank.grid import Mask, Values
from ..bank.records import Point
from ..core.boxes import Box, Pixels
from ..core.errors import SlideBankError
from ..core.head_file import HeadFile
from ..models.network import Network, load_network
from ..slide import Slide

SIDE_UM, STEP_UM = 448, 4  # the pixels are read at 1 µm, and compared in steps
SEED_UM, BLUR_UM, SURROUNDINGS_UM = 10, 6, 40
DIMENSIONS, STAIN_WEIGHT = 12, 0.6
# In standard deviations of the tissue around the click. The tolerance falls with distance, which stems leaks.
TOLERANCE, TOLERANCE_PER_UM = 0.85, 0.002
REFINEMENTS, BORDER_AT = 3, 0.55  # of the way from the nest's features to those of its surroundings
LUMEN_LINED = 0.5  # the share of its rim that a gland must line
HOLE_UM, SPUR_UM = 60, 10  # narrower holes are filled, and spurs of a smaller radius are cut off
NECK = 1.5  # a nest is parted from the next where it is this many times narrower than both
NO_TISSUE = "There is no tissue there for the wand to take."


def nest_at(slide: Slide, mpp: tuple[float, float], point: Point) -> shapely.Geometry:
    """Its outline in level-0 pixels, with any lumen. It reaches at most half of `SIDE_UM` from the point."""
    if not (bounds := Box(0, 0, slide.width, slide.height)).contains(*point):
        raise SlideBankError(f"The point x {point[0]:.0f}, y {point[1]:.0f} lies off the slide.")
    reach = np.divide(SIDE_UM / 2, mpp)
    box = Box.from_edges(*(point - reach).tolist(), *(point + reach).tolist())
    polygons, _ = contour(_find_nest(slide.read(box, (SIDE_UM, SIDE_UM))))
    step = np.array((box.width, box.height)) * STEP_UM / SIDE_UM
    nest = shapely.transform(shapely.union_all(polygons), lambda points: points * step + box[:2])
    return nest.intersection(shapely.box(*bounds.edges))


def _find_nest(pixels: Pixels) -> Mask:
    """The nest in the middle of a square picture at 1 µm per pixel, in steps of `STEP_UM`."""
    features, glass = _features(pixels)
    distance_um = np.linalg.norm(np.indices(glass.shape) - (len(glass) - 1) / 2, axis=0) * STEP_UM
    clicked = _with_wall(distance_um <= SEED_UM, glass)
    difference = np.linalg.norm(features - features[clicked & ~glass].mean(axis=0), axis=2)

    def flood(alike: Mask) -> Mask:
        return _joined_to(clicked, ndimage.binary_opening(alike & ~glass) & (distance_um < SIDE_UM / 2 - STEP_UM))

    nest = flood(difference < TOLERANCE - TOLERANCE_PER_UM * distance_um)
    # One spot shows little of a nest, so the mean of all that was taken is then set against its surroundings.
    for _ in range(REFINEMENTS):
        around = ndimage.distance_transform_edt(~nest, STEP_UM) < SURROUNDINGS_UM
        if not (around := around & ~nest & ~glass & (difference > TOLERANCE)).any():
            break
        own = features[nest & ~glass].mean(axis=0)
        outward = features[around].mean(axis=0) - own
        nest = flood((features - own) @ outward < BORDER_AT * outward @ outward)
    nest = _up_to_necks(_with_lumina(nest, glass), clicked)
    return _joined_to(clicked, ndimage.gaussian_filter(nest.astype(np.float32), 1) > 0.5)


@cache
def _shipped_network() -> tuple[Network, list[str]]:
    """The network and its classes. A bank's own head may have no fine features."""
    head = HeadFile.read()
    return load_network(head.data, len(head.card.classes)), head.card.classes


def _features(pixels: Pixels) -> tuple[Values, Mask]:
    """For each step, the network's fine features and the stains' densities; and whether it is glass or a lumen."""
    (network, classes), shape = _shipped_network(), (len(pixels) // STEP_UM,) * 2
    logits, _, _, fine = (output[0] for output in network.run(pixels[None]))
    likely = dict(zip(classes, softmax(logits, axis=0), strict=True))
    glass, empty = (transform.resize(one, shape) > 0.5 for one in (likely["glass"], likely["glass"] + likely["mucin"]))
    glass |= ndimage.binary_fill_holes(segmentation.clear_border(empty))  # a lumen, with what floats in it
    if glass.all():
        raise SlideBankError(NO_TISSUE)
    fine = _standardized(fine.transpose(1, 2, 0))
    rows = fine.reshape(-1, fine.shape[2])
    directions = np.linalg.eigh(rows.T @ rows)[1][:, -DIMENSIONS:]
    stains = color.rgb2hed(measure.block_reduce(pixels, (STEP_UM, STEP_UM, 1), np.mean) / 255)
    parts = []
    for planes in (transform.resize(fine @ directions, shape), _standardized(stains[..., :2])):
        weights, blur = ~glass[..., None] + 0.01, (BLUR_UM / STEP_UM, BLUR_UM / STEP_UM, 0)
        smooth = ndimage.gaussian_filter(planes * weights, blur) / ndimage.gaussian_filter(weights, blur)
        parts.append(smooth / (np.sqrt(smooth[~glass].var(axis=0).sum()) + 1e-6))
    return np.dstack([parts[0], STAIN_WEIGHT * parts[1]]) / np.hypot(1, STAIN_WEIGHT), glass


def _standardized(planes: Values) -> Values:
    return np.asarray((planes - planes.mean(axis=(0, 1))) / (planes.std(axis=(0, 1)) + 1e-6))


def _joined_to(seed: Mask, mask: Mask) -> Mask:
    return np.asarray(ndimage.binary_propagation(seed, mask=mask | seed))


def _with_wall(clicked: Mask, glass: Mask) -> Mask:
    """A click in a lumen means the gland around it."""
    lumen = _joined_to(clicked & glass, glass)
    if glass[clicked].mean() > 0.5 and lumen.sum() == segmentation.clear_border(lumen).sum():
        return np.asarray(ndimage.distance_transform_edt(~lumen, STEP_UM) <= SEED_UM)
    if glass[clicked].all():
        raise SlideBankError(NO_TISSUE)
    return clicked


def _with_lumina(nest: Mask, glass: Mask) -> Mask:
    spaces, count = ndimage.label(glass & ~nest)
    rims = spaces * ~ndimage.binary_erosion(spaces)
    lined = np.bincount(rims[ndimage.binary_dilation(nest, iterations=2)], minlength=count + 1)
    is_lumen = lined > LUMEN_LINED * np.bincount(rims.ravel(), minlength=count + 1)
    is_lumen[0] = False
    whole = nest | ndimage.binary_dilation(is_lumen[spaces], iterations=2)
    # A larger hole is other tissue, such as a nest within the stroma that was clicked.
    return np.asarray(morphology.remove_small_holes(whole, max_size=(HOLE_UM // STEP_UM) ** 2))


def _up_to_necks(nest: Mask, clicked: Mask) -> Mask:
    depth = np.log1p(ndimage.gaussian_filter(ndimage.distance_transform_edt(nest), 1))
    cores = measure.label(morphology.h_maxima(depth, np.log(NECK)))
    parts = segmentation.watershed(-depth, cores, mask=nest)
    own = nest & (parts == np.bincount(parts[clicked]).argmax())
    return np.asarray(morphology.isotropic_opening(own, min(SPUR_UM / STEP_UM, np.expm1(depth[own].max()) / 3)))
