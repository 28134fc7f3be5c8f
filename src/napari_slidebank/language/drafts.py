"""From a phrase whose cues are bound to the claims that it makes."""

from dataclasses import dataclass
from itertools import pairwise

from ..vocabulary.ontology import TUMOR, Ontology
from ..vocabulary.words import word_lists
from .claim import OPPOSITE, Claim
from .scope import NEGATIONS, Group, Phrase, stance_of
from .units import HEADS, MENTIONS, Unit


@dataclass(eq=False)
class Draft:
    """A claim while its sentence is being read, with the words that it comes from.

    A `backdrop` claim is taken for granted by its phrase. A `compound` one, as in 'tumor budding', may be about
    something other than its signal.
    """

    claim: Claim
    unit: Unit
    group: Group
    backdrop: bool = False
    compound: bool = False

    def change(self, **fields: object) -> None:
        self.claim = self.claim.model_copy(update=fields)

    def qualify(self, words: str) -> None:
        self.change(qualifier=" ".join(filter(None, [self.claim.qualifier, words])) or None)


def text_of(text: str, units: list[Unit]) -> str:
    return " ".join(" ".join(text[unit.start : unit.end] for unit in units).lower().split())


def read_phrase(ontology: Ontology, text: str, phrase: Phrase, clause: str) -> list[Draft]:
    drafts = [draft for group in phrase.groups for draft in _read_group(ontology, text, group, clause)]
    topics = [draft for draft in drafts if not draft.group.place]
    for group in phrase.groups:
        if topics and not group.of(*HEADS) and (degrees := group.of("degree")):
            topics[-1].qualify(text_of(text, degrees))
            if topics[-1].group.cues == ["not"] and topics[-1].unit.start < phrase.of("not", "degree")[0].start:
                # "The tumor is not large" affirms the tumor.
                topics[-1].change(stance="present", qualifier=f"not {topics[-1].claim.qualifier}")
    for setting in (group for group in phrase.groups if group.place and group.of(*HEADS)):
        for draft in topics:
            if draft.claim.signal and not _is_implied_setting(ontology, draft, setting):
                draft.qualify(text_of(text, [*filter(None, [setting.place]), *setting.of(*HEADS, "degree")]))
    if any(draft.claim.signal for draft in topics):
        drafts = [draft for draft in drafts if draft.claim.covered or not draft.group.place]
    _relate_subject(ontology, text, phrase, topics)
    for draft in drafts:
        is_plain_tumor = draft.claim.signal == TUMOR and draft.unit.kind == "signal" and not draft.group.cues
        is_plain_tumor &= not phrase.of("reaches")
        draft.backdrop |= bool(topics and draft.group.place) or (is_plain_tumor and len(topics) > 1)
    _relate_pairs(ontology, text, topics)
    for draft in topics:
        draft.qualify("in a part" if _denies_in_part(phrase, draft) else _predicate(phrase, draft))
    if any(draft.unit.kind == "opposite" and draft.claim.signal == TUMOR for draft in topics[1:]):
        # "The tumor is benign" takes back its subject.
        return [one for one in drafts if not (one.backdrop and (one.claim.signal, one.unit.kind) == (TUMOR, "signal"))]
    return drafts


def _read_group(ontology: Ontology, text: str, group: Group, clause: str) -> list[Draft]:
    mentions, stance = group.of("signal", "opposite", "concept"), group.stance
    if concepts := group.of("concept"):
        about = [Claim(text=clause, concept=unit.name, stance=stance, qualifier=unit.words) for unit in concepts]
        named = [unit for unit in group.of("signal") if unit.start > concepts[-1].start and unit.name != TUMOR]
        return [Draft(claim, unit, group) for claim, unit in zip(about, concepts, strict=True)] + [
            Draft(Claim(text=clause, signal=unit.name), unit, group, backdrop=True) for unit in named
        ]
    extras = group.of("unknown", "site", "degree")
    if not mentions:
        claim = Claim(text=clause, stance=stance, qualifier=text_of(text, extras))
        return [Draft(claim, head, group) for head in group.of(*HEADS)[:1]]
    # "Benign fat" says nothing about tumor elsewhere.
    mentions = [unit for unit in mentions if unit.kind != "opposite" or unit.name != TUMOR or unit is mentions[-1]]
    drafts = []
    for unit in mentions:
        claim = Claim(text=clause, signal=unit.name, stance=OPPOSITE[stance] if unit.kind == "opposite" else stance)
        drafts.append(Draft(claim, unit, group))
    last = drafts[-1]
    for extra in extras:
        next((draft for draft in drafts if draft.unit.start > extra.start), last).qualify(text_of(text, [extra]))
    is_followed = any(extra.kind != "degree" and extra.start > last.unit.start for extra in extras)
    last.compound = last.unit.kind == "signal" and is_followed
    if stance == "absent" and len(drafts) > 1:
        # "No high-grade carcinoma" denies the pair, and neither of them alone.
        head = next((draft for draft in reversed(drafts) if draft.claim.signal != TUMOR), last)
        head.qualify(text_of(text, [one for one in mentions if one.name not in ontology.implied_by(head.unit.name)]))
        return [head]
    return drafts


def _denies_in_part(phrase: Phrase, draft: Draft) -> bool:
    """'Some areas are free of tumor' and 'there is benign tissue' do not say that the slide has no tumor."""
    if not draft.claim.signal or draft.claim.stance != "absent" or phrase.of("dominant"):
        return False
    units, denial = phrase.units, min(unit.start for unit in (draft.unit, *phrase.of(*NEGATIONS)))
    exists = bool(phrase.of("present")) or any(unit.words == "there" for unit in units)
    for before, unit, after in zip([None, *units], units, [*units[1:], None], strict=False):
        is_portion = unit.words in word_lists().questions["portions"] and unit not in draft.group.units
        is_portion |= unit.words in ("some", "any") and bool(after and after.kind == "of")
        is_whole = before and (before.kind == "the" or before.words == "all") and unit.words != "background"
        if is_portion and not is_whole and (unit.start < denial or unit.words == "some"):
            return True
        is_called_free = before and (before.words == "free" or (before.kind, before.name) == ("opposite", TUMOR))
        if exists and is_called_free and unit.kind == "filler":
            return True
    return False


def _predicate(phrase: Phrase, draft: Draft) -> str:
    """What 'the tumor forms sheets' and 'replaced by tumor' say beyond that it is there."""
    if not draft.claim.signal or phrase.of("quantity") or len(phrase.of(*HEADS)) > 1:
        return ""
    last, head = phrase.units[-1], draft.group.units[-1]
    if draft.claim.stance == "absent" and head.words in ("type", "size"):  # "The tumor type is not identified"
        return head.words
    is_definite = any(one.words == "the" and after is draft.group.units[0] for one, after in pairwise(phrase.units))
    if is_definite and phrase.of("is", "shows", "dominant") and last.words in word_lists().questions["predicates"]:
        return last.words
    return next((unit.words for unit in phrase.of("reaches") if unit.words.startswith("replaced")), "")


def _is_implied_setting(ontology: Ontology, draft: Draft, setting: Group) -> bool:
    """'In the tumor' adds nothing to a finding that is looked for in tumor."""
    heads = setting.of(*HEADS)
    in_tumor = all(unit.kind == "signal" and ontology.is_tumor(unit.name) for unit in heads)
    return in_tumor and _belongs_to_tumor(ontology, draft.unit.name)


def _belongs_to_tumor(ontology: Ontology, signal: str) -> bool:
    hosts = set(ontology.signals[signal].look_in)
    return ontology.needs_tumor(signal) or (TUMOR in hosts and hosts <= {TUMOR, "necrosis", "debris"})


def _relate_pairs(ontology: Ontology, text: str, topics: list[Draft]) -> None:
    """'The tumor contains fat' and 'malignant lymphocytes' say more than that both are there."""
    affirmed = [draft for draft in topics if draft.claim.signal and draft.claim.stance == "present"]
    for first, second in pairwise(affirmed):
        one, other = first.unit.name, second.unit.name
        if first.claim.qualifier or one in ontology.lineage(other) or other in ontology.lineage(one):
            continue
        if not (_belongs_to_tumor(ontology, one) and _belongs_to_tumor(ontology, other)):
            second.qualify(f"in {text_of(text, [first.unit])}")
            second.backdrop = False


def _relate_subject(ontology: Ontology, text: str, phrase: Phrase, topics: list[Draft]) -> None:
    """'The dermis is free of tumor' denies tumor in the dermis only."""
    if len(phrase.topics) < 2:
        return
    subject = phrase.topics[0]
    if [unit.words for unit in phrase.of(*NEGATIONS)] == ["free"] and subject.cues and phrase.topics[1].of(*HEADS):
        topics[0].qualify(f"in {text_of(text, phrase.topics[1].of(*HEADS))}")
    if set(subject.cues) & set(NEGATIONS) or not subject.of(*HEADS):
        return
    invades = any(not unit.words.startswith("positive") and "by" not in unit.words for unit in phrase.of("reaches"))
    if invades and topics and topics[0].claim.signal and phrase.topics[1].of(*HEADS):
        # "Tumor invades fat" says more than that both are there.
        topics[0].qualify(text_of(text, phrase.of("reaches") + phrase.topics[1].of(*HEADS)))
        topics[0].change(stance=phrase.topics[1].stance)
        for draft in topics[1:]:
            draft.backdrop = True
            draft.change(stance="uncertain" if draft.group.cues else "present")
        return
    objects = [draft for draft in topics if draft.group is not subject]
    for draft in objects:
        is_denied = draft.claim.signal and draft.claim.stance == "absent"
        if is_denied and not _is_implied_setting(ontology, draft, subject):
            draft.qualify(f"in {text_of(text, subject.of(*HEADS))}")
    for draft in topics:
        draft.backdrop |= draft.group is subject and bool(objects) and bool(subject.of(*MENTIONS))


def read_site(ontology: Ontology, text: str, phrase: Phrase, clause: str) -> list[Draft] | None:
    """The claims of a phrase that says whether tumor involves a site; None for any other phrase."""
    sites = phrase.of("site")
    if not sites or phrase.of("concept"):
        return None
    site = sites[-1]
    home = next(group for group in phrase.groups if site in group.units)
    mentions = phrase.of("signal", "opposite")
    tumors = [unit for unit in mentions if {TUMOR, site.name} & set(ontology.lineage(unit.name))]
    others = [unit for unit in mentions if unit not in tumors]
    if any(not ontology.needs_tumor(unit.name) or not tumors for unit in others):
        return None
    cues = phrase.onward + phrase.backward or next((group.cues for group in phrase.topics if group.cues), [])
    stance, apart = stance_of(cues), phrase.of("from", "near")
    if apart:
        distances = [unit.quantity for unit in phrase.of("quantity") if unit.quantity]
        is_clear = apart[0].kind == "from" and stance == "present" and all(distance.low for distance in distances)
        stance = "absent" if is_clear else "uncertain"
    elif not _is_related(phrase, home, tumors, bool(cues)):
        return None
    if any(unit.kind == "opposite" for unit in tumors):
        stance = OPPOSITE[stance]
    kinds = [unit for unit in tumors if unit.name not in ontology.implied_by(site.name)]
    extras = phrase.of("unknown", "degree", "quantity", "from", "near") + (kinds + others if stance == "absent" else [])
    qualifier = text_of(text, sorted(extras, key=lambda unit: unit.start)) or None
    drafts = [Draft(Claim(text=clause, signal=site.name, stance=stance, qualifier=qualifier), site, home)]
    if stance == "present" or apart:
        drafts += [Draft(Claim(text=clause, signal=unit.name), unit, home, backdrop=True) for unit in kinds + others]
    return drafts


def _is_related(phrase: Phrase, home: Group, tumors: list[Unit], has_cue: bool) -> bool:
    """'The tumor contains vessels' and 'no nerves are seen' name a site without saying that it is involved."""
    if phrase.of("reaches"):
        return True
    if not tumors:
        return bool(phrase.of("absent", "unsure")) and not any(unit.words == "absent" for unit in phrase.units)
    if tumors[0] in home.units:
        return tumors[0].kind == "opposite" or has_cue
    is_setting = any(group.place and tumors[0] in group.units for group in phrase.groups)
    site_leads = home.units[0].start <= tumors[0].start and not is_setting
    return bool(home.place) or site_leads or any(unit.words == "free" for unit in phrase.of("absent"))
