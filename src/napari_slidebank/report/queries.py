"""From a gap in the report to a morphology query, and to where on the map it is worth looking."""

import numpy as np
from scipy import ndimage

from ..bank.grid import Mask, Values
from ..core.scales import ANCHOR_UM
from ..evidence.search.searching import mapped_signal
from ..evidence.view import EvidenceView
from ..tissue.foci import find_foci
from ..tissue.places import over_patches
from ..vocabulary import definitions
from .checklist import FieldSpec
from .fields import lacks_tumor

NEAR_BEST = 0.75  # of the highest heat


def morphology_query(view: EvidenceView, spec: FieldSpec) -> str:
    looks = [view.ontology.signals[signal].looks_like for signal in spec.shown_by or spec.look_in]
    return spec.query or "; ".join(filter(None, looks[:3])) or spec.label


def is_searchable(view: EvidenceView, spec: FieldSpec) -> bool:
    if spec.measure in definitions():  # no further patch gives a number
        return False
    return bool(spec.shown_by or spec.look_in or spec.query) and not lacks_tumor(view, spec)


def could_settle(view: EvidenceView, spec: FieldSpec) -> bool:
    """Whether the bank's examiner can say anything of the field. If not, patches are only places for the user."""
    still_open = [signal for signal in spec.shown_by if not view.findings[signal].by_user]
    assessed = {signal for anchor in view.anchors.values() for signal in anchor.findings}
    assessed = (assessed | set(view.built_map.classes)) - set(view.work.taught)
    # No further patch settles these.
    assessed -= {
        "tumor",
        *view.pattern_calls,
        *(name for name, call in view.class_calls.items() if not call.is_present),
    }
    return is_searchable(view, spec) and any(view.settings.vlm or signal in assessed for signal in still_open)


def maps_to_follow(view: EvidenceView, spec: FieldSpec, query: str) -> list[str] | None:
    """A signal's own map if it shows a focus; else those of the tissue that the field lies in, or the query names.

    The list is empty where this slide has no such tissue. None means that no map could show it.
    """
    own = list(spec.shown_by)
    hosts = list(spec.look_in) or [host for signal in own for host in view.ontology.signals[signal].look_in]
    own, hosts = ([name for name in dict.fromkeys(names) if name in view.record.extents] for names in (own, hosts))
    if not own and not hosts:
        named = mapped_signal(view, query)
        if named is None:
            return None
        hosts = [named]

    def with_foci(names: list[str]) -> list[str]:
        return [n for n in names if view.findings[n].status != "absent" and _shown(view, n).any()]

    return with_foci(own)[:1] or with_foci(hosts)


def _shown(view: EvidenceView, signal: str) -> Mask:
    foci = find_foci(view.tissue_map, signal) > 0
    return foci | view.tissue_map.suspicious if signal == "tumor" else foci


def search_heat_map(view: EvidenceView, maps: list[str], near_edge: bool) -> Values:
    """Highest where the maps meet, with the first weighing most. Only what comes near the best is scored."""
    tissue_map = view.tissue_map
    shown = [tissue_map.probability(name) * _shown(view, name) for name in maps]
    heat = np.average(
        np.sqrt([over_patches(values, view.grid) for values in shown]), axis=0, weights=0.5 ** np.arange(len(maps))
    )
    if near_edge:
        depth = ndimage.distance_transform_edt(np.pad(ndimage.binary_fill_holes(tissue_map.tissue), 1))[1:-1, 1:-1]
        heat /= 1 + depth / view.grid.count(ANCHOR_UM)
    heat *= tissue_map.teachable
    near_best = view.grid.near(heat >= NEAR_BEST * heat.max(), 16)
    return np.where(near_best & (heat > 0), heat, np.nan).astype(np.float32)
