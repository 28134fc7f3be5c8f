"""Step 1: the mapper's look at all the tissue."""

from functools import partial

import numpy as np

from ..bank.arrays import pack_arrays, unpack_arrays
from ..bank.grid import Grid, Mask, Values
from ..bank.records import Point
from ..bank.store import Store
from ..core.progress import Monitor
from ..models.threads import in_parallel
from ..slide import Slide
from ..tissue.blocks import look_at_block
from ..tissue.mapper import Mapper
from ..tissue.mapper_output import MapperOutput
from ..tissue.overview import Overview
from .events import BlockMapped


def survey(
    slide: Slide,
    grid: Grid,
    overview: Overview,
    inside: Mask,
    mapper: Mapper,
    store: Store | None,
    monitor: Monitor,
    start_at: Point | None = None,
) -> MapperOutput:
    """Look at the squares in `inside`. Blocks are stored as they come, so that a later run resumes."""
    wanted, side = np.asarray(grid.by_spot(inside).any(axis=(2, 3))), grid.card.spot_squares
    wanted &= overview.worth_reading(grid)
    corners = _blocks(wanted, mapper.block_spots, np.divide(grid.square_at(start_at), side) if start_at else None)
    names = {corner: "spots/{:05}_{:05}".format(*corner) for corner in corners}
    stored = set()
    if store:  # what could not be read before may have come back
        stored = {name for name in store.names("spots/") if not len(unpack_arrays(store.get(name))["unreadable"])}
    fresh = in_parallel(
        partial(look_at_block, slide, grid, mapper, wanted, overview.on_clear_glass),
        [corner for corner in names if names[corner] not in stored],
    )
    output = MapperOutput(grid, mapper.classes, inside)
    for done, (corner, name) in enumerate(names.items(), 1):
        block = unpack_arrays(store.get(name)) if store and name in stored else next(fresh)
        output.add(block)
        if len(block["spots"]):
            if store and name not in stored:
                store.put({name: pack_arrays(compress=False, **block)})
            monitor.emit(BlockMapped((corner[0] * side, corner[1] * side), output.preview(corner, mapper.block_spots)))
        monitor.step("Mapping the tissue", done, len(names))
    fresh.close()
    return output


def _blocks(wanted: Mask, block_spots: int, first_spot: Values | None) -> list[tuple[int, int]]:
    """The first spot of each block: in reading order, or outward from the tissue that is nearest to `first_spot`."""
    spots = np.argwhere(wanted)
    if first_spot is not None:
        spots = spots[np.linalg.norm(spots - first_spot, axis=1).argsort()]
    corners = dict.fromkeys((row, col) for row, col in (spots // block_spots * block_spots).tolist())
    return sorted(corners) if first_spot is None else list(corners)
