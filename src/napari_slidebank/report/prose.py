"""A report's language model, and its prose. A sentence stays only if it says no more than the fields that it cites."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..answer.check import check
from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.view import EvidenceView
from ..language import Claim, parse_claims, parse_description
from ..models.vlm.address import leaves_this_computer
from ..models.vlm.chat import LanguageModel, Request
from ..models.vlm.loading import language_model
from ..models.vlm.prompts import prompts_in
from ..vocabulary.words import words_of
from .records import Dropped, Report, ReportField, Sentence
from .statements import field_called

prompt = prompts_in(Path(__file__).with_name("prompts.yaml"))
SENT = "The report's fields, with what you entered and the case context in them, will be sent to the model's server."
TOKENS_PER_FIELD = 50
TRANSLATION_TOKENS = 160
_CITATION = re.compile(r"\s*[\[【]([^\[\]【】]*)[\]】]")
_STOP = r"(?:[.!?]+(?=\s|\[|$)|[\u3002\uff01\uff1f])"
# Its citations may stand before or after its full stop.
_SENTENCE = re.compile(rf"\S.*?(?:{_STOP}(?:{_CITATION.pattern}\.?)*|$)", re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])[ \t]+", re.MULTILINE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def choose_writer(view: EvidenceView, name: str | None, url: str | None, monitor: Monitor) -> LanguageModel | None:
    """The model that the user names, or else the one that built the bank."""
    if url and not name:
        raise SlideBankError("A server's address needs the name of its model too (--llm).")
    named_by_bank = not name
    if named_by_bank:
        name, url = view.settings.vlm, view.settings.vlm_url
    if not name:
        return None
    model = language_model(name, url, monitor, named_by_bank=named_by_bank)
    if leaves_this_computer(url):
        monitor.emit(Notice(SENT))
    return model


def write_prose(writer: LanguageModel, view: EvidenceView, report: Report) -> Report:
    checklist, stated = report.checklist, [field for field in report.fields if field.supported]
    if not stated:
        return report
    text = prompt("prose", language=checklist.language, stated=stated, constraints=checklist.constraints)
    reply = _BULLET.sub("", writer.write(text, max_tokens=TOKENS_PER_FIELD * len(stated)))
    cited: dict[str, list[ReportField]] = {}
    dropped = []
    for written in dict.fromkeys(match[0].strip() for match in _SENTENCE.finditer(reply)):
        keys = [key for citation in _CITATION.findall(written) for key in re.split("[,;、]", citation)]
        fields = [report.field(name) for key in keys if (name := field_called(checklist, key))]
        sentence = _CITATION.sub("", written).strip()
        if reason := _citation_fault(sentence, fields, len(keys)):
            dropped.append(Dropped(text=written, reason=reason))
        else:
            cited[sentence] = fields

    # The claim parser reads only English, so another language is checked in the model's own translation.
    texts = list(dict.fromkeys([*cited, *(_fact(field) for fields in cited.values() for field in fields)]))
    english = dict(zip(texts, texts, strict=True))
    if texts and not re.search(r"(?i)english|^en\b", checklist.language):
        requests = [Request(prompt("translate", text=text)) for text in texts]
        english = dict(zip(texts, writer.write_each(requests, TRANSLATION_TOKENS), strict=True))
    prose = []
    for sentence, fields in cited.items():
        if reason := _unsupported_reason(view, english[sentence], fields, [english[_fact(field)] for field in fields]):
            dropped.append(Dropped(text=sentence, reason=reason))
        else:
            prose.append(Sentence(text=sentence, cites={field.name: field.value for field in fields}))
    notices = () if prose else ("The language model wrote no sentence that could be kept.",)
    changes = {"prose": tuple(prose), "dropped": tuple(dropped), "notices": report.notices + notices}
    return report.model_copy(update=changes)


def _fact(field: ReportField) -> str:
    return f"{field.label}: {field.value}"


def _numbers(texts: Iterable[str]) -> set[float]:
    return {float(number.replace(",", ".")) for text in texts for number in _NUMBER.findall(text)}


def _citation_fault(sentence: str, fields: Sequence[ReportField], citations: int) -> str | None:
    if not fields:
        return "It cites no field."
    if len(fields) < citations:
        return "It cites something that is not a field."
    if not all(field.supported for field in fields):
        return "It cites a field that is still open."
    if _numbers([sentence]) - _numbers(map(_fact, fields)):
        return "It has a number that its fields do not."
    return None


def _unsupported_reason(
    view: EvidenceView, sentence: str, fields: Sequence[ReportField], facts: Sequence[str]
) -> str | None:
    """What the sentence claims beyond its fields, if anything."""

    def gist(claim: Claim) -> tuple[object, ...]:
        return claim.signal, claim.stance, claim.measurement, claim.low, claim.high, claim.concept

    stated = {gist(claim) for fact in facts for claim in parse_claims(view.ontology, fact)}
    words = {word for fact in facts for word in words_of(fact)}
    signals = {signal for field in fields for item in field.evidence for signal in item.signals}
    if sentence.casefold().rstrip(".") in (fact.casefold().rstrip(".") for fact in facts):
        return None
    claims = parse_description(view.ontology, sentence.rstrip(".!") + ".")  # its reasons are checked too
    if not claims:
        return "Nothing in it could be checked."
    for claim in claims:
        repeats = gist(claim) in stated or (not claim.covered and claim.stance == "present")
        if repeats and set(words_of(claim.qualifier or ("" if claim.covered else claim.text))) <= words:
            continue
        if claim.signal not in signals or check(view, claim).verdict != "supported":
            return f"Its fields do not show “{claim.text}”."
    return None
