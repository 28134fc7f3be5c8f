"""The task agent, and the experts: candidate answers from the models that suit a task, read as claims."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from ...bank.arrays import unpack_image
from ...core.progress import Monitor
from ...evidence.view import EvidenceView
from ...language import Claim, Question, claim_on
from ...language.forms import is_yes_no
from ...language.options import is_reply, names_pathology
from ...language.parser import parse_sentences
from ...models.vlm.loading import language_model
from ...vocabulary import Ontology
from ..check import places_to_look
from ..measured_judge import option_claims
from ..records import Answer
from .knowledge import KnowledgeBase
from .records import Task
from .zoo import Vlm, Zoo

ON_TOPIC = 0.33  # similarity to the nearest passage
MEASURED = "measured examiner"
BRIEFS: dict[Task, str] = {
    "morphology": "Say which tissues and structures you see.",
    "diagnosis": "Give the diagnostic finding and what you see that supports it.",
    "treatment": "Say what the findings mean for treatment, and what else must be known.",
    "report": "Write the findings as in a pathology report.",
}
PROMPT = "This is {shown} of an H&E slide. {brief} Answer in at most three short sentences.\nQuestion: {question}"
ANSWER_TOKENS = 160


def assign(ontology: Ontology, question: Question, knowledge: KnowledgeBase) -> Task | None:
    """None for a question about something else. The knowledge base decides where the vocabulary cannot."""
    if not names_pathology(ontology, question):
        ((nearest,),) = knowledge.search([question.text], 1)
        if nearest.similarity < ON_TOPIC:
            return None
    return question.concept.task if question.concept else "morphology"


@dataclass(frozen=True)
class Draft:
    """A candidate that has not been checked yet."""

    source: str
    text: str
    sentences: list[tuple[str, list[Claim]]]
    option: str | None


def measured_draft(answer: Answer) -> Draft:
    """Its claims come from the numbers behind the answer, not from reading its own prose."""
    claims: list[Claim] = [claim for claim in answer.claims if claim.probability is not None]
    if not answer.claims:  # the summary
        claims = [claim_on("tissue_area", answer.answer).model_copy(update={"low": 0})]
    return Draft(MEASURED, answer.answer, [(answer.answer, claims)], answer.option)


def ask_models(view: EvidenceView, measured: Answer, task: Task, zoo: Zoo, monitor: Monitor) -> dict[str, str]:
    """Each suitable model's reply, by name. It sees the best patch for the question, and none of the findings."""
    own = Vlm(name=view.settings.vlm, url=view.settings.vlm_url) if view.settings.vlm else None
    models = {model.name: model for model in [*filter(None, [own]), *zoo.vlms] if task in model.tasks}
    if not models:
        return {}
    patches = places_to_look(view, measured.signals) if task != "report" else []
    image = unpack_image(view.image(patches[0].id) if patches else view.store.get("thumbnail"))
    prompt = PROMPT.format(shown="a field" if patches else "all", brief=BRIEFS[task], question=measured.question)
    if measured.options:
        prompt += f"\nBegin with one of these answers: {'; '.join(measured.options)}"
    replies = {}
    for name, model in models.items():
        monitor.step(f"Asking {name}")
        reader = language_model(name, model.url, monitor, named_by_bank=model is own)
        replies[name] = reader.write(prompt, [image], ANSWER_TOKENS)
    return replies


def read_draft(view: EvidenceView, question: str, options: Sequence[str], source: str, text: str) -> Draft:
    """An opening "Yes", "B" or "2 mm" is read with the question. `options` are in the order that letters refer to."""
    ontology, offered = view.ontology, option_claims(view, question, options)
    option, rest = _opening_option(options, text.strip())
    sentences = parse_sentences(ontology, rest)
    if option:
        sentences.insert(0, (f"{option.rstrip('.')}.", offered[option]))
    elif sentences and is_reply(ontology, sentences[0][0]):
        opening = sentences[0][0]
        replied = option_claims(view, question, [opening])[opening]
        said = {claim.gist for claim in replied}
        # "Yes, with amyloid" claims more than its reply does, but "2 mm" does not.
        reply = re.match(r"\w+\s*[,:–—-]", opening) if is_yes_no(question) else None
        more = parse_sentences(ontology, opening[reply.end() :] if reply else "")
        sentences[0] = opening, replied + [claim for _, claims in more for claim in claims if claim.gist not in said]
    made = {claim.gist for _, claims in sentences for claim in claims}
    meant = [one for one, claims in offered.items() if claims and {claim.gist for claim in claims} <= made]
    return Draft(source, text, sentences, option or (meant[0] if len(meant) == 1 else None))


def _opening_option(options: Sequence[str], text: str) -> tuple[str | None, str]:
    """The option that the text opens with, by its words or its letter, and what follows."""
    opening = r"\W*(?:(?:the )?(?:correct )?answer(?: is)?\W+)?"
    for option in sorted(options, key=len, reverse=True):
        typed = re.escape(option.strip(" ."))
        if match := re.match(rf"{opening}(?:[a-h][.):]\s+)?{typed}\**\s*(?:[.,;:!](?!\d)|\n|$)", text, re.IGNORECASE):
            return option, text[match.end() :]
    letter = re.match(rf"{opening}([a-t])\**(?:[.):,]|$)", text, re.IGNORECASE)
    if letter and (index := ascii_lowercase.index(letter[1].lower())) < len(options):
        return options[index], text[letter.end() :]
    return None, text
