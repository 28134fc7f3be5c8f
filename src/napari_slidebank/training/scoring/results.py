"""What an evaluation on questions reports. Shares run from 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from ...bank.records import Record
from ...models.vlm.presets import warning_about
from ...vocabulary import Ontology
from .cases import Case, plain
from .matching import score
from .shares import Share, table

Kind = Literal["choice", "open"]
TITLES = {"choice": "With options", "open": "Open (claims matched)"}


class Rephrased(Record):
    question: str
    said: str | None
    declined: bool


class Outcome(Record):
    case: Case
    said: str | None  # when forced; None if no reply of the model could be read
    declined: bool  # when not forced
    score: float  # of what was said
    seconds: float
    unparsed_replies: int
    ablations: dict[str, str | None]  # the option chosen under each
    declined_under: tuple[str, ...] = ()  # those of them in which it declines, when not forced
    rephrased: Rephrased | None = None


class Scores(Record):
    kind: Kind
    topic: str | None  # None for all of the kind
    questions: int
    accuracy: Share  # a declined question counts as wrong
    declined: float
    accuracy_when_answered: float | None
    forced_accuracy: Share
    commonest_answer: float

    def row(self) -> tuple[object, ...]:
        answered = "" if self.accuracy_when_answered is None else f"{self.accuracy_when_answered:.0%}"
        unforced = self.accuracy, f"{self.declined:.0%}", answered
        return self.topic or "All", self.questions, *unforced, self.forced_accuracy, f"{self.commonest_answer:.0%}"


class Unforced(Record):
    accuracy: Share
    wrong: float
    declined: float


class Consistency(Record):
    same_option: Share
    same_declining: float
    forced_accuracy: Share


class Seconds(Record):
    build_per_slide: float
    per_question: float
    per_question_with_build: float


class QuestionResults(Record):
    examiner: str
    caveat: str
    slides: int
    skipped_slides: dict[str, str]  # with the reason
    skipped_questions: int
    answers_not_among_options: int  # these count as wrong
    unparsed_replies: int
    scores: list[Scores]
    ablations: dict[str, Share]  # forced accuracy
    unforced_ablations: dict[str, Unforced]
    consistency: Consistency | None
    seconds: Seconds
    outcomes: list[Outcome]

    def describe(self) -> str:
        parts = [f"{self.examiner}: {len(self.outcomes)} questions on {self.slides} slides. {self.caveat}".strip()]
        for kind, title in TITLES.items():
            if rows := [scores.row() for scores in self.scores if scores.kind == kind]:
                parts.append(table((title, "N", "Accuracy", "Declined", "If answered", "Forced", "Commonest"), rows))
        if self.ablations:
            parts.append(self._ablation_table())
        if again := self.consistency:
            parts.append(
                f"Rephrased and shuffled: the same option {again.same_option}, the same decision to decline "
                f"{again.same_declining:.0%}, forced accuracy {again.forced_accuracy}."
            )
        notes = [
            f"Seconds: {self.seconds.build_per_slide:.1f} to build a slide, {self.seconds.per_question:.3f} for a "
            f"question, {self.seconds.per_question_with_build:.2f} for a question with the build amortized.",
            "In brackets: 95% intervals. A declined question counts as wrong in Accuracy; compare papers with Forced.",
        ]
        if count := self.answers_not_among_options:
            notes.append(f"Answers that are not among their options, counted as wrong: {count}.")
        if self.unparsed_replies:
            notes.append(f"Replies of the model that could not be read: {self.unparsed_replies}.")
        if skipped := [f"{name}: {reason}" for name, reason in self.skipped_slides.items()]:
            notes.append(
                f"Left out: {self.skipped_questions} questions on {len(skipped)} slides. The first is {skipped[0]}"
            )
        return "\n\n".join([*parts, "\n".join(notes)])

    def _ablation_table(self) -> str:
        whole = next(row for row in self.scores if row.kind == "choice" and row.topic is None)
        wrong, commonest = max(1 - whole.accuracy.value - whole.declined, 0), f"{whole.commonest_answer:.0%}"
        rows = [
            ("nothing left out", whole.forced_accuracy, whole.accuracy, f"{wrong:.1%}", f"{whole.declined:.0%}"),
            *(
                (name, self.ablations[name], one.accuracy, f"{one.wrong:.1%}", f"{one.declined:.0%}")
                for name, one in self.unforced_ablations.items()
            ),
            ("commonest answer", commonest, commonest, f"{1 - whole.commonest_answer:.1%}", "0%"),
        ]
        return table(("Ablation", "Forced", "Unforced: right", "wrong", "declined"), rows)


def summarize(
    ontology: Ontology,
    examiner: str,
    outcomes: list[Outcome],
    build_seconds: Sequence[float],
    skipped_slides: dict[str, str],
    skipped_questions: int,
    unparsed_in_builds: int = 0,
) -> QuestionResults:
    choices = [outcome for outcome in outcomes if outcome.case.options]
    slides = [outcome.case.slide for outcome in choices]
    building, asking = sum(build_seconds), sum(outcome.seconds for outcome in outcomes)
    ablated = {
        name: [score(ontology, outcome.case, outcome.ablations[name]) for outcome in choices]
        for name in (choices[0].ablations if choices else ())
    }
    return QuestionResults(
        examiner=examiner,
        caveat=warning_about(examiner),
        slides=len(build_seconds),
        skipped_slides=skipped_slides,
        skipped_questions=skipped_questions,
        answers_not_among_options=sum(outcome.case.answer not in outcome.case.options for outcome in choices),
        unparsed_replies=unparsed_in_builds + sum(one.unparsed_replies for one in outcomes),
        scores=[
            *_by_topic(ontology, "choice", choices),
            *_by_topic(ontology, "open", [outcome for outcome in outcomes if not outcome.case.options]),
        ],
        ablations={name: Share.of(scores, slides) for name, scores in ablated.items()},
        unforced_ablations={
            name: _unforced(scores, [name not in outcome.declined_under for outcome in choices], slides)
            for name, scores in ablated.items()
        },
        consistency=_consistency(ontology, choices),
        seconds=Seconds(
            build_per_slide=round(building / len(build_seconds), 3),
            per_question=round(asking / len(outcomes), 3),
            per_question_with_build=round((building + asking) / len(outcomes), 3),
        ),
        outcomes=outcomes,
    )


def _unforced(scores: Sequence[float], answered: Sequence[bool], slides: Sequence[str]) -> Unforced:
    right = [value if is_given else 0 for value, is_given in zip(scores, answered, strict=True)]
    wrong, declined = round(fmean(answered) - fmean(right), 4), round(1 - fmean(answered), 4)
    return Unforced(accuracy=Share.of(right, slides), wrong=wrong, declined=declined)


def _by_topic(ontology: Ontology, kind: Kind, outcomes: Sequence[Outcome]) -> list[Scores]:
    """The baseline gives, to every question of a topic, the answer that is commonest in it."""
    groups: defaultdict[str | None, list[tuple[Outcome, float]]] = defaultdict(list)
    for topic in sorted({outcome.case.topic for outcome in outcomes}):
        own = [outcome for outcome in outcomes if outcome.case.topic == topic]
        commonest = Counter(plain(outcome.case.answer) for outcome in own).most_common(1)[0][0]
        groups[topic] = [(outcome, score(ontology, outcome.case, commonest)) for outcome in own]
    if outcomes:
        groups[None] = [pair for pairs in groups.values() for pair in pairs]
    return [_scores(kind, topic, *zip(*pairs, strict=True)) for topic, pairs in groups.items()]


def _scores(kind: Kind, topic: str | None, outcomes: Sequence[Outcome], baseline: Sequence[float]) -> Scores:
    slides = [outcome.case.slide for outcome in outcomes]
    answered = [outcome.score for outcome in outcomes if not outcome.declined]
    return Scores(
        kind=kind,
        topic=topic,
        questions=len(outcomes),
        accuracy=Share.of([0 if outcome.declined else outcome.score for outcome in outcomes], slides),
        declined=round(fmean(outcome.declined for outcome in outcomes), 4),
        accuracy_when_answered=round(fmean(answered), 4) if answered else None,
        forced_accuracy=Share.of([outcome.score for outcome in outcomes], slides),
        commonest_answer=round(fmean(baseline), 4),
    )


def _consistency(ontology: Ontology, outcomes: Sequence[Outcome]) -> Consistency | None:
    pairs = [(outcome, outcome.rephrased) for outcome in outcomes if outcome.rephrased]
    if not pairs:
        return None
    slides = [first.case.slide for first, _ in pairs]
    return Consistency(
        same_option=Share.of([first.said is not None and first.said == again.said for first, again in pairs], slides),
        same_declining=round(fmean(first.declined == again.declined for first, again in pairs), 4),
        forced_accuracy=Share.of([score(ontology, first.case, again.said) for first, again in pairs], slides),
    )
