"""The vision-language judge. It sees images and their descriptions, and none of the bank's findings."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from textwrap import shorten

import shapely

from ..bank.arrays import unpack_image
from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from ..evidence.view import EvidenceView
from ..language import Question, read_option
from ..models.vlm.chat import LanguageModel, Request
from ..models.vlm.presets import warning_about
from ..models.vlm.prompts import LETTERS, prompt
from ..models.vlm.replies import Choice
from .check import CheckedClaim
from .check.wording import state_finding
from .judge import ABSTAINS, Item, Weighing
from .open_answer import unknown_topic

THUMBNAIL_PX, MARGIN_PX = 768, 16
MOST_NOTES = 8
ANSWER_TOKENS = 120
CONTEXT_CHARACTERS = 300
HARD_VOTE = "A hard vote: the server gave no probabilities."
NAMED_IN_WORDS = "A hard vote: the model gave the option's words, not its letter."


class VlmJudge:
    """`images` are the JPEGs of items that the bank does not store."""

    def __init__(self, view: EvidenceView, model: LanguageModel, images: Mapping[str, bytes] = {}) -> None:
        self._view, self._images, self.model, self.name = view, images, model, model.name

    def objection(self, question: Question) -> str | None:
        if not (concept := question.concept):
            return unknown_topic(question)
        signals = self._view.ontology.own_signals(concept)
        findings = (anchor.finding(signal) for anchor in self._view.anchors.values() for signal in signals)
        if any(finding.status != "unknown" for finding in findings):
            return None
        return f"{concept.label}: no description has assessed it."

    def weigh(self, question: Question, items: Sequence[Item]) -> list[Weighing]:
        letters = LETTERS[: len(question.choices)]
        asked = {**self._context(question), "options": list(zip(letters, question.choices, strict=True))}
        weighings, requests = {}, {}
        for item in self._bearing_on(question, items):
            if (image := self._image(item)) is None:
                weighings[item.id] = Weighing(None, "The bank has no image of it.")
            else:
                text = prompt("weigh", level=item.level, description=item.description, **asked)
                requests[item.id] = Request(text, [image])
        self.model.monitor.step("Weighing the evidence")
        for name, choice in zip(requests, self.model.choose_each(list(requests.values()), letters), strict=True):
            weighings[name] = weighing_from_choice(question.choices, choice)
        return [weighings.get(item.id, ABSTAINS) for item in items]

    def _bearing_on(self, question: Question, items: Sequence[Item]) -> Sequence[Item]:
        """Evidence for a second concept must not outvote the first, unless the options claim it."""
        ontology = self._view.ontology
        wanted = {claim.signal for option in question.choices for claim in read_option(ontology, question.text, option)}
        wanted.update(question.concept.signals if question.concept else ())
        if all(wanted.isdisjoint(item.signals) for item in items):
            return items
        return [item for item in items if not item.signals or not wanted.isdisjoint(item.signals)]

    def explain(self, question: Question, chosen: str) -> str:
        """Who voted, and which of the option's claims the bank itself leaves open: a few patches rule nothing out."""
        claimed = (claim.signal for claim in read_option(self._view.ontology, question.text, chosen) if claim.signal)
        findings = [self._view.findings[signal] for signal in dict.fromkeys(claimed)]
        limits = [state_finding(self._view, finding) for finding in findings if finding.status == "unknown"]
        return " ".join([f"Voted by {self.model.name}.", *limits, warning_about(self.model.name)]).strip()

    def compose(self, question: Question, items: Sequence[Item]) -> str | None:
        """From the best patch's image and the patches' descriptions. Each citation becomes a place on the slide."""
        cited = [item for item in items if item.level == "patch"][:MOST_NOTES]
        notes = [item.description for item in cited] or [self._view.record.summary]
        places = [f"[x={item.box.x} y={item.box.y}]" for item in cited] or ["[whole slide]"]
        image = next((image for image in map(self._image, cited) if image is not None), self._thumbnail)
        self.model.monitor.step("Writing the answer")
        text = self.model.write(prompt("compose", notes=notes, **self._context(question)), [image], ANSWER_TOKENS)
        if not any(map(str.isalpha, text)):
            return None
        by_number = {str(number): place for number, place in enumerate(places, 1)}

        def locate(citation: re.Match[str]) -> str:
            return " ".join(by_number.get(number, "[no such evidence]") for number in re.findall(r"\d+", citation[0]))

        text = re.sub(r"\[\d+(?:\s*,\s*\d+)*\]", locate, " ".join(text.split()))
        if any(place in text for place in places):
            return text
        return f"{text} (The model cited nothing; it was given {' '.join(places)}.)"

    def claims(self, question: Question, *options: str) -> list[CheckedClaim]:
        return []  # a model's answer is its own

    def _image(self, item: Item) -> Pixels | None:
        if item.level == "global":
            return self._thumbnail
        with suppress(SlideBankError):  # that part of the slide could not be read
            return unpack_image(self._images.get(item.id) or self._view.image(item.id))
        return None

    @cached_property
    def _thumbnail(self) -> Pixels:
        """Of the region that is asked about."""
        view = self._view
        whole = unpack_image(view.store.get("thumbnail"), THUMBNAIL_PX)
        if not view.region:
            return whole
        edges = shapely.from_wkt(view.region.geometry).bounds
        left, top, right, bottom = (max(int(edge * whole.shape[1] / view.slide.width), 0) for edge in edges)
        part = whole[max(top - MARGIN_PX, 0) : bottom + MARGIN_PX, max(left - MARGIN_PX, 0) : right + MARGIN_PX]
        return part if part.size else whole

    def _context(self, question: Question) -> dict[str, object]:
        previous = question.previous and [shorten(text, CONTEXT_CHARACTERS) for text in question.previous]
        return {"question": question.text, "previous": previous, "stain": self._view.settings.stain_name}


def weighing_from_choice(options: Sequence[str], choice: Choice) -> Weighing:
    if choice.probabilities is None:
        named = [option for option in options if _bare(option) == _bare(choice.reply)]
        if len(named) == 1 and choice.reply:
            return Weighing({option: float(option in named) for option in options}, NAMED_IN_WORDS)
        said = f"“{choice.reply[:80]}”" if choice.reply else "empty"
        return Weighing(None, f"Not counted: the model's reply ({said}) names no option.", is_unparsed=True)
    return Weighing(dict(zip(options, choice.probabilities, strict=True)), HARD_VOTE if choice.hard else "")


def _bare(text: str) -> str:
    return text.strip(" \n*.").casefold()
