"""Whole builds of real sections, scored by case."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...bank.grid import Mask, Values
from ...builder.options import BuildOptions
from ...core.boxes import Box
from ...core.errors import Cancelled, SlideBankError
from ...core.progress import Monitor, Notice
from ...core.scales import FIELD_UM
from ...evidence.view import EvidenceView
from ...tissue.heads import load_mapper, read_head
from ...tissue.tumor import settled
from .banks import bank_for
from .contact_sheet import Mistake, draw_contact_sheet
from .section_list import Section, tumor_shares
from .section_results import SectionOutcome, SectionResults, score_set
from .steadiness import area_range

CALLED_FROM = 0.1  # of a field
POOR_DICE = 0.7


def evaluate_sections(
    sections: Sequence[Section],
    options: BuildOptions,
    mpp: float | None,
    banks: Path,
    sheet: Path,
    monitor: Monitor,
    *,
    steadiness: bool = False,
) -> SectionResults:
    head, quiet = read_head(options.head, trust_code=options.trust_remote_code), Monitor(cancel=monitor.cancel)
    if "tumor" not in head.card.classes:
        raise SlideBankError("That head has no class for tumor, which is what sections are scored on.")
    fitted = {case.casefold() for case in head.card.fitted_on}
    by_set, mistakes, skipped = defaultdict[str, list[SectionOutcome]](list), list[Mistake](), {}
    unseen = [section for section in sections if section.case not in fitted]
    for done, section in enumerate(unseen):
        monitor.step("Building the sections", done, len(unseen))
        try:
            view = bank_for(section.slide, banks, section.mpp or mpp, options, quiet)
            moved = (
                area_range(section.slide, view, load_mapper(head), quiet) if steadiness and section.has_tumor else None
            )
            by_set[section.group].append(_score(section, view, moved, mistakes))
        except Cancelled:
            raise
        except SlideBankError as error:
            skipped[str(section.slide)] = str(error)
            monitor.emit(Notice(f"Left out {section.slide.name}. {error}"))
    if not by_set:
        cause = next(iter(skipped.values()), "The model was fitted on every case in the list.")
        raise SlideBankError(f"No section could be scored. {cause}")
    draw_contact_sheet(mistakes, sheet)
    return SectionResults(
        sets={name: score_set(outcomes) for name, outcomes in by_set.items()},
        outcomes=[outcome for outcomes in by_set.values() for outcome in outcomes],
        fitted_cases=sorted(fitted & {section.case for section in sections}),
        skipped=skipped,
        contact_sheet=str(sheet),
    )


def _score(section: Section, view: EvidenceView, moved: float | None, mistakes: list[Mistake]) -> SectionOutcome:
    built, grid, tumor, record = view.built_map, view.grid, view.findings["tumor"], view.record
    assert built.tumor
    score, status = built.tumor.call.score, built.tumor.call.status
    called = settled(built, "present").mask("tumor") if section.has_tumor else built.mask("tumor")

    def mistake(kind: str, badness: float, box: Box, remark: str) -> None:
        mistakes.append(Mistake(kind, badness, section, grid.mpp, box, called[grid.squares(box)].copy(), remark))

    middle = tumor.evidence[0].box if tumor.evidence else grid.bounds
    if status != ("present" if section.has_tumor else "absent"):
        kind, badness = ("Cancer not called", -score) if section.has_tumor else ("Benign not cleared", score)
        mistake(kind, badness, grid.box_around(middle.center, FIELD_UM), f"{status} {score:.2f}")
    fields: dict[bool, list[bool]] = {True: [], False: []}
    for x, y, label in section.fields:
        box = Box.from_edges(x, y, x + FIELD_UM / grid.mpp[0], y + FIELD_UM / grid.mpp[1])
        if not grid.bounds.contains(*box.center):
            raise SlideBankError(f"Its field at {x:.0f}, {y:.0f} lies off the slide.")
        share = float(called[grid.squares(box)].mean())
        fields[label == "tumor"].append(share >= CALLED_FROM)
        if (share >= CALLED_FROM) != (label == "tumor"):
            kind, badness = ("Tumor missed", -share) if label == "tumor" else ("Other field called tumor", share)
            mistake(kind, badness, box, f"{label} {share:.0%}")
    dice = everything = None
    if section.mask and (truth := tumor_shares(section.mask, grid)).any():
        dice, everything = _dice(truth, called), _dice(truth, built.tissue)
        if dice < POOR_DICE:
            mistake("Poor outline", -dice, grid.box_around(middle.center, 2 * FIELD_UM), f"Dice {dice:.2f}")
    return SectionOutcome(
        slide=str(section.slide),
        case=section.case,
        has_tumor=section.has_tumor,
        status=status,
        score=score,
        tumor_share=round(float(settled(built, status).mask("tumor").sum() / max(built.tissue.sum(), 1)), 4),
        suspicious_share=round(record.suspicious_mm2 / max(record.tissue_mm2, 1e-6), 4),
        tumor_fields=tuple(fields[True]),
        other_fields=tuple(fields[False]),
        dice=dice,
        dice_of_everything=everything,
        area_range=moved,
    )


def _dice(truth: Values, called: Mask) -> float:
    return round(2 * float(truth[called].sum() / (truth.sum() + called.sum())), 4)
