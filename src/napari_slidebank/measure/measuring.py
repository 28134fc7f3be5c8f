"""One measurement of a view, with its parts, and what limits it."""

from collections.abc import Iterator

import shapely

from ..analyzers.analyzer import analyzers
from ..bank.grid import Mask
from ..bank.records import JUDGED_FOR_ABSENT
from ..core.errors import SlideBankError
from ..evidence.amounts import Amount, NotApplicable, Part, Shown, Unmeasurable, Value
from ..evidence.carried import whose_outline
from ..evidence.global_record import percent, square_mm
from ..evidence.scope import MOST_PIECES, Scope, cached
from ..evidence.view import EvidenceView
from ..vocabulary import Definition, definitions
from ..vocabulary.measurements import Area, NumberedPart
from . import counts, geometry
from .glands import gland_formation
from .heat import dissection, hot_spot
from .records import Measurement

UNCHECKED = "tissue that the model mapped and nobody has corrected"
UNDECIDED = "Whether there is tumor is unknown; say so, or draw it."
PROVISIONAL = "It is provisional until you say that there is tumor."
WIDER = "The map would then count similar tissue beyond the suspected places too, as this figure does."
IMPRESSED = {
    "suspected": "It is suspected, and that figure is provisional until you confirm it.",
    "none_seen": "None is seen, which does not rule it out.",
}
AREAS = {"tumor": "tumor", "not_tumor": "other tissue", "bed_stroma": "the bed's stroma"}
LISTED_PARTS = 12
LEAST_TUMOR_CELLS = 30  # percent, in an area to macrodissect, unless the user gives another


def measure_all(view: EvidenceView) -> list[Measurement]:
    return [measure(view, name) for name in definitions()]


def measure(view: EvidenceView, name: str, part: str | None = None) -> Measurement:
    """With `part`, the record of that part alone; or with "each", one whose sentence lists them."""
    if name not in definitions():
        raise SlideBankError(f"There is no measurement called {name}; there are {', '.join(definitions())}.")
    found = cached(view, ("measurement", name), lambda: _measure(view, name, definitions()[name]))
    return _narrowed(found, part) if part and found.value is not None else found


class _WithoutOutlines(Scope):
    def outline(self, mask: Mask, label: str | int) -> tuple[Shown, ...]:
        return ()


def measure_plainly(view: EvidenceView, name: str) -> Measurement:
    """The value alone, for a table: finding its parts and places takes longer. Suspected tumor gives none."""
    definition = definitions()[name]
    if definition.needs_tumor and view.findings["tumor"].impression == "suspected":
        return _record(view, name, definition, Unmeasurable(UNDECIDED)).model_copy(update={"provisional": True})
    try:
        check_stain(view, definition)
        _check_tumor(view, definition)
        return _record(view, name, definition, value_of(_WithoutOutlines(view), definition))
    except Unmeasurable as reason:
        return _record(view, name, definition, reason)


def _narrowed(found: Measurement, wanted: str) -> Measurement:
    definition, numbered = (
        definitions()[found.name],
        [one for one in found.parts if one.number and one.value is not None],
    )
    if wanted == "each":
        is_listed = not numbered or definition.lists_parts
        return found if is_listed else found.model_copy(update={"sentence": f"{found.sentence} {_listed(numbered)}"})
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


def _listed(parts: list[Part]) -> str:
    said = [f"{part.name}: {part.text}" for part in parts[:LISTED_PARTS]]
    if len(parts) > LISTED_PARTS:
        said.append(f"and {len(parts) - LISTED_PARTS} more")
    return f"{'; '.join(said)}." if said else ""


def extent(view: EvidenceView, signal: str, unit: str) -> Measurement:
    """How much of the tissue shows a signal, in % or mm²."""
    finding, mapped, label = view.findings[signal], view.extents.get(signal), view.label(signal)
    if signal == "tumor":
        return measure(view, "tumor_share" if unit == "%" else "tumor_area")
    found: Value | Unmeasurable = Unmeasurable(
        "It is not on the map." if finding.status == "present" else finding.reason
    )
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
    measured = _record(view, f"{signal}_{'share' if unit == '%' else 'area'}", definition, found)
    return measured.model_copy(update={"provisional": bool(finding.impression or finding.suspected_mm2)})


def _measure(view: EvidenceView, name: str, definition: Definition) -> Measurement:
    if definition.needs_tumor and view.findings["tumor"].impression == "suspected" and not view.snapshot.assumes_tumor:
        return _if_tumor(view, name, definition)
    if (stain := view.settings.stain) in definition.stains:
        marker = view.settings.marker or ("Marker" if stain.takes_marker else stain.label)
        label = definition.label.replace("Marker", marker[0].upper() + marker[1:] if marker.isalpha() else marker)
        definition = definition.model_copy(update={"label": label.replace("nuclei", stain.counted)})
    try:
        check_stain(view, definition)
        _check_tumor(view, definition)
        value = value_of(scope := Scope(view), definition)
    except Unmeasurable as reason:
        return _record(view, name, definition, reason)
    if definition.of == "bed_necrosis" and (impression := view.findings["necrosis"].impression):
        value = value._replace(
            gloss=f"necrosis is {'only suspected' if impression == 'suspected' else 'not ruled out'}"
        )
    elif definition.of == "bed_necrosis" and view.findings["necrosis"].suspected_mm2:
        value = value._replace(gloss="not all of that necrosis is confirmed")
    if definition.hot_spot and (spot := hot_spot(view, definition)):
        value = value._replace(evidence=spot.evidence, parts=(spot,))
    elif definition.table and definition.over and not value.evidence:
        shown = "tumor" if definition.type == "tumor" else definition.over
        value = value._replace(evidence=scope.outline(scope.mask(shown), definition.label))
    parts = list(value.parts)
    if view.findings["tumor"].status == "present":
        parts += [_within(scope, definition, area) for area in definition.within]
    if definition.by_piece and len(pieces := scope.pieces()) > 1:
        parts += [_in_piece(piece, definition) for piece in pieces[:MOST_PIECES]]
    return _record(view, name, definition, value._replace(parts=tuple(parts)))


def value_of(scope: Scope, definition: Definition) -> Value:
    methods = {**geometry.METHODS, "glands": gland_formation}
    if definition.table:
        methods = {**counts.METHODS, **analyzers(scope.view.settings.stain)[definition.table].methods}
    return methods[definition.how](scope, definition)


def _in_piece(piece: Scope, definition: Definition) -> Part:
    try:
        value = value_of(piece, definition)
    except Unmeasurable as reason:
        return Part.numbered("piece", piece.piece, definition.unit, reason)
    value = value._replace(evidence=value.evidence or piece.own_outline)
    return Part.numbered("piece", piece.piece, definition.unit, value)


def _if_tumor(view: EvidenceView, name: str, definition: Definition) -> Measurement:
    """What the user would get by saying that the slide has tumor."""
    found = measure(view.if_tumor, name)
    if found.value is None:
        return _record(view, name, definition, Unmeasurable(f"{UNDECIDED} Even then: {found.reason}"))
    is_wider = view.if_tumor.record.extents["tumor"].area_mm2 > 1.1 * view.record.suspicious_mm2
    caveat = f"{PROVISIONAL} {WIDER}" if is_wider else PROVISIONAL
    sentence = f"If this is tumor, {found.sentence[0].lower()}{found.sentence[1:]} {caveat}"
    changes = {"label": f"{found.label} (if this is tumor)", "caveat": f"{caveat} {found.caveat}".strip()}
    return found.model_copy(update=changes | {"sentence": sentence, "provisional": True})


def _within(scope: Scope, definition: Definition, area: Area) -> Part:
    """Of a table, the same measurement over an area. Otherwise the number of pieces that have some of that area."""
    name = f"{'In' if definition.table else 'With'} {AREAS[area]}"
    try:
        if definition.table:
            value = value_of(scope, definition.model_copy(update={"over": area}))
        else:
            held = [piece for piece in scope.pieces() if (piece.mask(area) & piece.foci()).any()]
            value = Value(len(held), None, tuple(one for piece in held for one in piece.own_outline))
    except Unmeasurable as reason:
        return Part.of(name, definition.unit, reason, kind="area")
    return Part.of(name, definition.unit, value, kind="area")


def macrodissect(view: EvidenceView, least_share: float) -> Measurement:
    """`least_share` is of tumor cells, in percent."""
    if not 1 <= least_share <= 99:
        raise SlideBankError("Give the least tumor cell share in percent, from 1 to 99.")
    definition = Definition(
        label=f"Area with {least_share:g}% tumor cells or more",
        unit="mm²",
        how="area",
        of="tumor",
        lists_parts=True,
        definition="The largest area, 0.3 mm wide or more, where each circle of 0.5 mm reaches that share.",
    )
    try:
        _check_tumor(view, definition)
        value = dissection(view, least_share)
    except Unmeasurable as reason:
        return _record(view, "macrodissection", definition, reason)
    return _record(view, "macrodissection", definition, value)


def check_stain(view: EvidenceView, definition: Definition) -> None:
    if definition.table and view.settings.stain not in definition.stains:
        needed = " or ".join(stain.in_a_sentence for stain in definition.stains)
        needed = needed.replace(" marker or an immunostain for a", " or")
        raise NotApplicable(f"It needs {needed}, and this slide's stain is {view.settings.stain_name}.")


def _check_tumor(view: EvidenceView, definition: Definition) -> None:
    if not definition.needs_tumor:
        return
    tumor, extent = view.findings["tumor"], view.record.extents.get("tumor")
    # On a slide with known tumor, a region without any on the map measures 0, so that the regions add up.
    if tumor.status == "unknown" and not (tumor.impression and view.tumor_status == "present"):
        raise (Unmeasurable if view.settings.stain.is_he else NotApplicable)(UNDECIDED)
    if extent is None or (tumor.status == "present" and not extent.foci):
        raise Unmeasurable("No focus of the tumor is mapped; draw it.")


def _record(view: EvidenceView, name: str, definition: Definition, found: Value | Unmeasurable) -> Measurement:
    whole = Amount.of(name, definition.unit, found)
    note, parts = (found.note, found.parts) if isinstance(found, Value) else ("", ())
    caveat = " ".join(_caveats(view, definition)) if whole.value is not None else ""
    if is_provisional := isinstance(found, Value) and found.provisional:
        definition = definition.model_copy(update={"label": f"{definition.label} (candidates)"})
    if whole.value is None:
        sentence = f"{definition.label}: not measured. {whole.reason}"
    else:
        said = (definition.says or f"{definition.label}: {{value}}.").replace("{value}", whole.text)
        if isinstance(found, Value) and found.gloss:
            said = f"{said.rstrip('.')}; {found.gloss}."
        listed = [part for part in parts if part.value is not None]
        if not definition.lists_parts:
            listed = [part for part in listed if not part.number and part.kind != "count"]
        sentence = " ".join(filter(None, [said, _listed(listed), note, caveat]))
    return Measurement(
        **dict(whole),
        label=definition.label,
        region=view.region and view.region.name,
        method=" ".join(filter(None, [definition.definition, definition.source, note])),
        caveat=caveat,
        weight=found.weight if isinstance(found, Value) else None,
        applies=not isinstance(found, NotApplicable),
        provisional=is_provisional,
        parts=parts,
        sentence=sentence,
    )


def _uncorrected_share(view: EvidenceView, definition: Definition) -> float:
    """Of the tissue in view whose class decides a measurement, the share whose class is still the model's."""
    scope, tissue_map = Scope(view), view.whole.tissue_map
    basis = scope.mask("tumor")
    if "bed_stroma" in (definition.of, definition.over):
        basis = scope.mask("living_bed")
    elif definition.of == "bed_necrosis":
        basis = scope.mask("bed") | scope.cut(tissue_map.mask("necrosis"))
    if view.findings["tumor"].status == "absent" or not basis.any():
        if view.tumor_word == "absent":
            return 0
        basis = scope.mask("tissue")  # finding none rests on all of it
    uncorrected = basis if tissue_map.painted is None else basis & ~tissue_map.painted
    return int(uncorrected.sum()) / max(int(basis.sum()), 1)


def _caveats(view: EvidenceView, definition: Definition) -> Iterator[str]:
    if definition.needs_tumor:
        if caveat := view.findings["tumor"].caveat:
            yield caveat
        if (share := _uncorrected_share(view, definition)) >= 0.995:
            yield f"It rests on {UNCHECKED}."
        elif share:
            yield f"It rests {percent(share)} on {UNCHECKED}."
        if suspected := view.record.suspicious_mm2:
            yield f"Suspected tissue ({square_mm(suspected)}) is not counted until you say that the slide has tumor."
    elif definition.table and not view.settings.stain.is_he and (carried := whose_outline(view.work.carries)):
        yield carried
    if definition.of == "bed_necrosis":
        necrosis = view.findings["necrosis"]
        if necrosis.impression:
            yield f"Necrosis is {'only suspected' if necrosis.impression == 'suspected' else 'not ruled out'}."
        if necrosis.caveat:
            yield f"Necrosis: {necrosis.caveat}"
    if (definition.needs_tumor or definition.table) and view.record.judged_fraction < JUDGED_FOR_ABSENT:
        yield f"Only {view.record.judged_fraction:.0%} of the tissue could be judged."
    if view.learning.is_unlike_lesson and definition.needs_tumor:
        yield "This slide is unlike those that its lesson was taught on."
