"""Plain talk about an immunostain: how many cells are positive and negative, how strongly, and where."""

from collections.abc import Iterator, Sequence

from ..analyzers.indices import HOT_SPOT_CELLS, NO_TUMOR, Counted, counted_cells, densest_spot
from ..analyzers.positivity import counted_tissue, describe_counting, scored_tissue, tumor_of
from ..bank.grid import Mask, Values
from ..evidence.amounts import Unmeasurable, Value, quantity
from ..evidence.global_record import percent
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..language import Question
from ..vocabulary.morphology import listed
from ..vocabulary.stains import Aspect, Spot, stains_file
from .brief import sentences
from .check.evidence import whole
from .records import Answer, Evidence


def answer_on_staining(view: EvidenceView, question: Question) -> Answer:
    aspects = stains_file().aspects
    asked, blank = [aspects[name] for name in question.staining], Answer(question=question.text)
    is_of_tumor, is_unmeasured = "tumor" in question.signals, question.staining == ("other",)
    if is_of_tumor and not is_unmeasured and not tumor_of(view.whole.tissue_map).any():
        return blank.as_declined(NO_TUMOR)
    try:
        cells = counted_cells(Scope(view), *(scored_tissue if is_of_tumor else counted_tissue)(view))
    except Unmeasurable as reason:
        return blank.as_declined(f"{view.settings.stain_name} is not counted here. {reason}")
    spots = dict(_spots(cells, asked))
    facts = _facts(cells, spots)
    # Without the fields, a sentence that speaks of them is left out.
    said = ([text for text in sentences(one.says) if spots or "field" not in text] for one in asked)
    lead, *rest = (" ".join(own).format(**facts) for own in said)
    notes = dict.fromkeys([*(one.note for one in asked), cells.described(cells.share).note, view.record.summary])
    evidence = [_cited(name, spot) for name, spot in spots.items()] or [whole(view, lead)]
    answer = blank.updated(answer=lead, details=" ".join(filter(None, [*rest, *notes])), evidence=evidence)
    return answer.as_declined(lead, "Judge it in the fields offered." if spots else "") if is_unmeasured else answer


def _spots(cells: Counted, asked: Sequence[Aspect]) -> Iterator[tuple[Spot, Value]]:
    """None in a sample of the cells, or among too few."""
    scores: dict[Spot, Mask | Values] = {"most": cells.is_positive, "least": ~cells.is_positive}
    scores["strongest"] = cells.dab * cells.is_positive
    for name in dict.fromkeys(name for one in asked for name in one.spots if cells.is_whole):
        try:
            yield name, densest_spot(cells, scores[name])
        except Unmeasurable:
            return


def _cited(name: Spot, spot: Value) -> Evidence:
    box, kind = spot.evidence[0].box, "most strongly" if name == "strongest" else name
    description = f"The {kind} stained field: {quantity(spot.value, '%')} of {HOT_SPOT_CELLS} cells are positive."
    return Evidence(level="patch", id=f"look-{name}-{box.x}-{box.y}", box=box, description=description)


def _facts(cells: Counted, spots: dict[Spot, Value]) -> dict[str, str]:
    """What the sentences of stains.yaml may name."""
    settings, total, positive = cells.scope.view.settings, len(cells.rows), int(cells.is_positive.sum())

    def counted(count: int) -> str:
        return f"{count:,} ({'over 99%' if 0.995 <= count / total < 1 else percent(count / total)})"

    return {
        "stain": settings.stain_name,
        "method": describe_counting(cells.scope.view, cells.table, cells.where),
        "compartment": settings.stain.compartment,
        "cells": f"{'' if cells.is_whole else 'a sample of '}{total:,} {cells.noun} {cells.where}",
        "positive": counted(positive),
        "negative": counted(total - positive),
        "grades": listed([f"{name.lower()} in {percent(own.mean())}" for name, own in cells.by_grade.items()]),
        **{name: quantity(spot.value, "%") for name, spot in spots.items()},
    }
