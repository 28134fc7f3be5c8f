"""The parts of a description. Each names something that covers a real share of some tissue, and cites a patch."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..bank.grid import Mask
from ..bank.records import Patch
from ..evidence.anchors import unread_anchor
from ..evidence.global_record import percent
from ..evidence.patch_sentences import nuclear_width
from ..evidence.view import EvidenceView
from ..measure import measure
from ..measure.worksheet import only_specks
from ..tissue.places import best_places
from ..vocabulary.morphology import Kind, morphology
from .check import Evidence, cite
from .records import Clause

# Of a zone, for the model's unconfirmed word. A pattern's area is that of whole fields, so it overstates small things.
LEAST_PATTERN, LEAST_CLASS = 0.1, 0.02
FOCAL = 0.25
LEAST_NUCLEI = 30
WELL_SHOWN = 0.3  # of a patch


class Zone(NamedTuple):
    name: str  # as in "36% of the tumor"
    squares: Mask


class Clauses:
    """Each method returns the words, and keeps them with their patch."""

    def __init__(self, view: EvidenceView) -> None:
        self.view, self.patterns, self.made, self._patches = view, view.patterns, list[Clause](), dict[str, Patch]()

    @cached_property
    def tissue(self) -> Zone:
        return Zone("the tissue", self.patterns.usable)

    @cached_property
    def tumor(self) -> Zone:
        """Once there is tumor, what is still only suspected is left out."""
        if self.view.findings["tumor"].status == "present" and self.mask("tumor").any():
            return Zone("the tumor", self.mask("tumor"))
        return Zone("the suspected tumor", self.view.tissue_map.suspicious)

    @cached_property
    def own_classes(self) -> list[str]:
        return [name for name in self.view.tissue_map.classes if name not in self.view.built_map.classes]

    @cached_property
    def _left_to_patterns(self) -> Mask:
        """Tissue of the user's own classes is what they say, whatever the network takes it for."""
        tissue_map = self.view.tissue_map
        return ~np.isin(tissue_map.winners, [tissue_map.classes.index(name) for name in self.own_classes])

    @property
    def has_real_tumor(self) -> bool:
        return bool(self.share(self.tumor.squares, self.tissue)) and not only_specks(self.view)

    def mask(self, signal: str) -> Mask:
        """A class or a taught signal as the map has it, or else a pattern."""
        view = self.view
        if signal in view.patterns.names and signal not in view.tissue_map.classes:
            return view.patterns.mask(signal) & self._left_to_patterns
        return view.tissue_map.mask(signal) if signal in view.tissue_map.signals else np.zeros(view.grid.shape, bool)

    def share(self, squares: Mask, zone: Zone) -> float:
        return int(np.count_nonzero(squares & zone.squares)) / (int(np.count_nonzero(zone.squares)) or 1)

    def seen(self, zone: Zone, *kinds: Kind, least: float = LEAST_PATTERN) -> dict[str, float]:
        """The shares of those worth naming, the largest first."""
        view, shares, found = self.view, self.patterns.shares(zone.squares & self._left_to_patterns), {}
        left = self.share(self._left_to_patterns, zone)
        for name in morphology().of_kind(*kinds) + (self.own_classes if "tissue" in kinds else []):
            share, enough = shares.get(name, 0) * left, least
            if name in view.tissue_map.classes:
                share = self.share(self.mask(name), zone) if view.extents[name].foci else 0
                enough = min(least, LEAST_CLASS)
            if share and share >= (enough / 10 if view.findings[name].status == "present" else enough):
                found[name] = share
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def name(self, signal: str, zone: Zone, share: float, wording: str = "{}") -> str:
        says = morphology().says(signal)
        return self.add(wording.format(says), signal, f"{says} in {percent(share)} of {zone.name}", zone)

    def by_extent(self, zone: Zone, shares: dict[str, float], broad: str = "{}") -> list[str]:
        """In a pathologist's words, without figures."""
        return [self.name(one, zone, share, "focal {}" if share < FOCAL else broad) for one, share in shares.items()]

    def with_shares(self, zone: Zone, shares: dict[str, float]) -> list[str]:
        return [self.name(one, zone, share, f"{{}} in {percent(share)}") for one, share in shares.items()]

    def nuclear_width(self, squares: Mask) -> tuple[str, int] | None:
        """With the number of nuclei that it is of."""
        table = self.view.table("cells")
        areas = table.areas[squares[table.squares]] if table else np.zeros(0, np.float32)
        return (nuclear_width(areas), len(areas)) if len(areas) >= LEAST_NUCLEI else None

    def tumor_nuclei(self) -> list[str]:
        """Against the slide's lymphocytes, or else in microns."""
        zone, size = self.tumor, measure(self.view, "nuclear_size")
        if size.value is not None:
            text = f"nuclei {size.value_text} the area of a lymphocyte's"
            return [self.add(text, None, f"{text} in {zone.name}", zone)]
        if not (found := self.nuclear_width(zone.squares)):
            return []
        basis = f"a median width of {found[0]} among {found[1]:,} nuclei in {zone.name}"
        return [self.add(f"nuclei about {found[0]} across", None, basis, zone)]

    def add(self, text: str, signal: str | None, basis: str, zone: Zone, patch: Patch | None = None) -> str:
        patch = patch or self._patch(signal, zone.squares)
        self._patches[patch.id] = patch
        self.made.append(Clause(text=text, signal=signal, basis=basis, patch=patch.id, box=patch.box))
        return text

    def _patch(self, signal: str | None, within: Mask) -> Patch:
        """One of the view's own where it will do, since those have pictures and can be reviewed."""
        view, is_pattern = self.view, signal in self.view.pattern_calls
        shown = within & self.mask(signal) if signal and signal != "tumor" else within

        def merit(patch: Patch) -> float:
            cover = float(shown[view.grid.squares(patch.box)].mean())
            if cover < WELL_SHOWN or not patch.usable or patch.magnification != (10 if is_pattern else 20):
                return 0
            worth = self.patterns.score_at(signal, patch.box) + cover / 10 if signal and is_pattern else cover
            return worth - 0.15 * (patch.id in self._patches)

        if (best := max(view.patches.values(), key=merit, default=None)) and merit(best):
            return best
        heat = (view.grid.to_squares(self.patterns.scores(signal)) if signal and is_pattern else np.float32(1)) * shown
        close, wide = unread_anchor(view.grid, best_places(heat, view.grid, 1)[0].box, signal or "tissue").patches
        patch = wide if is_pattern else close
        return patch.model_copy(update={"description": view.sentences.of(patch.box), "confidence": 1})

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        def cited(patch: Patch) -> Evidence:
            own = [one for one in self.made if one.patch == patch.id]
            note = f"Cited for {'; '.join(one.text for one in own)}."
            return cite(patch, dict.fromkeys(one.signal for one in own if one.signal), note)

        return tuple(map(cited, self._patches.values()))
