"""Asking a benchmark's questions, slide by slide."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...answer.asking import Method, answer_question
from ...answer.consensus import WEIGHTS
from ...answer.judge import Judge
from ...answer.measured_judge import MeasuredJudge
from ...answer.panel import Zoo
from ...answer.panel.knowledge import KnowledgeBase
from ...answer.records import Answer
from ...answer.vlm_judge import VlmJudge
from ...builder.options import BuildOptions
from ...core.errors import Cancelled, SlideBankError
from ...core.progress import Monitor, Notice
from ...evidence.bank import Bank
from ...evidence.view import EvidenceView
from ...models.vlm import replies
from ...models.vlm.chat import LanguageModel, Request
from ...models.vlm.loading import language_model
from ...slide import is_slide_path
from ...vocabulary import load_ontology
from .ablations import ABLATIONS, Choice, panel_choices
from .banks import bank_for
from .cases import Case, read_cases, rephrased
from .matching import score
from .results import Outcome, QuestionResults, Rephrased, summarize


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What to run. `banks` is a folder, in which a later run finds them again."""

    banks: Path
    build: BuildOptions = field(default_factory=BuildOptions)
    mpp: float | None = None
    ablations: bool = False
    panel: bool = False
    consistency: bool = False


@dataclass(frozen=True)
class CachedModel(LanguageModel):
    """The ablations put the same question to the same item many times. A model needs to hear it once."""

    choices: dict[tuple[str, bytes], replies.Choice] = field(default_factory=dict)

    def choose_each(self, requests: Sequence[Request], labels: Sequence[str]) -> list[replies.Choice]:
        keys = [(request.prompt, request.images_key) for request in requests]
        new = {key: request for key, request in zip(keys, requests, strict=True) if key not in self.choices}
        self.choices.update(zip(new, super().choose_each(list(new.values()), labels), strict=True))
        return [self.choices[key] for key in keys]


def slides_in(folder: Path) -> Iterator[Path]:
    """At any depth, since TCGA's downloads put each slide in a folder of its own."""
    for path in sorted(folder.glob("[!.]*")):
        if is_slide_path(path):
            yield path
        elif path.is_dir() and not path.is_symlink() and not path.name.endswith("_files"):
            yield from slides_in(path)


def find_slide(name: str, slides: Sequence[Path], monitor: Monitor) -> Path | None:
    """The slide of that name; else one whose name starts with it as a whole word, so that 1 does not find 10.jpg."""
    wanted = name.casefold()
    exact = [path for path in slides if wanted in (path.name.casefold(), path.stem.casefold())]
    found = exact or [
        path
        for path in slides
        if path.name.casefold().startswith(wanted) and not path.name[len(wanted) :][:1].isalnum()
    ]
    if not found:
        return None
    chosen = min(found, key=lambda path: "-DX" not in path.name.upper())  # TCGA's diagnostic slides, not frozen ones
    if len(found) > 1:
        monitor.emit(Notice(f"{len(found)} slides match {name}; using {chosen.name}."))
    return chosen


def evaluate_questions(questions: Path, folder: Path, trial: Trial, monitor: Monitor) -> QuestionResults:
    """A slide that is missing or cannot be built is left out, and named in the results."""
    ontology = load_ontology(trial.build.ontology)
    by_slide = defaultdict(list)
    for case in read_cases(questions, ontology):
        by_slide[case.slide].append(case)
    if not folder.is_dir():
        raise SlideBankError(f"There is no folder at {folder}.")
    slides, paths, skipped = list(slides_in(folder)), {}, {}
    for name in by_slide:
        if path := find_slide(name, slides, monitor):
            paths[name] = path
        else:
            skipped[name] = "No slide has this name."
    if not paths:
        raise SlideBankError(f"{folder} holds none of the slides in {questions.name}, such as {next(iter(by_slide))}.")

    options, model = trial.build, None
    if options.vlm:
        model = language_model(options.vlm, options.vlm_url, monitor, trust_remote_code=options.trust_remote_code)
    outcomes, builds, knowledge = [], [], KnowledgeBase(Zoo(), monitor)
    for done, (name, path) in enumerate(paths.items()):
        monitor.step(f"Slide {done + 1} of {len(paths)}", done, len(paths))
        try:
            view = bank_for(path, trial.banks, trial.mpp, options, monitor)
        except Cancelled:
            raise
        except SlideBankError as error:
            skipped[name] = str(error)
            if len(skipped) == len(by_slide):
                raise
            monitor.emit(Notice(f"Left out: {error}"))
            continue
        builds.append(view.provenance)
        outcomes += _ask_all(view, model, by_slide[name], trial, knowledge, monitor)
    left_out = sum(len(by_slide[name]) for name in skipped)
    seconds, unparsed = [one.seconds for one in builds], sum(one.unparsed_replies for one in builds)
    return summarize(ontology, model.name if model else "measured", outcomes, seconds, skipped, left_out, unparsed)


def _ask_all(
    view: EvidenceView,
    model: LanguageModel | None,
    cases: Sequence[Case],
    trial: Trial,
    knowledge: KnowledgeBase,
    monitor: Monitor,
) -> list[Outcome]:
    """Every answer is forced. Its `reason` tells whether it would have been declined."""
    cached_model = model and CachedModel(model.name, model.backend, model.monitor)

    @cache
    def judge(place: EvidenceView) -> Judge:
        return VlmJudge(place, cached_model) if cached_model else MeasuredJudge(place)

    def ask(case: Case, method: Method, last: Answer | None = None) -> Answer:
        return answer_question(view, judge, case.question, case.options, previous=last, force=True, method=method)

    def said(answer: Answer) -> str | None:
        return None if answer.declined else answer.option or answer.answer

    def choice(answer: Answer) -> Choice:
        return Choice(answer.option, answer.reason is not None)

    def by_panel(case: Case, alone: Choice) -> dict[str, Choice]:
        """Each branch is an expert, so that the panel has answers to choose between."""
        options = {f"{level} branch": ask(case, Method(branches=(level,))).option for level in WEIGHTS}
        return panel_choices(bank, case, alone, {name: one for name, one in options.items() if one}, knowledge, monitor)

    outcomes, bank = [], Bank(view.store.path)
    for done, case in enumerate(cases):
        monitor.step("Asking", done, len(cases))
        started = time.perf_counter()
        answer = ask(case, Method())
        seconds = time.perf_counter() - started
        methods = ABLATIONS if trial.ablations and case.options else {}
        choices = {name: choice(ask(case, method)) for name, method in methods.items()}
        choices |= by_panel(case, choice(answer)) if trial.panel and case.options else {}
        outcomes.append(
            Outcome(
                case=case,
                said=said(answer),
                declined=answer.reason is not None,
                score=score(view.ontology, case, said(answer)),
                seconds=round(seconds, 4),
                unparsed_replies=answer.unparsed_replies,
                ablations={name: one.option for name, one in choices.items()},
                declined_under=[name for name, one in choices.items() if one.declined],
            )
        )
    last = None
    for index, other in enumerate(rephrased(cases) if trial.consistency else []):
        monitor.step("Asking in other words", index, len(cases))
        if other.options:
            last = ask(other, Method(), last)
            again = Rephrased(question=other.question, said=last.option, declined=last.reason is not None)
            outcomes[index] = outcomes[index].model_copy(update={"rephrased": again})
    return outcomes
