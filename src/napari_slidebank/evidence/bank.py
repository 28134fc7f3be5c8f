"""An open bank: its current view, its slide, and the user's reviews."""

import copy
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import shapely

from ..bank.arrays import pack_image
from ..bank.files import NETWORK_ROOTS, find_bank, unfinished_path
from ..bank.records import Status
from ..bank.store import Store
from ..bank.work import Region, Review
from ..core.boxes import Box
from ..core.errors import SlideBankError
from ..core.files import is_writable, note_input, path_text
from ..core.scales import PATCH_PX
from ..language.regions import no_region, region_meant
from ..models.threads import in_parallel
from ..slide import Slide, is_slide_path, open_slide, open_where
from .build_output import BuildOutput
from .snapshot import Snapshot
from .view import EvidenceView

THE_VIEW = "the view"  # the name of a box that is asked about


class _FoundSlide(NamedTuple):
    path: Path
    scene: int | None
    changed: int | None = None  # the file's time when its content was last checked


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
        self._found: _FoundSlide | None = None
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
            (earlier := self._views[0]).forget()
            (view := self._read_view(earlier.build)).reuse(earlier)
            self._views[0] = view
        return self._views[0]

    def within(self, region: str | Region | Box | None) -> "Bank":
        """The same bank, whose view is limited to a region or a box or, with None, is not."""
        if isinstance(region, Box):
            self.part_on_slide(region)
            region = Region(name=THE_VIEW, geometry=shapely.box(*region.edges).wkt)
        limited = copy.copy(self)
        limited.unnamed = region if isinstance(region, Region) else None
        found = self._region_of(self.whole_view, region) if isinstance(region, str) else limited.unnamed
        limited.region = found.name if found else None
        return limited

    def part_on_slide(self, box: Box) -> Box:
        if part := box.intersection(self.whole_view.slide.box):
            return part
        raise SlideBankError("That box covers no part of the slide; give x, y, width and height in level-0 pixels.")

    def _region_of(self, view: EvidenceView, name: str) -> Region:
        if region := view.region_called(name) or view.region_called(region_meant(name)):
            return region
        raise SlideBankError(no_region(name, list(view.work.region_names.values())))

    def _read_view(self, built: BuildOutput | None = None) -> EvidenceView:
        """Read again if another process changed the bank meanwhile, so that a view never mixes two builds."""
        while True:
            revision = self.store.revision()
            try:
                snapshot = Snapshot.read(self.store, revision, built, self._take_picture)
                if revision == self.store.revision():
                    return EvidenceView(snapshot)
            except SlideBankError:
                if revision == self.store.revision():
                    raise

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
        name, within = self.signal_name(signal), view.region_wkt if anchor is None else None
        review = Review(signal=name, anchor=anchor, within=within, status=status, note=note, given_by="user")
        if anchor and view.anchors[anchor].origin == "map":  # which would otherwise go when the map changes
            self.store.add_anchors([(view.anchors[anchor], {})])
        self.store.add_step(review)

    def set_has_tumor(self, has_tumor: bool | None) -> None:
        """Record the user's word on all the tissue in view. None takes it back, so that the model's call stands."""
        word: Status | None = None if has_tumor is None else "present" if has_tumor else "absent"
        view = self.view
        # Agreeing with a slide list makes the word the user's own, which the list cannot take back.
        if word and not (view.has_said_of_tumor(word) and view.tumor_reviews[-1].given_by == "user"):
            self.review("tumor", word)
        elif not word and view.tumor_word:
            self.store.add_step(Review(signal="tumor", within=view.region_wkt, withdrawn=True))
        self.keep_pictures()

    def keep_pictures(self) -> None:
        """Store those of the anchors from the map and from looks, so that the bank shows them without its slide."""
        anchors = [anchor for anchor in self.view.placed_anchors() if anchor.origin in ("map", "look")]
        stored = self.store.image_names()
        boxes = {one.id: one.box for one in anchors} | {patch.id: patch.box for one in anchors for patch in one.patches}
        if missing := {item: box for item, box in boxes.items() if item not in stored}:
            with suppress(SlideBankError):  # they are taken when they are first shown with the slide at hand
                self._take_pictures(missing)

    def _take_picture(self, item: str, box: Box) -> bytes:
        return self._take_pictures({item: box})[item]

    def _take_pictures(self, boxes: Mapping[str, Box]) -> dict[str, bytes]:
        with self.open_slide() as slide:
            jpegs = in_parallel(lambda box: pack_image(slide.read(box, (PATCH_PX, PATCH_PX))), boxes.values())
            pictures = dict(zip(boxes, jpegs, strict=True))
        if self.writable:
            self.store.put_images(pictures)
        return pictures

    def remember_slide(self, slide: Slide) -> None:
        """Note where the slide is now. A read-only bank remembers it only while it is open."""
        self._found, record = _FoundSlide(slide.path.absolute(), slide.scene), self.whole_view.slide
        if record.path != (path := path_text(self._found.path)) and self.writable:
            self.store.put({"slide": record.model_copy(update={"path": path})})

    def open_slide(self) -> Slide:
        """The bank's slide: where it was last seen, or found by content beside that place or the bank."""
        view, found = self.whole_view, self._found
        last_seen = found.path if found else Path(os.path.normpath(view.slide.path))
        # Once the slide has been found, a stroke need not wait for its content to be checked again.
        with suppress(OSError):
            if found and found.path.stat().st_mtime_ns == found.changed:
                return open_slide(found.path, mpp=view.settings.mpp, icc=view.settings.icc, scene=found.scene)

        def is_ours(slide: Slide) -> bool:
            return slide.width == view.slide.width and slide.fingerprint == view.slide.fingerprint

        for candidate in _places_to_look(last_seen, self.path.parent, trusted=found is not None):
            with suppress(SlideBankError, OSError, ValueError):
                if is_slide_path(candidate) and (candidate.is_file() or candidate.is_dir()):
                    changed = candidate.stat().st_mtime_ns
                    if slide := open_where(candidate, is_ours, mpp=view.settings.mpp, icc=view.settings.icc):
                        self._found = _FoundSlide(candidate, slide.scene, changed)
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


def _bank_of(slide_path: Path) -> Path:
    if slide := open_where(slide_path, find_bank):
        with slide:
            return find_bank(slide) or slide_path
    raise SlideBankError(f"{slide_path.name} has no finished bank; build one first (`slidebank build`).")
