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
from ..evidence.map_reader import flag_unsure, ground_probabilities
from ..evidence.view import EvidenceView
from ..language import Question, read_option
from ..models.vlm.address import checked_url
from ..models.vlm.chat import LanguageModel
from ..models.vlm.loading import language_model
from ..models.vlm.presets import warning_about
from .asking import TUMOR_WORD, UNREADABLE, answer_posed, ask, is_for_a_model, last_answer
from .consensus import as_evidence, put_to_vote
from .consulted_fields import Fields, Retrieval, choose_fields
from .judge import Item
from .measured_judge import MeasuredJudge
from .posing import annotate_answer, pose
from .records import Answer, Evidence
from .retrieve import plain_items, whole_slide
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
        return answer.updated(details=f"{NOT_ASKED} {answer.details}".strip())
    answer = _opinion(bank.within(view.region), question, own, consultant, force, monitor)
    answer = annotate_answer(view, question, typed, answer)
    if bank.writable:
        bank.store.append("answer", answer)
    return answer


def _opinion(
    bank: Bank, question: Question, own: Answer, consultant: Consultant, force: bool, monitor: Monitor
) -> Answer:
    view, name, url = bank.view, consultant.vlm or "", consultant.vlm_url
    model = language_model(name, url, monitor, trust_remote_code=consultant.trust_remote_code)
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
        details=how if question.topic else f"{how} Without it, the bank says: {own.reason or own.answer}",
        examiner=model.name,
        unparsed_replies=sum(patch.quality == "unparsed" for patch in patches),
    )
    judge, items = VlmJudge(view, model, fields.images), [whole_slide(view), *_items(anchors, asked)]
    if question.choices:
        answer = _voted(view, judge, question, items, blank, shown)
    elif text := judge.compose(question, items):
        evidence = [as_evidence(view, item) for item in items[1:] or items]
        answer = blank.updated(answer=f"In the opinion of {model.name}: {text}", evidence=evidence)
    else:
        answer = blank.updated(unparsed_replies=blank.unparsed_replies + 1).as_declined(*UNREADABLE)
    if own.settled_by_tumor_word and asked == ["tumor"] and answer.scores and not force:
        chosen = max(answer.scores, key=answer.scores.__getitem__)
        reason = f"{model.name} would answer “{answer.option or chosen}”, but no model decides on tumor."
        answer = answer.updated(settled_by_tumor_word=True).as_declined(reason, TUMOR_WORD)
    return answer.updated(provisional=not answer.declined, evidence=[_signed(one, model) for one in answer.evidence])


def _signed(item: Evidence, model: LanguageModel) -> Evidence:
    note = f"Described by {model.name}. {item.note}".strip()
    return item.model_copy(update={"note": note}) if item.description and item.anchor else item


def _asked_about(view: EvidenceView, question: Question, own: Answer) -> list[str]:
    """The signals that its options claim, or that it names, or else those of its concept if they are few."""
    ontology = view.ontology
    claimed = [claim.signal for one in question.options for claim in read_option(ontology, question.text, one)]
    named = [name for name in dict.fromkeys([own.look, *claimed, *question.signals]) if name]
    if narrower := [name for name in named if name != "tumor"]:
        return narrower[:MOST_ASKED]
    if not question.concept or question.concepts[0] == "overview":
        return ["tumor"] if question.topic in ("type", "growth") else named
    settling = ontology.own_signals(question.concept)
    return settling if len(settling) <= MOST_ASKED else question.concept.signals[:1]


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
    """Where the model has seen a signal, only those fields vote, or one small focus would be voted down."""
    findings = (anchor.finding(signal) for anchor in anchors for signal in asked)
    showing = {name for one in findings if one.status == "present" for name in one.patches}
    voting = ((anchor, [one for one in anchor.patches if one.id in showing or not showing]) for anchor in anchors)
    return [item for anchor, patches in voting if patches for item in plain_items(anchor, patches)]


def _voted(
    view: EvidenceView, judge: VlmJudge, question: Question, items: Sequence[Item], blank: Answer, shown: str
) -> Answer:
    choice, answer = put_to_vote(view, judge, question, items, blank)
    if choice is None:
        return answer.as_declined(*UNREADABLE)
    claims, remark = MeasuredJudge(view).claims(question, choice), ""
    by_patch = [one.probabilities for one in answer.evidence if one.level == "patch" and one.probabilities]
    others = sum(max(odds.values()) > odds[choice] for odds in by_patch)
    opinion = f"That is the opinion of {judge.name} on {shown}"
    opinion += f", in {others} of which it answered otherwise." if others else "."
    if against := next((claim for claim in claims if claim.verdict == "contradicted"), None):
        remark = f"The bank's own finding differs: {against.reason.partition('. ')[0].rstrip('.').lower()}."
    elif any(claim.stance == "absent" and claim.verdict != "supported" for claim in claims):
        remark = "A few fields rule nothing out."
    return answer.updated(answer=f"{answer.answer} {opinion} {remark}".strip())
