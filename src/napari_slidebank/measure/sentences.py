"""A measurement in words: its sentence, and the caveats that say what it rests on."""

from collections.abc import Iterator, Sequence

from ..bank.records import JUDGED_FOR_ABSENT
from ..evidence.amounts import Part, Unmeasurable
from ..evidence.carried import whose_outline
from ..evidence.global_record import percent, square_mm
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..vocabulary import Definition
from ..vocabulary.measurements import EXAMINED, SECTION
from .records import Measurement, Outcome

UNCHECKED = "tissue that the model mapped and nobody has corrected"
UNSETTLED = {"suspected": "only suspected", "none_seen": "not ruled out"}
LISTED_PARTS = 12


def described(view: EvidenceView, name: str, definition: Definition, found: Outcome) -> Measurement:
    record = Measurement.plain(name, definition, found, view.region)
    if isinstance(found, Unmeasurable):
        return record.model_copy(update={"sentence": f"{record.label}: not measured. {found}"})
    said = (definition.says or f"{record.label}: {{value}}.").replace("{value}", record.text)
    if view.region or view.build.examined:
        said = said.replace(SECTION, "here" if view.region else EXAMINED)
    if found.gloss:
        said = f"{said.rstrip('.')}; {found.gloss}."
    parts = [part for part in found.parts if part.value is not None]
    if not definition.lists_parts:
        parts = [part for part in parts if not part.number and part.kind != "count"]
    caveat = " ".join(_caveats(view, definition))
    sentence = " ".join(filter(None, [said, list_parts(parts), found.note, caveat]))
    return record.model_copy(update={"caveat": caveat, "sentence": sentence})


def list_parts(parts: Sequence[Part]) -> str:
    said = [f"{part.name}: {part.text}" for part in parts[:LISTED_PARTS]]
    if len(parts) > LISTED_PARTS:
        said.append(f"and {len(parts) - LISTED_PARTS} more")
    return f"{'; '.join(said)}." if said else ""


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
            yield f"Necrosis is {UNSETTLED[necrosis.impression]}."
        if necrosis.caveat:
            yield f"Necrosis: {necrosis.caveat}"
    if (definition.needs_tumor or definition.table) and view.record.judged_fraction < JUDGED_FOR_ABSENT:
        yield f"Only {view.record.judged_fraction:.0%} of the tissue could be judged."
    if view.build.examined:
        yield "Only a region of the section was examined."
    if view.learning.is_unlike_lesson and definition.needs_tumor:
        yield "This slide is unlike those that its lesson was taught on."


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
