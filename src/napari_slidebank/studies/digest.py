"""What a study's table needs of one bank, and its sign-off."""

import base64
import getpass
import hashlib
import io
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import shapely
from PIL import Image

from ..analyzers.analyzer import analyzers
from ..analyzers.indices import NO_TUMOR
from ..analyzers.positivity import tumor_of
from ..bank.arrays import DAMAGED, pack_image
from ..bank.migrations import THRESHOLD_SIGNALS
from ..bank.records import JUDGED_FOR_ABSENT, Impression, Record, SignOff, Status
from ..bank.tissue_map import State
from ..bank.work import INNER, INVASIVE, KINDS, REMARKS, Region, name_key
from ..core.errors import SlideBankError
from ..evidence.amounts import Amount
from ..evidence.bank import Bank
from ..evidence.serial.carrying import evidence_of
from ..evidence.view import EvidenceView
from ..measure import Measurement, finding_of
from ..measure.by_region import InRegion
from ..measure.measuring import measure_plainly
from ..vocabulary import definitions

THUMBNAIL_PX = 56
MOST_VIEWS = 24
UNDECIDED = "Nobody has decided whether there is tumor."
UNREVIEWED = "It is provisional until its review is finished."


class Number(Record):
    value: float | None
    interval: tuple[float, float] | None = None
    reason: str | None = None
    weight: float | None = None
    applies: bool = True
    provisional: bool = False  # then it has no value here, so that it enters no table, sum, plot or answer

    def shown(self, unit: str) -> Amount:
        return Amount(name="", value=self.value, unit=unit, interval=self.interval, reason=self.reason)


class Findings(Record):
    """Of a slide, or of one of its regions."""

    tumor: Status = "unknown"
    impression: Impression | None = None
    numbers: dict[str, Number]
    mitotic_candidates: float | None = None
    signals: dict[str, Status] = {}  # those that are known
    suspected: tuple[str, ...] = ()
    facts: dict[str, float | None] = {}  # from the global record, by their column's name
    margin_um: float | None = None  # of the tumor's center or a margin, the width that it was drawn with


class Digest(Findings):
    slide: str
    fingerprint: str
    stain: str  # its marker, where that is named
    kind: str  # the name of its entry in stains.yaml
    is_he: bool
    tables: tuple[str, ...]  # that the analyzers of its stain can give
    regions: dict[str, Findings]
    unions: tuple[str, ...] = ()  # of the regions, those that only join others; they get no row
    cores: dict[str, dict[str, str]] = {}  # of the regions, a microarray's, each with its cells in the map
    evidence: str = ""  # the checksum of what another section would get from it now
    carried: dict[str, str] = {}  # that checksum as it was, by the fingerprint of each section carried from
    warnings: tuple[str, ...]
    edited: str
    has_strokes: bool
    has_marked_tumor: bool = False  # of an immunostain, whose scores are then of the tumor alone
    models: str
    signed_off: str  # by whom and when, while it stands
    was_signed: bool
    doubts: tuple[str, ...]  # why it needs a look, the gravest first
    urgency: float
    thumbnail: str  # a JPEG, in base 64


def _number(measured: Measurement, awaits_decision: bool, has_no_tumor: bool) -> Number:
    if measured.provisional or (awaits_decision and measured.value is not None):
        return Number(value=None, reason=UNDECIDED if awaits_decision else UNREVIEWED, provisional=True)
    if (measured.reason or "").startswith(NO_TUMOR) and not has_no_tumor:  # so its case is not scored without it
        return Number(value=None, reason=NO_TUMOR)
    return Number(**{name: getattr(measured, name) for name in Number.model_fields})


def _summed_up(
    measured: dict[str, Measurement], tumor: Status, impression: Impression | None, is_open: bool, **rest: Any
) -> Findings:
    """While the question of tumor `is_open`, no number that rests on tumor is given."""
    undecided = {name for name, one in definitions().items() if one.needs_tumor and is_open}
    numbers = {name: _number(one, name in undecided, tumor == "absent") for name, one in measured.items()}
    if measured["tissue_area"].value == 0:  # such as a margin of a tumor that has no front, which leaves no gap
        nothing = Number(value=None, reason="It holds no tissue.", applies=False)
        numbers = dict.fromkeys(measured, nothing) | {"tissue_area": Number(value=0)}
    mitoses = measured["mitotic_count"]
    candidates = mitoses.value if mitoses.provisional and mitoses.name not in undecided else None
    return Findings(tumor=tumor, impression=impression, numbers=numbers, mitotic_candidates=candidates, **rest)


def _is_mostly_undecided(view: EvidenceView) -> bool:
    """The user has drawn some tumor, but more is only suspected, so its area is not yet that of the slide's tumor."""
    tumor = view.record.extents.get("tumor")
    return bool(tumor and 0 < tumor.area_mm2 < view.record.suspicious_mm2)


def _findings(view: EvidenceView, is_signed: bool) -> Findings:
    measured = {name: measure_plainly(view, name) for name in definitions()}
    tumor, record = view.findings["tumor"], view.record
    findings = (finding_of(view, signal, lambda _, name: measured[name]) for signal in view.findings)
    is_open = tumor.impression == "suspected" or (_is_mostly_undecided(view) and not is_signed)
    facts = {name: getattr(record, name) for name in ("tissue_mm2", "examined_fraction", "judged_fraction")}
    facts |= {f"share:{name}": share for name, share in record.composition.items()}
    if tumor.status == "unknown" or is_open:
        facts["share:tumor"] = None
    signals = {one.signal: one.status for one in findings if one.status != "unknown"}
    suspected = [name for name, one in view.findings.items() if one.impression == "suspected"]
    return _summed_up(
        measured, tumor.status, tumor.impression, is_open, signals=signals, suspected=suspected, facts=facts
    )


def _core_findings(core: InRegion, on_slide: Findings, is_signed: bool) -> Findings:
    """From the core's window of the slide's map, and from what is known of the slide."""
    (tumor, impression), scope = core.tumor, core.scope
    measured = {name: core.measure(name) for name in definitions()}
    suspected_mm2 = int(scope.cut(scope.map.suspicious).sum()) * scope.grid.square_mm2
    is_open = impression == "suspected" or (0 < (measured["tumor_area"].value or 0) < suspected_mm2 and not is_signed)
    is_judged = np.isin(scope.cut(scope.map.state), (State.JUDGED, State.REJECTED, State.SUSPICIOUS))
    judged = int(is_judged.sum()) / max(int(scope.mask("tissue").sum()), 1)
    statuses = {name: _status_in_core(core, name, judged) for name in on_slide.signals} | {"tumor": tumor}
    return _summed_up(
        measured,
        tumor,
        impression,
        is_open,
        signals={name: status for name, status in statuses.items() if status != "unknown"},
        suspected=["tumor"] if impression == "suspected" else [],
        facts={"tissue_mm2": measured["tissue_area"].value, "judged_fraction": round(judged, 4)},
    )


def _status_in_core(core: InRegion, signal: str, judged: float) -> Status:
    """What the slide lacks, its cores lack. What it shows is present in the cores where it was drawn or confirmed."""
    found, scope = core.view.findings[signal], core.scope
    if found.status == "absent":
        return "absent" if found.by_user or judged >= JUDGED_FOR_ABSENT else "unknown"
    is_drawn = signal in scope.map.signals and (scope.map.drawn(signal, scope.window) & scope.inside).any()
    is_confirmed = any(shapely.contains_xy(core.shape, *patch.box.center) for patch in found.evidence)
    return "present" if found.status == "present" and (is_drawn or is_confirmed) else "unknown"


def _region_findings(view: EvidenceView, name: str, on_slide: Findings, is_signed: bool) -> Findings:
    """A view of its own takes seconds on a large array, so only the cores that the user has reviewed get one."""
    region = view.region_called(name)
    is_of_large_array = region and region.is_core and len(view.work.regions) > MOST_VIEWS
    if is_of_large_array and not (core := InRegion(view, region)).is_reviewed:
        return _core_findings(core, on_slide, is_signed)
    own = EvidenceView(view.snapshot, view, region)  # not kept, since each has maps as large as the slide's
    found = _findings(own, is_signed)
    own.forget()
    return found.model_copy(update={"margin_um": view.work.compartments.get(INNER if name == INVASIVE else name)})


def _checksum(view: EvidenceView, also_present: Sequence[str] = ()) -> str:
    """Of all that a signature vouches for. Questions, reports, notes and stars leave it as it is.

    It is of what is stored and not of the numbers, so that it holds on another computer and in a later release.
    """
    known = {name: one.status for name, one in view.findings.items() if one.status != "unknown"}
    statuses = sorted((dict.fromkeys(also_present, "present") | known).items())
    steps = [(kind, record) for kind, record in view.store.stored_steps() if kind not in REMARKS]
    checksum = hashlib.sha256(repr([statuses, steps]).encode())
    for prefix in ("settings", "map", "tables/"):
        for part in view.store.each(prefix):
            checksum.update(part)
    return checksum.hexdigest()[:24]


def _still_holds(view: EvidenceView, signed: str | None) -> bool:
    """An earlier release also applied its nuclear thresholds to tumor that the user added, so it may have had those."""
    lost = [name for name in THRESHOLD_SIGNALS[1:] if name in view.provenance.caveats]
    extras = [some for count in range(len(lost) + 1) for some in combinations(lost, count)]
    views = view, view.as_released
    return any(signed == _checksum(one, some) for some in extras for one in views)


def sign_off(bank: Bank, by: str | None = None, *, withdraw: bool = False) -> None:
    evidence = None if withdraw else _checksum(bank.whole_view)
    bank.store.append("sign-off", SignOff(by=by or getpass.getuser(), evidence=evidence))


def _doubts(view: EvidenceView, found: Findings, is_outdated: bool) -> dict[str, float]:
    tumor, is_he, area = view.findings["tumor"], view.settings.stain.is_he, found.numbers["tumor_area"]
    spread = (area.interval[1] - area.interval[0]) / area.value if area.value and area.interval else 0
    unjudged, is_undecided = 1 - view.record.judged_fraction, is_he and tumor.status == "unknown"
    is_suspected = tumor.impression == "suspected" or _is_mostly_undecided(view)
    is_uncorrected = tumor.status == "present" and not view.strokes.marked
    weights = {
        # These outweigh all the others together, since an undecided slide gives the study no number on tumor.
        "Decide whether the suspected tissue is tumor.": 40 if is_suspected else 0,
        "Decide whether there is tumor.": 20 if is_undecided and tumor.impression != "suspected" else 0,
        "It changed after it was signed off.": 5 if is_outdated else 0,
        "It is unlike the slides taught on.": 2 if view.learning.is_unlike_lesson else 0,
        "Mitotic candidates await review.": 2 if found.mitotic_candidates is not None else 0,
        f"{unjudged:.0%} could not be judged.": 4 * unjudged if unjudged > 1 - JUDGED_FOR_ABSENT else 0,
        "The map of tumor is uncorrected.": 1 + min(spread, 1) if is_uncorrected else 0,
        "Nobody has worked on it.": 0 if view.work.steps else 0.5,
    }
    return dict(sorted(((text, weight) for text, weight in weights.items() if weight), key=lambda item: -item[1]))


def _cells(core: Region) -> dict[str, str]:
    """In a study `region` means the named regions, so a map's column of that name gets another."""
    own = {"core region" if name.lower() == "region" else name: cell for name, cell in core.columns}
    return ({"case": core.case} if core.case else {}) | own


def _small_thumbnail(view: EvidenceView) -> str:
    try:
        picture = Image.open(io.BytesIO(view.store.get("thumbnail")), formats=["JPEG"])
        picture.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))  # which decodes it at an eighth of its size
        return base64.b64encode(pack_image(np.asarray(picture))).decode()
    except (ValueError, OSError, Image.DecompressionBombError) as error:
        raise SlideBankError(DAMAGED) from error


def digest_of(bank: Bank) -> Digest:
    view, signed = bank.whole_view, [one for one in bank.store.entries("sign-off", SignOff, last=1) if one.evidence]
    as_signed = view.as_signed(signed[0].evidence) if signed else view
    stands = bool(signed) and _still_holds(as_signed, signed[0].evidence)
    view = as_signed if stands else view
    found = _findings(view, stands)
    doubts = {} if stands else _doubts(view, found, bool(signed))
    kinds = ["lesson" if getattr(step, "lesson", None) else KINDS[type(step)] for step in view.work.steps]
    tables = tuple(analyzers(view.settings.stain))
    cards = {name: card.version for name in tables if (card := view.build.tables.card(name))}
    settings = view.settings
    models = {"napari-slidebank": view.provenance.version, "map": settings.head, **cards, "examiner": settings.vlm}
    regions = view.work.region_names.values()
    return Digest(
        **dict(found),
        slide=view.slide.path,
        fingerprint=view.slide.fingerprint,
        stain=settings.stain_name,
        kind=settings.stain.name,
        is_he=settings.stain.is_he,
        tables=tables,
        regions={name: _region_findings(view, name, found, stands) for name in regions},
        unions=tuple(name for name in regions if name_key(name) not in view.regions),
        cores={one.name: _cells(one) for one in view.work.regions.values() if one.is_core},
        evidence=evidence_of(view),
        carried={one.alignment.fingerprint: one.evidence for one in view.work.carries},
        warnings=view.warnings,
        edited="; ".join(f"{kind}: {kinds.count(kind)}" for kind in dict.fromkeys(kinds)),
        has_strokes=any(edit.strokes for edit in view.work.edits.values()),
        has_marked_tumor=not settings.stain.is_he and bool(tumor_of(view.tissue_map).any()),
        models="; ".join(f"{name} {version}" for name, version in models.items() if version),
        signed_off=f"{signed[0].by}, {signed[0].time[:10]}" if stands else "",
        was_signed=bool(signed),
        doubts=tuple(doubts),
        urgency=round(sum(doubts.values()), 2),
        thumbnail=_small_thumbnail(view),
    )
