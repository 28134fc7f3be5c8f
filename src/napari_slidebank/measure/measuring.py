"""One measurement of a view, with its parts."""

from functools import partial

import shapely

from ..analyzers.analyzer import analyzers
from ..bank.grid import Mask
from ..core.errors import SlideBankError
from ..evidence.amounts import Amount, NotApplicable, Part, Shown, Unmeasurable, Value
from ..evidence.scope import MOST_PIECES, Scope, cached
from ..evidence.view import EvidenceView
from ..vocabulary import Definition, definitions
from ..vocabulary.measurements import Area, NumberedPart
from . import counts, geometry
from .cores import along_cores
from .glands import gland_formation
from .heat import hot_spot
from .records import Measurement, Outcome, attempt
from .sentences import UNSETTLED, described, list_parts

UNDECIDED = "Whether there is tumor is unknown; say so, or draw it."
PROVISIONAL = "It is provisional until you say that there is tumor."
WIDER = "The map would then count similar tissue beyond the suspected places too, as this figure does."
IMPRESSED = {
    "suspected": "It is suspected, and that figure is provisional until you confirm it.",
    "none_seen": "None is seen, which does not rule it out.",
}
AREAS = {"tumor": "tumor", "not_tumor": "other tissue", "bed_stroma": "the bed's stroma"}
LEAST_TUMOR_CELLS = 30  # percent, in an area to macrodissect, unless the user gives another
MAP_METHODS = {**geometry.METHODS, "along_cores": along_cores, "glands": gland_formation}


def measure_all(view: EvidenceView) -> list[Measurement]:
    return [measure(view, name) for name in definitions()]


def measure(view: EvidenceView, name: str, part: str | None = None) -> Measurement:
    """With `part`, the record of that part alone; or with "each", one whose sentence lists them."""
    if name not in definitions():
        raise SlideBankError(f"There is no measurement called {name}; there are {', '.join(definitions())}.")
    found = cached(view, ("measurement", name), lambda: _measure(view, name))
    return _narrowed(found, part) if part and found.value is not None else found


def _measure(view: EvidenceView, name: str) -> Measurement:
    definition, stain = definitions()[name], view.settings.stain
    if definition.needs_tumor and view.findings["tumor"].impression == "suspected" and not view.snapshot.assumes_tumor:
        return _if_tumor(view, name, definition)
    if stain in definition.stains:
        marker = view.settings.marker or ("Marker" if stain.takes_marker else stain.label)
        label = definition.label.replace("Marker", marker[0].upper() + marker[1:] if marker.isalpha() else marker)
        definition = definition.model_copy(update={"label": label.replace("nuclei", stain.counted)})
    found = attempt(partial(_checked_value, scope := Scope(view), definition))
    return described(
        view, name, definition, _in_detail(scope, definition, found) if isinstance(found, Value) else found
    )


class _WithoutOutlines(Scope):
    def outline(self, mask: Mask, label: str | int) -> tuple[Shown, ...]:
        return ()


def measure_plainly(view: EvidenceView, name: str) -> Measurement:
    """The value alone, for a table: finding its parts and places takes longer. Suspected tumor gives none."""
    definition = definitions()[name]
    is_suspected = definition.needs_tumor and view.findings["tumor"].impression == "suspected"
    found = (
        Unmeasurable(UNDECIDED) if is_suspected else attempt(lambda: _checked_value(_WithoutOutlines(view), definition))
    )
    record = Measurement.plain(name, definition, found, view.region)
    return record.model_copy(update={"provisional": True}) if is_suspected else record


def value_of(scope: Scope, definition: Definition) -> Value:
    if not definition.table:
        return MAP_METHODS[definition.how](scope, definition)
    methods = {**counts.METHODS, **analyzers(scope.view.settings.stain)[definition.table].methods}
    return methods[definition.how](scope, definition)


def _checked_value(scope: Scope, definition: Definition) -> Value:
    check_stain(scope.view, definition)
    if definition.needs_tumor:
        check_tumor(scope.view)
    return value_of(scope, definition)


def check_stain(view: EvidenceView, definition: Definition) -> None:
    if definition.table and view.settings.stain not in definition.stains:
        needed = " or ".join(stain.in_a_sentence for stain in definition.stains)
        needed = needed.replace(" marker or an immunostain for a", " or")
        raise NotApplicable(f"It needs {needed}, and this slide's stain is {view.settings.stain_name}.")


def check_tumor(view: EvidenceView) -> None:
    tumor, extent = view.findings["tumor"], view.record.extents.get("tumor")
    # On a slide with known tumor, a region without any on the map measures 0, so that the regions add up.
    if tumor.status == "unknown" and not (tumor.impression and view.tumor_status == "present"):
        raise (Unmeasurable if view.settings.stain.is_he else NotApplicable)(UNDECIDED)
    if extent is None or (tumor.status == "present" and not extent.foci):
        raise Unmeasurable("No focus of the tumor is mapped; draw it.")


def _in_detail(scope: Scope, definition: Definition, value: Value) -> Value:
    """With the places that show it, and its value in each of its areas and in each piece of tissue."""
    view = scope.view
    if definition.of == "bed_necrosis" and (impression := view.findings["necrosis"].impression):
        value = value._replace(gloss=f"necrosis is {UNSETTLED[impression]}")
    elif definition.of == "bed_necrosis" and view.findings["necrosis"].suspected_mm2:
        value = value._replace(gloss="not all of that necrosis is confirmed")
    if definition.hot_spot and (spot := hot_spot(view, definition)):
        value = value._replace(evidence=spot.evidence, parts=(spot,))
    elif definition.table and definition.over and not value.evidence:
        shown = "tumor" if definition.type == "tumor" else definition.over
        value = value._replace(evidence=scope.outline(scope.mask(shown), definition.label))
    parts = list(value.parts)
    for area in definition.within if view.findings["tumor"].status == "present" else ():
        name = f"{'In' if definition.table else 'With'} {AREAS[area]}"
        parts.append(Part.of(name, definition.unit, attempt(partial(_in_area, scope, definition, area)), kind="area"))
    if definition.by_piece and len(pieces := scope.pieces()) > 1:
        for piece in pieces[:MOST_PIECES]:
            found = attempt(partial(_in_piece, piece, definition))
            parts.append(Part.numbered("piece", piece.piece, definition.unit, found))
    return value._replace(parts=tuple(parts))


def _in_area(scope: Scope, definition: Definition, area: Area) -> Value:
    """Of a table, the same measurement over an area. Otherwise the number of pieces that have some of that area."""
    if definition.table:
        return value_of(scope, definition.model_copy(update={"over": area}))
    held = [piece for piece in scope.pieces() if (piece.mask(area) & piece.foci()).any()]
    return Value(len(held), None, tuple(one for piece in held for one in piece.own_outline))


def _in_piece(piece: Scope, definition: Definition) -> Value:
    value = value_of(piece, definition)
    return value._replace(evidence=value.evidence or piece.own_outline)


def _if_tumor(view: EvidenceView, name: str, definition: Definition) -> Measurement:
    """What the user would get by saying that the slide has tumor."""
    found = measure(view.if_tumor, name)
    if found.value is None:
        return described(view, name, definition, Unmeasurable(f"{UNDECIDED} Even then: {found.reason}"))
    is_wider = view.if_tumor.record.extents["tumor"].area_mm2 > 1.1 * view.record.suspicious_mm2
    caveat = f"{PROVISIONAL} {WIDER}" if is_wider else PROVISIONAL
    sentence = f"If this is tumor, {found.sentence[0].lower()}{found.sentence[1:]} {caveat}"
    changes = {"label": f"{found.label} (if this is tumor)", "caveat": f"{caveat} {found.caveat}".strip()}
    return found.model_copy(update=changes | {"sentence": sentence, "provisional": True})


def _narrowed(found: Measurement, wanted: str) -> Measurement:
    definition = definitions()[found.name]
    numbered = [one for one in found.parts if one.number and one.value is not None]
    if wanted == "each":
        is_listed = not numbered or definition.lists_parts
        sentence = found.sentence if is_listed else f"{found.sentence} {list_parts(numbered)}"
        return found.model_copy(update={"sentence": sentence})
    named: list[Amount] = [one for one in found.parts if one.name.lower() == wanted.lower()]
    if wanted == "smallest" and len(numbered) < MOST_PIECES:
        named = [min(numbered, key=lambda one: one.value or 0)] if numbered else [found]
    if not named and wanted == str(NumberedPart("piece", 1)) and not numbered:  # the only piece is the whole
        return found
    one = named[0] if named else Amount.of(wanted, found.unit, Unmeasurable(f"It has no {wanted.lower()}."))
    label = f"{found.label.replace(definition.label, definition.part_label or definition.label)}, {one.name.lower()}"
    sentence = f"{label}: {one.text}. {one.reason or found.caveat}".strip()
    amount = {field: getattr(one, field) for field in Amount.model_fields}
    return found.model_copy(update=amount | {"name": found.name, "label": label, "sentence": sentence, "parts": ()})


def shown_part(view: EvidenceView, found: Measurement, shown: Shown) -> Part | None:
    """The hot spot, or the one of several cores or foci, that a place of a measurement's evidence shows."""
    if len(found.evidence) == 1 and shown.kind != "hot spot":
        return None
    part = next((part for part in found.parts if part.evidence == (shown,)), None)
    if part is None and shown.kind == "line" and shown.number:  # only the largest pieces are among the parts
        length = sum(view.grid.length_mm(line.coords) for line in shapely.get_parts(shown.shape))
        return Part.numbered("piece", shown.number, found.unit, Value(length))
    return part


def extent(view: EvidenceView, signal: str, unit: str) -> Measurement:
    """How much of the tissue shows a signal, in % or mm²."""
    name = f"{signal}_{'share' if unit == '%' else 'area'}"
    if signal == "tumor":
        return measure(view, name)
    finding, mapped, label = view.findings[signal], view.extents.get(signal), view.label(signal)
    found: Outcome = Unmeasurable("It is not on the map." if finding.status == "present" else finding.reason)
    amount = 0 if not mapped else 100 * mapped.share if unit == "%" else mapped.area_mm2
    if finding.status == "absent" and mapped:
        found = Value(0, note=finding.reason, gloss="it is absent")
    elif finding.status == "present" and mapped and (mapped.foci or (mapped.area_mm2 and signal in view.calls)):
        found = Value(amount, note=finding.caveat)
    elif finding.impression:
        found = Value(amount, note=f"{IMPRESSED[finding.impression]} {finding.caveat}".strip())
    says = f"{label}: {{value}} of the tissue." if unit == "%" else ""
    definition = Definition(
        label=label, unit="%" if unit == "%" else "mm²", how="area", says=says, definition="From the map."
    )
    is_provisional = bool(finding.impression or finding.suspected_mm2)
    return described(view, name, definition, found).model_copy(update={"provisional": is_provisional})
