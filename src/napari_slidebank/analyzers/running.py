"""Running an analyzer on some tiles. What it has done is stored as it comes and is never done again."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import ndimage

from ..bank.arrays import pack_arrays
from ..bank.grid import Mask, Values
from ..bank.records import SignOff
from ..bank.tables import COUNTING_TILE_UM, Table, TableCard, Tables, Tiles, pack_part
from ..bank.tissue_map import TissueMap
from ..core.boxes import Box, Pixels
from ..core.errors import Cancelled, SlideBankError, UnreadableRegion
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..models.threads import in_parallel
from ..slide import Slide
from ..tissue.blocks import read_spots
from ..vocabulary.measurements import Definition, confirmable
from .analyzer import Analyzer, analyzers

BLOCK_TILES = 4
SAVED_TOGETHER = 16  # blocks
TUMOR_ODDS = 3  # a tile of tumor is this much likelier to be sampled


class Runner:
    def __init__(self, analyzer: Analyzer, tables: Tables, slide: Slide) -> None:
        self._analyzer, self._tables, self._slide, self._tiling = analyzer, tables, slide, tables.tiling
        self._prefix = f"tables/{analyzer.gives}/"
        card = TableCard(
            analyzer=type(analyzer).__name__,
            version=analyzer.version,
            inputs=tables.inputs,
            types=analyzer.types,
            tumor_type=analyzer.tumor_type,
            scored=analyzer.scored,
        )
        if tables.card(analyzer.gives) != card:
            if tables.store.names(self._prefix):
                tables.store.remove(self._prefix)
            tables.store.put({f"{self._prefix}card": card})

    @property
    def table(self) -> Table:
        table = self._tables.read(self._analyzer.gives)
        assert table
        return table

    def sample(self, built: TissueMap, monitor: Monitor) -> None:
        """Spread evenly over each class in turn, with more of what may be tumor. A small slide is counted whole."""
        area = self._tiling.count(built.teachable).ravel()
        tiles, count = np.flatnonzero(area), self._analyzer.sampled_tiles
        chances = np.ones(len(tiles))
        if len(tiles) > 1.3 * count:
            by_class = [self._tiling.count(built.winners == index).ravel() for index in range(len(built.classes))]
            tumor = (
                built.tumor.if_present > 127
                if built.tumor
                else built.winners == (*built.classes, "tumor").index("tumor")
            )
            is_tumor = self._tiling.count(tumor & built.judged).ravel() > area / 4
            tiles = tiles[np.argsort(np.where(is_tumor, -1, np.argmax(by_class, axis=0))[tiles], kind="stable")]
            odds = area[tiles] ** 0.5 * np.where(is_tumor[tiles], TUMOR_ODDS, 1)
            chances = np.minimum(count * odds / odds.sum(), 1)
        chosen = np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0
        places = np.column_stack(np.divmod(tiles[chosen], self._tiling.shape[1]))
        wanted = np.zeros(self._tiling.shape, bool)
        wanted[tuple(places.T)] = True
        self.run(wanted, monitor)
        store, name = self._tables.store, f"{self._prefix}sample/{zlib.crc32(places.tobytes()):08x}"
        if name not in (earlier := store.names(f"{self._prefix}sample/")):  # a resumed build has it
            if earlier:
                store.remove(f"{self._prefix}sample/")
            store.put({name: pack_arrays(tiles=places, weights=1 / chances[chosen])})

    def cover(self, boxes: Sequence[Box], monitor: Monitor | None = None) -> Table:
        """The table, with all that lies in these boxes."""
        wanted = np.zeros(self._tiling.shape, bool)
        for box in boxes:
            wanted[self._tiling.under(box)] = True
        self.run(wanted, monitor or Monitor())
        return self.table

    def run(self, wanted: Mask, monitor: Monitor) -> None:
        if not (blocks := list(_blocks(wanted & ~self.table.counted))):
            return
        runners = [self, *(Runner(other, self._tables, self._slide) for other in self._analyzer.brings)]
        find = self._analyzer.load_for(self._slide)
        results, done = in_parallel(partial(self._look, find), blocks), list[tuple[Tiles, list[Values]]]()
        try:
            for count, (tiles, found) in enumerate(results, 1):
                if found:
                    done.append((tiles, found))
                if len(done) >= SAVED_TOGETHER:
                    self._save(runners, done)
                    done = []
                monitor.step(f"Counting {self._analyzer.gives}", count, len(blocks))
        finally:
            results.close()
            if done:
                self._save(runners, done)

    def _save(self, runners: Sequence["Runner"], blocks: Sequence[tuple[Tiles, list[Values]]]) -> None:
        """A part for each block, so that a table's rows have one order however often its count was stopped."""
        parts = {}
        for tiles, found in blocks:
            for runner, objects in zip(runners, found, strict=True):
                name = "{}found/{:05}_{:05}".format(runner._prefix, *tiles[0])
                parts[name] = pack_part(tiles, objects, runner._analyzer.features)
        self._tables.store.put(parts)

    def _look(self, find: Callable[[Pixels], Sequence[Values]], tiles: Tiles) -> tuple[Tiles, list[Values]]:
        """The objects for each table. What cannot be read stays uncounted."""
        grid, side, rim = self._tiling.grid, self._analyzer.tile_px, self._analyzer.margin_px
        corner, spots = tiles.min(axis=0) - rim / side, COUNTING_TILE_UM / grid.card.spot_um
        size, found = np.ptp(tiles, axis=0) + 1 + 2 * rim / side, []
        with suppress(UnreadableRegion):
            (row, col), (rows, cols) = corner * spots, size * spots
            for objects in find(read_spots(self._slide, grid, row, col, rows, cols, side / spots)):
                in_tiles = objects[:, :2] / side + corner[::-1]
                objects[:, :2] = in_tiles * COUNTING_TILE_UM / grid.mpp
                own = (np.floor(in_tiles + 1e-4)[:, None, ::-1] == tiles).all(axis=2).any(axis=1)
                found.append(objects[own & (objects[:, :2] < (grid.width, grid.height)).all(axis=1)])
        return tiles, found


def _blocks(wanted: Mask) -> Iterator[Tiles]:
    """Tiles that touch share their margins, up to a block."""
    for row, col in np.unique(np.argwhere(wanted) // BLOCK_TILES, axis=0) * BLOCK_TILES:
        groups, count = ndimage.label(wanted[row : row + BLOCK_TILES, col : col + BLOCK_TILES])
        yield from (np.add(np.argwhere(groups == number), (row, col)) for number in range(1, count + 1))


def analyze(bank: Bank, name: str, monitor: Monitor) -> None:
    """All that it wants of the tissue in view. Where that is done, it needs neither the slide nor a model."""
    settings = bank.view.settings
    if not (analyzer := analyzers(settings.stain).get(name)):
        known = ", ".join(analyzers(settings.stain))
        raise SlideBankError(f"On this slide's stain, {settings.stain_name}, {name} cannot be counted; {known} can.")
    if (mpp := max(settings.mpp)) > analyzer.coarsest_mpp:
        raise SlideBankError(f"At {mpp:.2f} µm per pixel this scan is too coarse to show {name}; scan it at 40x.")
    for one in (analyzer, *analyzer.brings):  # a stopped run may have left the others behind
        _complete(bank, one, monitor)


def _complete(bank: Bank, analyzer: Analyzer, monitor: Monitor) -> None:
    view, name = bank.view, analyzer.gives
    table, wanted = view.table(name), view.build.tables.tiling.count(analyzer.wanted(view)) > 0
    # The user's threshold and calls rest on the scores, so only a rebuild replaces a finished table of them.
    if table and (table.card.scored or table.card.version == analyzer.version) and table.counted[wanted].all():
        return
    if not bank.writable:
        raise SlideBankError(f"{bank.path.name} is read-only, so it cannot keep the {name}.")
    with bank.open_slide() as slide:
        runner = Runner(analyzer, view.build.tables, slide)
        if analyzer.sampled_tiles and view.region and not runner.table.weights.any():
            runner.sample(view.built_map, monitor)  # so that the rest of the slide keeps its estimates
        runner.run(wanted, monitor)


def analyze_unasked(bank: Bank, measurements: Sequence[Definition], monitor: Monitor) -> str:
    """Look for the candidates that some measurements count. Returns why that cannot be done, or nothing."""
    for name in {one.table for one in measurements} & confirmable().keys() & analyzers(bank.view.settings.stain).keys():
        if any(one.evidence for one in bank.store.entries("sign-off", SignOff, last=1)):
            advice = f"Looking for {name} would end this slide's sign-off, so find them yourself (`slidebank {name}`)."
            return "" if bank.view.table(str(name)) else advice
        try:
            analyze(bank, str(name), monitor)
        except Cancelled:
            raise
        except SlideBankError as error:
            return str(error)
    return ""
