"""The logic, fact and consensus agents, which verify the claims of a text."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...evidence.view import EvidenceView
from ...language import Claim, compatible, parse_claims
from ...language.units import is_general, topic_words
from ...vocabulary import Ontology
from ..check import CheckedClaim, check, cite
from ..check.evidence import MOST_PATCHES, whole
from .inference import SURE, Relate
from .knowledge import KnowledgeBase
from .records import Classifier, FactCheck, LogicLog, Passage, Poll, Sentence

MOST_PREMISES = 12
VALIDITY = {"supported": 1.0, "unverifiable": 0.5, "contradicted": 0.0}
MOST_PAIRS = 64  # for the model; a report has few that the rules leave open
PASSAGES = 3
SHOWN_FROM, COMPARED_FROM = 0.3, 0.5  # cosine similarity


def check_with_notes(view: EvidenceView, claim: Claim, relate: Relate) -> CheckedClaim:
    """Only a text that uses all the claim's own words has assessed it, and no single field can prove an absence."""
    checked, topic = check(view, claim), topic_words(view.ontology, claim.text)
    if claim.covered or claim.beyond or not topic or claim.stance == "uncertain":
        return checked
    written = [whole(view, review.note) for review in view.standing_reviews if review.note]
    written += [cite(patch) for patch in view.patches.values() if patch.usable and view.settings.vlm]
    naming = [item for item in written if topic <= topic_words(view.ontology, item.description, firm=True)]
    relations = relate([(item.description, claim.text) for item in naming[:MOST_PREMISES]])
    certainties = (one.entails if claim.stance == "present" else one.contradicts for one in relations)
    showing = [item for item, certainty in zip(naming, certainties, strict=False) if certainty >= SURE]
    if not showing:
        return checked
    verdict = "supported" if claim.stance == "present" else "contradicted"
    reason = f"By a language model's reading of the bank's text: “{showing[0].description}”"
    return checked.model_copy(update={"verdict": verdict, "reason": reason, "evidence": tuple(showing[:MOST_PATCHES])})


def check_logic(view: EvidenceView, claims: Sequence[CheckedClaim], relate: Relate) -> LogicLog:
    matrix = compatibility_matrix(view.ontology, claims, relate)
    validity = tuple(_validity(view.ontology, claim, claims) for claim in claims)
    return LogicLog(compatibility=matrix, validity=validity)


def compatibility_matrix(ontology: Ontology, claims: Sequence[Claim], relate: Relate) -> list[list[float]]:
    """By rule where there is one. The model sees only claims that share a topic, as it calls unrelated ones clashes."""
    matrix = np.ones((len(claims), len(claims)))
    open_pairs: list[tuple[int, int]] = []
    topics = [topic_words(ontology, claim.qualifier or "") for claim in claims]
    for i, j in combinations(range(len(claims)), 2):
        ruled = compatible(ontology, claims[i], claims[j])
        if ruled is not None:
            matrix[i, j] = matrix[j, i] = ruled
        elif claims[i].text != claims[j].text and topics[i] & topics[j] and len(open_pairs) < MOST_PAIRS:
            open_pairs.append((i, j))
    relations = relate([(claims[i].text, claims[j].text) for i, j in open_pairs])
    for (i, j), relation in zip(open_pairs, relations, strict=True):
        matrix[i, j] = matrix[j, i] = round(1 - relation.contradicts, 3)
    return list(matrix.tolist())


def _validity(ontology: Ontology, claim: CheckedClaim, claims: Sequence[CheckedClaim]) -> float:
    """A claim's evidence is the tissue, and any reason that the text gives. It is as valid as the weakest of them."""
    reasons = parse_claims(ontology, claim.because)
    if any(compatible(ontology, claim, reason) is False for reason in reasons):
        return 0.0
    stated = {reason.text for reason in reasons}
    return min(VALIDITY[other.verdict] for other in claims if other is claim or other.text in stated)


def check_facts(
    ontology: Ontology, sentences: Sequence[Sentence], knowledge: KnowledgeBase, relate: Relate
) -> list[FactCheck]:
    """One check for each claim. A passage is compared with the whole sentence, which its claims share."""
    stated = [sentence for sentence in sentences if sentence.claims]
    queries = [one.text if _generalizes(ontology, one) else _keywords(ontology, one) for one in stated]
    checks = []
    for sentence, found in zip(stated, knowledge.search(queries, PASSAGES), strict=True):
        passages = tuple(passage for passage in found if passage.similarity >= SHOWN_FROM)
        compared = _compare(sentence.text, passages, relate) if _generalizes(ontology, sentence) else None
        for claim in sentence.claims:
            score, reason = _beyond_the_slide(ontology, claim) or compared or (1.0, "Nothing known rules it out.")
            fact = FactCheck(claim=claim.reading, sentence=sentence.text, score=score, reason=reason, passages=passages)
            checks.append(fact)
    return checks


def _keywords(ontology: Ontology, sentence: Sentence) -> str:
    """What a sentence is about, which its words may not say: "Yes"."""
    signals = [ontology.signals[claim.signal] for claim in sentence.claims if claim.signal]
    return " ".join(dict.fromkeys(f"{signal.label}: {signal.looks_like}." for signal in signals)) or sentence.text


def _beyond_the_slide(ontology: Ontology, claim: CheckedClaim) -> tuple[float, str] | None:
    """To report a receptor or a stage from one H&E slide is an error of fact. Advice is not a finding."""
    concept = ontology.concepts.get(claim.concept or "")
    if concept and concept.decline and concept.task != "treatment" and claim.stance != "uncertain":
        return 0.0, concept.decline.reason
    return None


def _generalizes(ontology: Ontology, sentence: Sentence) -> bool:
    """General knowledge cannot refute an observation: this tumor may well lack what most have."""
    says_more = any(claim.qualifier or not claim.covered for claim in sentence.claims)
    return says_more and is_general(ontology, sentence.text)


def _compare(text: str, passages: Sequence[Passage], relate: Relate) -> tuple[float, str] | None:
    """The nearest passage decides: those further off are about something else, which the model takes for a clash."""
    if not passages or passages[0].similarity < COMPARED_FROM:
        return None
    (relation,) = relate([(passages[0].text, text)])
    if relation.contradicts >= SURE:
        return round(1 - relation.contradicts, 3), f"It goes against: “{passages[0].text}”"
    return (1.0, f"It agrees with: “{passages[0].text}”") if relation.entails >= SURE else None


def poll(view: EvidenceView, claims: Sequence[CheckedClaim], classifiers: Sequence[Classifier]) -> list[Poll]:
    """One poll for each claim that some classifier covers.

    What the user has settled is not put to a vote, and neither is tumor that awaits their word.
    """
    polls = []
    for claim in claims:
        for signal in _questions(view.ontology, claim):
            if view.findings[signal].by_user or (signal == "tumor" and view.findings[signal].status == "unknown"):
                break
            if calls := {c.name: c.calls[signal] for c in classifiers if signal in c.calls}:
                polls.append(Poll(claim=claim.reading, signal=signal, claimed=claim.stance == "present", calls=calls))
                break
    return polls


def describe_polls(view: EvidenceView, polls: Sequence[Poll]) -> str:
    """What the witnesses say, so that one alone is never taken for a consensus."""
    sentences: list[str] = []
    for one in polls:
        label = view.label(one.signal).lower()
        yes, no = (" and the ".join(name for name, call in one.calls.items() if call is side) for side in (True, False))
        if yes and no:
            sentences.insert(0, f"The witnesses disagree on {label}: found by the {yes}, and not by the {no}.")
        elif len(one.calls) > 1:
            sentences.append(f"The {yes or no} agree on {label}.")
        else:
            sentences.append(f"Only the {yes or no} speaks to {label}, so there is no second opinion.")
    return " ".join(dict.fromkeys(sentences))


def _questions(ontology: Ontology, claim: Claim) -> list[str]:
    """The signals that a claim stands or falls with, narrowest first: its tumor type, then tumor."""
    if claim.signal is None or claim.beyond or claim.stance == "uncertain":
        return []
    if claim.stance == "absent":
        # "No extensive necrosis" and "no lymphoma" deny neither necrosis nor tumor.
        return [] if claim.qualifier or claim.measurement else [claim.signal]
    if claim.others or claim.allows_zero or (claim.measurement == "rarest" and not claim.low):
        return []
    return ontology.lineage(claim.signal)
