"""Results as Markdown, which reads well in a terminal too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .results import QuestionResults, Share

if TYPE_CHECKING:
    from .sections import SectionResults, SetScores
    from .tiles import TileResults

KINDS = {"choice": "With options", "open": "Open (claims matched)"}


def describe_questions(results: QuestionResults) -> str:
    parts = [f"{results.examiner}: {len(results.outcomes)} questions on {results.slides} slides. {results.caveat}"]
    for kind, title in KINDS.items():
        rows = [
            (
                row.topic or "All",
                str(row.questions),
                _share(row.accuracy),
                f"{row.declined:.0%}",
                "" if row.accuracy_when_answered is None else f"{row.accuracy_when_answered:.0%}",
                _share(row.forced_accuracy),
                f"{row.commonest_answer:.0%}",
            )
            for row in results.scores
            if row.kind == kind
        ]
        if rows:
            parts.append(_table((title, "N", "Accuracy", "Declined", "If answered", "Forced", "Commonest"), rows))
    if results.ablations:
        parts.append(_ablations(results))
    if again := results.consistency:
        parts.append(
            f"Rephrased and shuffled: the same option {_share(again.same_option)}, the same decision to decline "
            f"{again.same_declining:.0%}, forced accuracy {_share(again.forced_accuracy)}."
        )
    seconds = results.seconds
    notes = [
        f"Seconds: {seconds.build_per_slide:.1f} to build a slide, {seconds.per_question:.3f} for a question, "
        f"{seconds.per_question_with_build:.2f} for a question with the build amortized.",
        "In brackets: 95% intervals. A declined question counts as wrong in Accuracy; compare papers with Forced.",
    ]
    if results.answers_not_among_options:
        notes.append(
            f"Answers that are not among their options, counted as wrong: {results.answers_not_among_options}."
        )
    if results.unparsed_replies:
        notes.append(f"Replies of the model that could not be read: {results.unparsed_replies}.")
    if results.skipped_slides:
        name, reason = next(iter(results.skipped_slides.items()))
        count = len(results.skipped_slides)
        notes.append(
            f"Left out: {results.skipped_questions} questions on {count} slides. The first is {name}: {reason}"
        )
    return "\n\n".join([part.strip() for part in parts] + ["\n".join(notes)])


def _ablations(results: QuestionResults) -> str:
    whole = next(row for row in results.scores if row.kind == "choice" and row.topic is None)
    rows = [
        (name, _share(results.ablations[name]), _share(one.accuracy), f"{one.wrong:.1%}", f"{one.declined:.0%}")
        for name, one in results.unforced_ablations.items()
    ]
    wrong, commonest = max(1 - whole.accuracy.value - whole.declined, 0), f"{whole.commonest_answer:.0%}"
    first = (
        "nothing left out",
        _share(whole.forced_accuracy),
        _share(whole.accuracy),
        f"{wrong:.1%}",
        f"{whole.declined:.0%}",
    )
    last = ("commonest answer", commonest, commonest, f"{1 - whole.commonest_answer:.1%}", "0%")
    return _table(("Ablation", "Forced", "Unforced: right", "wrong", "declined"), [first, *rows, last])


def describe_tiles(results: "TileResults") -> str:
    rows = [
        (
            name,
            str(sum(chosen.values())),
            _share(results.recall[name]),
            ", ".join(f"{c} {n}" for c, n in chosen.items()),
        )
        for name, chosen in results.confusion.items()
    ]
    return (
        f"{results.examiner}: {results.tiles} tiles. {results.caveat}".strip()
        + f"\n\n{_table(('Class', 'N', 'Recall', 'Chosen'), rows)}\n\n"
        f"Accuracy {_share(results.accuracy)}, balanced {results.balanced_accuracy:.0%}; "
        f"always choosing the commonest class gives {results.commonest_answer:.0%}."
        + (f"\nLeft out: {', '.join(results.left_out)}." if results.left_out else "")
    )


def describe_sections(results: "SectionResults") -> str:
    notes = ["Each case weighs the same. In brackets: 95% intervals, by the number of cases."]
    if results.fitted_cases:
        notes.append(f"Not scored, since the model was fitted on them: {len(results.fitted_cases)} cases.")
    notes += [f"Left out: {slide}. {reason}" for slide, reason in results.skipped.items()]
    notes.append(f"The worst mistakes: {results.contact_sheet}")
    return "\n\n".join([*(describe_set(name, scores) for name, scores in results.sets.items()), "\n".join(notes)])


def describe_set(name: str, scores: "SetScores") -> str:
    def percent(value: float | None) -> str | None:
        return None if value is None else f"{value:.1%}"

    def number(value: float | None) -> str | None:
        return None if value is None else f"{value:.2f}"

    def share(value: Share | None) -> str | None:
        return _share(value) if value else None

    counts = [
        (kind.capitalize(), *map(str, row.values())) for kind, row in scores.statuses.items() if any(row.values())
    ]
    measures = [
        ("Benign: tumor present", share(scores.benign_present), "100%"),
        ("Benign: tumor absent", share(scores.benign_absent), "0%"),
        ("Benign: tissue called tumor", percent(scores.benign_tissue_called_tumor), "100%"),
        ("Benign: tissue suspicious", percent(scores.benign_tissue_suspicious), "0%"),
        ("Cancer: tumor present", share(scores.cancer_present), "100%"),
        ("Cancer: tumor absent", share(scores.cancer_absent), "0%"),
        ("Cancer against benign, AUC", number(scores.auc), "0.50"),
        ("Told of tumor: tumor fields found", share(scores.tumor_fields_found), "100%"),
        ("Told of tumor: other fields called", share(scores.other_fields_called), "100%"),
        ("Told of tumor: Dice", number(scores.dice), number(scores.dice_of_everything) or ""),
        ("Told of tumor: range of its area over copies", percent(scores.area_range), "0%"),
    ]
    rows = [(measure, value, trivial) for measure, value, trivial in measures if value]
    return (
        f"{name}: {scores.sections} sections of {scores.cases} cases\n\n"
        f"{_table(('By its thresholds', 'present', 'unknown', 'absent'), counts)}\n\n"
        f"{_table(('Measure', 'Result', 'Calling everything tumor'), rows)}"
    )


def _share(share: Share) -> str:
    return "{:.0%} ({:.0f}–{:.0f})".format(share.value, *(100 * bound for bound in share.interval))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
