"""An open bank: its current view, its slide, and the user's reviews."""

import copy
import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import shapely

from ..bank.arrays import pack_image
from ..bank.files import NETWORK_ROOTS, find_bank, unfinished_path
from ..bank.records import Status
from ..bank.store import Store
from ..bank.tissue_map import TumorMaps
from ..bank.work import Region, Review
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.files import is_writable, note_input, path_text
from ..core.scales import PATCH_PX
from ..language.regions import no_region, region_meant
from ..slide import Slide, is_slide_path, open_slide, open_where
from .build_output import BuildOutput
from .snapshot import Snapshot
from .view import EvidenceView

THE_VIEW = "the view"  # the name of a box that is asked about
LARGEST_MAP_BYTES = 2**30  # unpacked; a whole glass slide of tissue takes about 300 MB


class Bank:
    """A finished bank. It holds no file open, so it needs no closing and can be used from any thread."""

    def __init__(self, path: str | Path) -> None:
        self.path = _bank_of(Path(path)) if is_slide_path(path) else Path(path).absolute()
        if self.path.suffix == ".unfinished" or (not self.path.exists() and unfinished_path(self.path).exists()):
            raise SlideBankError(f"The build of {self.path.name} is unfinished; build it again to resume.")
        self.store = Store(self.path)
        self.region: str | None = None
        self.unnamed: Region | None = None  # that region, where the bank does not hold it
        self._views = [self._read_view()]  # shared with the copies that are limited to a region
        self._slide_path: Path | None = None
        self._slide_changed = 0
        self._scene: int | None = None
        last_seen = Path(self._views[0].slide.path)
        note_input(self.path.parent / last_seen.name)
        if not last_seen.as_posix().startswith(NETWORK_ROOTS):
            note_input(last_seen)

    @property
    def view(self) -> EvidenceView:
        """The evidence as it is now, whoever changed it last."""
        whole = self.whole_view
        return whole.within(self.unnamed or self._region_of(whole, self.region)) if self.region else whole

    @property
    def whole_view(self) -> EvidenceView:
        if self._views[0].revision != self.store.revision():
            self._views[0].forget()
            self._views[0] = self._read_view(self._views[0].build)
        return self._views[0]

    def within(self, region: str | Region | Box | None) -> "Bank":
        """The same bank, whose view is limited to a region or a box or, with None, is not."""
        if isinstance(region, Box):
            if not region.intersection(self.whole_view.slide.box):
                raise SlideBankError(
                    "That box covers no part of the slide; give x, y, width and height in level-0 pixels."
                )
            region = Region(name=THE_VIEW, geometry=shapely.box(*region.edges).wkt)
        limited = copy.copy(self)
        limited.unnamed = region if isinstance(region, Region) else None
        found = self._region_of(self.whole_view, region) if isinstance(region, str) else limited.unnamed
        limited.region = found.name if found else None
        return limited

    def _region_of(self, view: EvidenceView, name: str) -> Region:
        names = list(view.work.region_names.values())
        if region := view.region_called(name) or view.region_called(region_meant(name)):
            return region
        raise SlideBankError(no_region(name, names))

    def _read_view(self, built: BuildOutput | None = None) -> EvidenceView:
        """Read again if another process changed the bank meanwhile, so that a view never mixes two builds."""
        while True:
            view = EvidenceView(Snapshot.read(self.store, built, self._take_picture))
            sound = view.build is built or _has_sound_map(view)
            if view.revision == self.store.revision():
                break
        if not sound:
            raise SlideBankError(f"{self.path.name} holds a damaged tissue map; move it away and build anew.")
        return view

    @property
    def writable(self) -> bool:
        return is_writable(self.path) and is_writable(self.path.parent)

    def signal_name(self, text: str) -> str:
        return self.whole_view.ontology.key_for(text)

    def review(self, signal: str, status: Status | None = None, *, anchor: str | None = None, note: str = "") -> None:
        view = self.view
        if anchor is not None and anchor not in view.anchors:
            raise SlideBankError(f"This bank has no anchor called {anchor}.")
        if status not in (None, "present", "absent", "unknown"):
            raise SlideBankError(f"A status is present, absent or unknown, not {status}.")
        within = view.region.geometry if view.region and anchor is None else None
        review = Review(
            signal=self.signal_name(signal), anchor=anchor, within=within, status=status, note=note, given_by="user"
        )
        if anchor and view.anchors[anchor].origin == "map":  # which would otherwise go when the map changes
            self.store.add_anchors([(view.anchors[anchor], {})])
        self.store.add_step(review)

    def set_has_tumor(self, has_tumor: bool | None) -> None:
        """Record the user's word on all the tissue in view. None takes it back, so that the model's call stands."""
        word: Status | None = None if has_tumor is None else "present" if has_tumor else "absent"
        said = [one for one in self.view.standing_reviews if one.signal == "tumor" and one.status and not one.anchor]
        # Agreeing with a slide list makes the word the user's own, which the list cannot take back.
        if word and not (self.view.has_said_of_tumor(word) and said[-1].given_by == "user"):
            self.review("tumor", word)
        elif not word and self.view.tumor_word:
            self.store.add_step(
                Review(signal="tumor", within=region.geometry if (region := self.view.region) else None, withdrawn=True)
            )
        self.keep_pictures()

    def keep_pictures(self) -> None:
        """Store those of the anchors from the map and from looks, so that the bank shows them without its slide."""
        view, stored = self.view, self.store.image_names()
        anchors = [anchor for anchor in view.anchors.values() if anchor.origin in ("map", "look")]
        boxes = {one.id: one.box for one in anchors} | {patch.id: patch.box for one in anchors for patch in one.patches}
        if missing := {item: box for item, box in boxes.items() if item not in stored}:
            with suppress(SlideBankError):  # they are taken when they are first shown with the slide at hand
                self._take_pictures(missing)

    def _take_picture(self, item: str, box: Box) -> bytes:
        return self._take_pictures({item: box})[item]

    def _take_pictures(self, boxes: Mapping[str, Box]) -> dict[str, bytes]:
        settings, known = self.whole_view.settings, self._slide_path
        # Once the slide has been found, a stroke need not wait for its content to be checked again.
        is_known = known and known.exists() and known.stat().st_mtime_ns == self._slide_changed
        with (
            open_slide(known, mpp=settings.mpp, icc=settings.icc, scene=self._scene)
            if known and is_known
            else self.open_slide() as slide
        ):
            self._slide_changed = slide.path.stat().st_mtime_ns
            pictures = {item: pack_image(slide.read(box, (PATCH_PX, PATCH_PX))) for item, box in boxes.items()}
        if self.writable:
            self.store.put_images(pictures)
        return pictures

    def remember_slide(self, slide: Slide) -> None:
        """Note where the slide is now. A read-only bank remembers it only while it is open."""
        self._slide_path, self._scene, record = slide.path.absolute(), slide.scene, self.whole_view.slide
        if record.path != path_text(self._slide_path) and self.writable:
            self.store.put({"slide": record.model_copy(update={"path": path_text(self._slide_path)})})

    def open_slide(self) -> Slide:
        """The bank's slide: where it was last seen, or found by content beside that place or the bank."""
        view = self.whole_view
        last_seen = self._slide_path or Path(os.path.normpath(view.slide.path))

        def is_ours(slide: Slide) -> bool:
            return slide.width == view.slide.width and slide.fingerprint == view.slide.fingerprint

        for candidate in _places_to_look(last_seen, self.path.parent, trusted=self._slide_path is not None):
            with suppress(SlideBankError, OSError, ValueError):
                if is_slide_path(candidate) and (candidate.is_file() or candidate.is_dir()):
                    slide = open_where(candidate, is_ours, mpp=view.settings.mpp, icc=view.settings.icc)
                    if slide:
                        self._slide_path, self._scene = candidate, slide.scene
                        return slide
        raise SlideBankError(
            f"This needs the slide, last seen at {last_seen}; put the slide and {self.path.name} in one folder."
        )


def _places_to_look(last_seen: Path, bank_folder: Path, trusted: bool) -> Iterator[Path]:
    # A path from a stranger's bank must not make us contact a file server.
    is_local = trusted or not last_seen.as_posix().startswith(NETWORK_ROOTS)
    folders = dict.fromkeys([last_seen.parent, bank_folder] if is_local else [bank_folder])
    yield from (folder / last_seen.name for folder in folders)
    for folder in reversed(folders):
        with suppress(OSError, ValueError):  # a folder of another computer, or one closed to this user
            yield from sorted(folder.iterdir())


def _has_sound_map(view: EvidenceView) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(view.store.get("map"))) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_MAP_BYTES:
                return False
        built, shape = view.built_map, view.grid.shape
        _ = view.build.patterns  # read with the map, or a later rebuild would give this view another build's
        return (
            built.state.shape == shape
            and built.levels.shape == (len(built.classes), *shape)
            and built.state.dtype == built.levels.dtype == np.uint8
            and set(built.classes) <= view.ontology.signals.keys()
            and (built.tumor is None or _has_sound_tumor(built.tumor, shape))
        )
    except SlideBankError:
        raise
    except Exception:  # damaged bytes can fail anywhere inside zipfile or numpy
        return False


def _has_sound_tumor(tumor: TumorMaps, shape: tuple[int, int]) -> bool:
    planes = (tumor.if_present, np.uint8), (tumor.suspicious, bool)
    return all(plane.shape == shape and plane.dtype == kind for plane, kind in planes)


def _bank_of(slide_path: Path) -> Path:
    if slide := open_where(slide_path, find_bank):
        with slide:
            return find_bank(slide) or slide_path
    raise SlideBankError(f"{slide_path.name} has no finished bank; build one first (`slidebank build`).")
