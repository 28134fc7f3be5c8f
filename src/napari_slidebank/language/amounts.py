"""Attaching sizes, areas, shares and predominance to the finding that they describe."""

from itertools import pairwise

from ..vocabulary.ontology import NORMAL, TUMOR, Ontology
from ..vocabulary.words import word_lists
from .claim import Claim
from .drafts import Draft, text_of
from .scope import Group, Phrase, stance_of
from .units import HEADS, Unit, as_typed

PARTS = {"in_situ_carcinoma", "metastatic_tumor"}
# The least share of the tissue that each kind of word needs.
LEAST_SHARE = {"mostly": 0.33, "majority": 0.5, "whole": 0.9}


def measure(
    ontology: Ontology, text: str, phrase: Phrase, clause: str, own: list[Draft], earlier: list[Draft]
) -> list[Draft]:
    """The phrase's drafts with its quantities worked in. `earlier` holds those of the sentence so far."""
    drafts = list(own)
    for group in phrase.groups:
        for unit in group.of("quantity", "dominant"):
            subject = _subject(ontology, unit, own, earlier)
            if unit.name == "whole" and not _takes_it_all(phrase, subject, own):
                continue
            if unit.name == "whole" and subject and NORMAL in ontology.lineage(subject.claim.signal or ""):
                stance = "uncertain" if group.cues or subject.group.cues else "absent"
                drafts.append(Draft(Claim(text=clause, signal=TUMOR, stance=stance), unit, group))
                continue
            measurement = _measurement(ontology, phrase, unit, subject, own)
            if measurement is None:
                if subject and (own or not _names_a_thing(phrase)):
                    others = [one.unit for one in own if one is not subject and one.claim.signal]
                    subject.qualify(text_of(text, [unit, *others]))
                elif unit.quantity:
                    drafts.append(Draft(Claim(text=clause, qualifier=text_of(text, [unit])), unit, group))
                continue
            claim = _claim(clause, measurement, unit, group, subject if subject in own else None, subject)
            # "The tumor is not 2 mm" still says that there is one.
            presumes = claim.stance == "absent" and subject and subject.claim.stance == "present"
            if subject and subject in drafts and subject.claim.signal == claim.signal and not presumes:
                drafts.remove(subject)
            elif subject:
                subject.backdrop = True
            drafts.append(Draft(claim, unit, group))
    return drafts


def _takes_it_all(phrase: Phrase, subject: Draft | None, own: list[Draft]) -> bool:
    """'Only fat' leaves room for nothing else; 'only 5% fat' and 'entirely benign' are no such claim."""
    is_plain = not phrase.of("quantity", "degree", "no", "absent", "opposite")
    return is_plain and subject in own and [unit.name for unit in phrase.of("dominant")] == ["whole"]


def _names_a_thing(phrase: Phrase) -> bool:
    return any(unit.name == "thing" for group in phrase.groups if not group.place for unit in group.units)


def _subject(ontology: Ontology, unit: Unit, own: list[Draft], earlier: list[Draft]) -> Draft | None:
    candidates = own or earlier
    if unit.quantity and unit.quantity.dimension == "length":
        tumors = [one for one in candidates if ontology.is_tumor(one.claim.signal) and not one.group.place]
        if tumors and (not own or tumors[0].group is own[0].group):
            return tumors[0]
    foreground = [draft for draft in candidates if not draft.backdrop] or candidates
    named = [draft for draft in foreground if draft.claim.covered] or foreground
    return named[-1] if named else None


def _measurement(ontology: Ontology, phrase: Phrase, unit: Unit, subject: Draft | None, own: list[Draft]) -> str | None:
    signal = subject.claim.signal if subject else None
    dimension = unit.quantity.dimension if unit.quantity else unit.name
    if subject and (not signal or (subject.unit.kind == "opposite" and (signal, dimension) != (TUMOR, "share"))):
        return None
    if dimension == "length":
        # Neither "the specimen measures" nor "tumor cells measure" gives the tumor's size.
        is_other = any(one.words == "cell" for one in subject.group.units) if subject in own and subject else False
        is_other = is_other or (not own and _names_a_thing(phrase)) or bool(phrase.of("from", "near", "dominant"))
        is_other = is_other or _is_another_length(phrase, unit, subject if subject in own else None)
        # In-situ, invasive and metastatic tumor may each be only a part of what is mapped.
        is_other = is_other or signal == "invasive_carcinoma" or not PARTS.isdisjoint(ontology.lineage(signal or ""))
        return "tumor_diameter" if not is_other and (not signal or ontology.is_tumor(signal)) else None
    if dimension == "area":
        return "area" if signal else "tissue_area"
    # "30% of the tumor is necrotic" and "30% of tumor cells are positive" are no share of the tissue.
    following = [one.kind for one in phrase.units if one.start > unit.start and one.kind != "the"]
    is_of_subject = following[:2] == ["of", "signal"] and bool({"is", "shows"} & set(following))
    if not signal or is_of_subject or counts_cells(phrase.units) or sum(bool(draft.claim.signal) for draft in own) > 1:
        return None
    return {"mostly": "dominant", "majority": "share", "whole": "share"}.get(dimension, dimension)


def _is_another_length(phrase: Phrase, unit: Unit, subject: Draft | None) -> bool:
    """A thickness, a depth, a distance or the size of a part. Only a bare size is the tumor's diameter."""
    after = [one for one in phrase.units if not subject or one.start > subject.unit.start]
    is_distance = any(one.words in ("within", "to") and one.end + 1 == unit.start for one in phrase.units)
    is_of_part = any(one.words in word_lists().questions["parts"] for one in phrase.units)
    return is_distance or is_of_part or any(one.kind in ("unknown", "site", "reaches") for one in after)


def counts_cells(units: list[Unit]) -> bool:
    """A share 'of the cells' is not one of the area."""
    words = [unit.words for unit in units if unit.kind != "the" and unit.words != "all"]
    return ("of", "cell") in pairwise(words)


def _claim(
    clause: str, measurement: str, unit: Unit, group: Group, named: Draft | None, subject: Draft | None
) -> Claim:
    stance = stance_of(group.cues or (named.group.cues if named else []))
    low, high = (unit.quantity.low, unit.quantity.high) if unit.quantity else (LEAST_SHARE.get(unit.name), None)
    if measurement == "share" and named and named.claim.stance == "absent" and not group.cues and unit.name != "whole":
        # "80% is not tumor" puts tumor at 20%.
        low, high = (None if end is None else round(1 - end, 9) for end in (high, low))
        stance = "present"
    return Claim(
        text=clause,
        signal=TUMOR if measurement == "tumor_diameter" else subject and subject.claim.signal,
        stance=stance,
        measurement=measurement,
        low=low,
        high=high,
        qualifier=named.claim.qualifier if named else None,
    )


def read_comparison(phrase: Phrase, clause: str) -> list[Draft] | None:
    """'More fat than tumor' and 'fat exceeds tumor'; None for any other phrase."""
    heads, degrees = [unit for unit in phrase.of(*HEADS) if unit.name != "than"], phrase.of("degree")
    if [unit.kind for unit in heads] != ["signal"] * 2 or len(degrees) != 1 or phrase.of("quantity", "dominant"):
        return None
    between = [unit for unit in phrase.units if heads[0].start < unit.start < heads[1].start]
    if degrees[0].name not in ("more", "less", "exceeds") or not any(u.name in ("than", "exceeds") for u in between):
        return None
    claim = Claim(
        text=clause,
        signal=heads[0].name,
        stance=stance_of(phrase.onward + phrase.backward),
        measurement="rarest" if degrees[0].name == "less" else "dominant",
        others=(heads[1].name,),
    )
    return [Draft(claim, heads[0], phrase.groups[0])]


def read_makeup(text: str, sentence: list[Unit], drafts: list[Draft]) -> list[Draft]:
    """'The section consists of fat and stroma' also says that they are most of it."""
    verb = next((unit for unit in sentence if unit.name == "composed" or unit.kind in HEADS), None)
    found = [draft.claim for draft in drafts if draft.claim.stance != "absent"]
    if not (verb and verb.name == "composed" and found):
        return []
    if any(not claim.signal or claim.measurement or claim.qualifier or claim.stance != "present" for claim in found):
        return []
    first, *others = dict.fromkeys(str(claim.signal) for claim in found)
    clause, least = as_typed(text, sentence), LEAST_SHARE["majority"]
    claim = Claim(text=clause, signal=first, measurement="share", low=least, others=tuple(others))
    return [Draft(claim, verb, drafts[0].group)]


def pool_lists(read: list[tuple[Phrase, list[Draft]]]) -> None:
    """'Mostly fat and stroma' and 'fat and stroma make up 60%' give one share to the whole list."""
    for index, (phrase, drafts) in enumerate(read):
        whole = next((one for one in drafts if one.claim.measurement in ("share", "dominant")), None)
        if whole is None or whole.claim.others:
            continue
        members: list[Draft] = []
        if phrase.link == "and" and phrase.of("is", "shows") and phrase.units[0].kind == "signal":
            members += _listed(read[:index][::-1], ("comma", "and", "but"))
        if whole.unit.kind == "dominant" and phrase.units[-1].start >= whole.unit.start:
            members += _listed(read[index + 1 :], ("comma", "and"))
        if members:
            whole.change(others=tuple(member.claim.signal for member in members))
            if whole.claim.measurement == "dominant":
                whole.change(measurement="share", low=LEAST_SHARE["majority"])
            if any(member.claim.qualifier or not member.claim.signal for member in members):
                whole.change(others=(), qualifier="together with others")


def _listed(read: list[tuple[Phrase, list[Draft]]], links: tuple[str, ...]) -> list[Draft]:
    members: list[Draft] = []
    for phrase, drafts in read:
        if phrase.link not in links or not phrase.is_bare or phrase.of("quantity", "dominant") or len(drafts) != 1:
            break
        members += drafts
    return members
