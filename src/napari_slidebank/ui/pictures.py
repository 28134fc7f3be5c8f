"""Small pictures of places."""

from contextlib import suppress

import numpy as np
from PIL import Image, ImageOps

from ..bank.arrays import unpack_image
from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .selection import Place
from .workspace import Workspace

THUMBNAIL_PX = 56


def picture_of(workspace: Workspace, place: Place) -> Pixels | None:
    """The bank's own picture, or else one from the slide. None if neither can be read."""
    view, slide = workspace.view, workspace.slide
    with suppress(SlideBankError):
        if view and place.item and (stored := view.store.image(place.item)):
            return unpack_image(stored)
        if slide:
            shrink = 3 * THUMBNAIL_PX / max(place.box.width, place.box.height)
            return slide.read(place.box, (int(place.box.width * shrink) or 1, int(place.box.height * shrink) or 1))
    return None


def thumbnail_of(workspace: Workspace, place: Place) -> Pixels | None:
    """Of its middle, since a long box would be a sliver."""
    pixels = picture_of(workspace, place)
    return None if pixels is None else np.asarray(ImageOps.fit(Image.fromarray(pixels), (THUMBNAIL_PX, THUMBNAIL_PX)))
