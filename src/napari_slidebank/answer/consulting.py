"""Putting one question to a vision-language model, on any bank. Its answer is an opinion, and changes no finding."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..bank.arrays import unpack_image
from ..bank.records import Anchor, Patch
from ..bank.work import Region
from ..builder.observer import PatchImage
from ..builder.vlm_descriptions import describe_patches
from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.bank import Bank
from ..evidence.consultations import KIND, Consultation
from ..evidence.grounding import ground_probabilities
from ..evidence.map_reader import flag_unsure
from ..evidence.view import EvidenceView
from ..language import Question, read_option
from ..models.vlm.address import checked_url
from ..models.vlm.chat import LanguageModel
from ..models.vlm.loading import language_model
from ..models.vlm.presets import warning_about
from .asking import TUMOR_WORD, UNREADABLE, answer_posed, as_evidence, ask, is_for_a_model, last_answer, weigh_items
from .consensus import reach_consensus
from .consulted_fields import Fields, Retrieval, choose_fields
from .judge import Item
from .measured_judge import MeasuredJudge
from .open_answer import own_signals
from .posing import annotate_answer, pose
from .records import Answer
from .retrieve import whole_slide
from .vlm_judge import VlmJudge

MOST_ASKED = 8  # signals that a prompt names
NOT_ASKED = "The model was not asked: it overrules no measurement and no word of yours, and knows only this section."
UNTESTED = "Its accuracy has not been measured, so its opinion changes no signal."


@dataclass(frozen=True, kw_only=True)
class Consultant(Retrieval):
    vlm: str | None = None
    vlm_url: str | None = None
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        if self.vlm is not None and not self.vlm.strip():
            raise SlideBankError("The model's name is empty.")
        if not self.vlm and any(vars(self).values()):
            raise SlideBankError("A server, an example or a phrase to look for needs the name of a model too (--vlm).")
        if self.like and self.look_for:
            raise SlideBankError("Choose the model's fields by an example or by a phrase, not both.")
        if self.vlm_url:
            checked_url(self.vlm_url)


def consult(
    bank: Bank,
    typed: str,
    options: Sequence[str],
    monitor: Monitor,
    *,
    consultant: Consultant,
    force: bool = False,
    here: Region | None = None,
) -> Answer:
    """Answer, and keep the exchange and the model's descriptions in the bank if that can be written to."""
    view, question = pose(bank.view, typed, options, last_answer(bank), here)
    own = answer_posed(view, MeasuredJudge, question, False)
    if not is_for_a_model(view, question, own, force):
        monitor.emit(Notice(NOT_ASKED))
        answer = ask(bank, typed, options, monitor, force=force, here=here)
        return answer.model_copy(update={"details": f"{NOT_ASKED} {answer.details}".strip()})
    answer = _opinion(bank.within(view.region), question, own, consultant, force, monitor)
    answer = annotate_answer(view, question, typed, answer)
    if bank.writable:
        bank.store.append("answer", answer)
    return answer


def _opinion(
    bank: Bank, question: Question, own: Answer, consultant: Consultant, force: bool, monitor: Monitor
) -> Answer:
    view = bank.view
    model = language_model(
        consultant.vlm or "", consultant.vlm_url, monitor, trust_remote_code=consultant.trust_remote_code
    )
    asked = _asked_about(view, question, own)
    fields = choose_fields(bank, asked, consultant, monitor)
    anchors = _described(view, model, fields, asked)
    patches = tuple(patch for anchor in anchors for patch in anchor.patches)
    if bank.writable:
        bank.store.put_images({name: fields.images[name] for name in fields.images.keys() - bank.store.image_names()})
        bank.store.append(KIND, Consultation(model=model.name, asked=asked, patches=patches))
    shown = f"{len(patches)} field{'' if len(patches) == 1 else 's'}"
    how = f"{model.name} was shown {shown}: {fields.how}. {UNTESTED} {warning_about(model.name)}".strip()
    blank = Answer(
        **own.model_dump(include={"question", "options", "concepts", "signals", "look"}),
        answer="",
        details=how if question.topic else f"{how} Without it, the bank says: {own.reason or own.answer}",
        examiner=model.name,
        provisional=True,
        unparsed_replies=sum(patch.quality == "unparsed" for patch in patches),
    )
    judge, items = VlmJudge(view, model, fields.images), [whole_slide(view), *_items(anchors, asked)]
    if question.choices:
        answer = _voted(view, judge, question, items, blank, shown)
    elif text := judge.compose(question, items):
        evidence = tuple(as_evidence(view, item) for item in items[1:] or items)
        answer = blank.model_copy(update={"answer": f"In the opinion of {model.name}: {text}", "evidence": evidence})
    else:
        answer = _declined(blank.model_copy(update={"unparsed_replies": blank.unparsed_replies + 1}), *UNREADABLE)
    signed = (
        one.model_copy(update={"note": f"Described by {model.name}. {one.note}".strip()})
        if one.description and one.anchor
        else one
        for one in answer.evidence
    )
    answer = answer.model_copy(update={"evidence": tuple(signed)})
    if own.settled_by_tumor_word and asked == ["tumor"] and answer.scores and not force:
        chosen = max(answer.scores, key=answer.scores.__getitem__)
        reason = f"{model.name} would answer “{answer.option or chosen}”, but no model decides on tumor."
        return _declined(answer.model_copy(update={"settled_by_tumor_word": True}), reason, TUMOR_WORD)
    return answer


def _asked_about(view: EvidenceView, question: Question, own: Answer) -> list[str]:
    """The signals that its options claim, or that it names, or else those of its concept if they are few."""
    ontology = view.ontology
    claimed = [claim.signal for one in question.options for claim in read_option(ontology, question.text, one)]
    named = [name for name in dict.fromkeys([own.look, *claimed, *question.signals]) if name]
    if narrower := [name for name in named if name != "tumor"]:
        return narrower[:MOST_ASKED]
    if not question.concepts or question.concepts[0] == "overview":
        return ["tumor"] if question.topic in ("type", "growth") else named
    concept = ontology.concepts[question.concepts[0]]
    settling = own_signals(ontology, concept)
    return settling if len(settling) <= MOST_ASKED else concept.signals[:1]


def _described(view: EvidenceView, model: LanguageModel, fields: Fields, asked: Sequence[str]) -> list[Anchor]:
    """With the model's descriptions, and the findings that they ground."""
    model.monitor.step("Describing the fields")
    patches = [patch for anchor in fields.anchors for patch in anchor.patches]
    images = [PatchImage(one.box, one.magnification, unpack_image(fields.images[one.id])) for one in patches]
    seen = describe_patches(model, view.ontology.with_signals(asked), images, asked, view.settings.stain_name)
    said = {patch.id: flag_unsure(one) for patch, one in zip(patches, seen, strict=True)}

    def described(patch: Patch) -> Patch:
        changes = dict(said[patch.id])
        return patch.model_copy(update=changes if changes["quality"] == "ok" else changes | {"probabilities": {}})

    anchors = [one.model_copy(update={"patches": tuple(map(described, one.patches))}) for one in fields.anchors]
    return [one.model_copy(update={"findings": ground_probabilities(one.patches)}) for one in anchors]


def _items(anchors: Sequence[Anchor], asked: Sequence[str]) -> list[Item]:
    """Where the model has seen a signal, only those fields vote, or one small focus would be voted down.

    A description that it does not stand by is left out, and the field is weighed on its image alone.
    """
    showing = {
        name for one in anchors for s in asked if one.finding(s).status == "present" for name in one.findings[s].patches
    }
    items = []
    for anchor in anchors:
        if patches := tuple(patch for patch in anchor.patches if patch.id in showing or not showing):
            description = anchor.model_copy(update={"patches": patches}).description
            items.append(Item("anchor", anchor.id, anchor.box, description, {}, anchor.id))
            items += [
                Item("patch", one.id, one.box, one.description if one.usable else "", {}, anchor.id) for one in patches
            ]
    return items


def _voted(
    view: EvidenceView, judge: VlmJudge, question: Question, items: Sequence[Item], blank: Answer, shown: str
) -> Answer:
    weighed = weigh_items(judge, question, items)
    unparsed = blank.unparsed_replies + sum(weighing.is_unparsed for _, weighing in weighed)
    counted = [(item, weighing.probabilities) for item, weighing in weighed if weighing.probabilities]
    if not counted:
        return _declined(blank.model_copy(update={"unparsed_replies": unparsed}), *UNREADABLE)
    consensus = reach_consensus(question.choices, counted)
    option, claims = consensus.option, MeasuredJudge(view).claims(question, consensus.option)
    others = sum(item.level == "patch" and max(odds.values()) > odds[option] for item, odds in counted)
    opinion = f"That is the opinion of {judge.name} on {shown}"
    opinion += f", in {others} of which it answered otherwise." if others else "."
    if against := next((claim for claim in claims if claim.verdict == "contradicted"), None):
        remark = f"The bank's own finding differs: {against.reason.partition('. ')[0].rstrip('.').lower()}."
    elif any(claim.stance == "absent" and claim.verdict != "supported" for claim in claims):
        remark = "A few fields rule nothing out."
    else:
        remark = ""
    changes = {
        "answer": f"{(option if question.options else option.capitalize()).rstrip('.')}. {opinion} {remark}".strip(),
        "option": option if question.options else None,
        "scores": consensus.scores,
        "branches": consensus.branches,
        "evidence": tuple(as_evidence(view, item, one, consensus.votes.get(item.id)) for item, one in weighed),
        "unparsed_replies": unparsed,
    }
    return blank.model_copy(update=changes)


def _declined(answer: Answer, reason: str, advice: str) -> Answer:
    changes = {"answer": f"Cannot tell. {reason} {advice}", "declined": True, "reason": reason}
    return answer.model_copy(update=changes | {"option": None, "provisional": False})
