"""From a typed question to the tissue that it is about, and back to an answer that says how it was read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from ..bank.work import Region
from ..core.errors import SlideBankError
from ..evidence.compartments import why_empty
from ..evidence.view import EvidenceView
from ..exchange import questions
from ..language import Context, Question, parse_question
from ..vocabulary.measurements import EXAMINED
from .places import find_piece
from .records import Answer

A = TypeVar("A", bound=Answer)
LONGEST_TEXT = 2000
MOST_OPTIONS = 20


def pose(
    view: EvidenceView,
    typed: str,
    options: Sequence[str],
    previous: Answer | None = None,
    here: Region | None = None,
    most_concepts: int = 3,
) -> tuple[EvidenceView, Question]:
    """The question, and the view of the place that it names. `here` is what the user has on the screen."""
    check_question(typed.strip(), list({option for option in options if option.strip()}))
    settings = view.settings
    context = Context(
        regions=list(view.work.region_names.values()),
        mapped=view.tissue_map.signals,
        has_region=bool(view.region),
        has_screen=bool(here),
        stain=settings.stain,
        marker=settings.marker,
        previous=(previous.read_as or previous.question, previous.answer) if previous else None,
    )
    question = parse_question(view.ontology, typed, options, context, most_concepts)
    place = question.place
    region = view.region_called(place.region) if place.region else here if place.on_screen else None
    if previous and question.is_follow_up and not any(place) and not view.region:
        region = view.region_called(earlier) if isinstance(earlier := previous.asked_of, str) else earlier
    view = view.whole.within(region) if region else view
    found: Region | str | None
    if view.region and view.inside is not None and not view.inside.any() and view.work.compartments:
        found = why_empty(view.region.name, view.front_distances, max(view.work.compartments.values()))
    else:
        found = find_piece(view, place.piece) if place.piece else None
    if isinstance(found, str):
        return view, replace(question, read_as=typed.strip(), place=place._replace(obstacle=found))
    return view.whole.within(found) if found else view, question


def annotate_answer(view: EvidenceView, question: Question, typed: str, answer: A) -> A:
    """The answer as it is given, which says how the question was read and which region it is about."""
    text, answer = answer.answer, answer.updated(question=typed.strip())
    if question.read_as != answer.question:
        answer = answer.updated(read_as=question.read_as)
        is_renamed = view.settings.stain.takes_marker and (question.request or "marker" in question.read_as)
        if not (is_renamed or question.staining):  # their own words say how they were read
            text = f"{text} (Read as: {question.read_as})"
    if region := view.region:
        within = None if region == view.region_called(region.name) else region.geometry
        text, answer = f"{text} (In {region.name}.)", answer.updated(region=region.name, within=within)
    elif view.build.examined and EXAMINED not in text.lower() and (not answer.declined or re.search(r"%|mm", text)):
        text = f"{text} ({EXAMINED.capitalize()}.)"
    return answer.updated(answer=text)


def why_not(question: questions.Question, number: int) -> str:
    """What keeps one question of a list from being asked. The others still are."""
    try:
        check_question(question.text, question.options)
    except SlideBankError as error:
        return question.error or f"Question {number}: {error}"
    return question.error


def check_question(question: str, options: Sequence[str]) -> None:
    if not question:
        raise SlideBankError("The question is empty.")
    if max(map(len, [question, *options])) > LONGEST_TEXT:
        raise SlideBankError(f"A question or an option can be at most {LONGEST_TEXT} characters long.")
    if len(options) == 1 or len(options) > MOST_OPTIONS:
        raise SlideBankError(f"Give no options, or from 2 to {MOST_OPTIONS} different ones.")
