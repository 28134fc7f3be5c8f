"""An answer in one or two sentences, with the rest in its `details`."""

import re
from collections.abc import Iterable, Sequence

from ..measure import Measurement
from .check.wording import MAY_BE_LARGER, UNSETTLED
from .records import Answer

MOST_SENTENCES = 2  # after "Yes.", "No.", "Cannot tell." or the chosen option


def sentences(*texts: str) -> list[str]:
    """Each is given once."""
    return list(dict.fromkeys(one for text in texts for one in re.split(r"(?<=[.?]) (?=[A-Z\d])", text.strip()) if one))


def shortened(answer: Answer) -> Answer:
    """One that comes with its own `details` is short already. Either way, a provisional one says so."""
    answer = answer if answer.details else _folded(answer)
    if answer.provisional and not answer.declined and "provisional" not in answer.answer:
        # At the end, the mark would read as the last figure's alone.
        stated = (sentences(one.reason)[0].rstrip(".") for one in answer.claims if one.provisional)
        unmarked = (one for one in stated if one in answer.answer and not one.startswith("If this is"))
        marked = next(unmarked, answer.answer.rstrip("."))
        return answer.updated(answer=answer.answer.replace(marked, f"{marked} (provisional)", 1))
    return answer


def in_brief(measured: Sequence[Measurement]) -> str:
    """A line for each that has a value, and then how the first was had, or why it was not."""
    lines = [sentences(one.sentence)[0] for one in measured if one.value is not None]
    return "\n".join([*lines, " ".join(one for one in sentences(measured[0].sentence) if one not in lines)])


def _folded(answer: Answer) -> Answer:
    has_verdict = answer.declined or bool(answer.scores)
    said = sentences(answer.answer)
    verdict, said = said[:has_verdict], said[has_verdict:]
    asides = sentences(*(claim.details for claim in answer.claims))
    kept = [one for one in said if one not in asides] or said[:1]
    if not answer.claims:  # what stands in the way comes before any caveat
        kept[1:] = sorted(kept[1:], key=lambda one: not one.startswith((UNSETTLED, MAY_BE_LARGER)))
    # A claim's first sentence states it. The last of an unverifiable one says what stands in the way.
    stated = [sentences(claim.reason) for claim in answer.claims]
    firsts = [own[0] for own in stated]
    ends = [own[-1] for own, claim in zip(stated, answer.claims, strict=True) if claim.verdict == "unverifiable"]
    for one in reversed(sentences(*(claim.reason for claim in answer.claims))):
        if len(kept) > MOST_SENTENCES and one in kept and one not in (*firsts, *ends):
            kept.remove(one)
    groups = _grouped(kept, firsts if len(kept) > MOST_SENTENCES else ())[:MOST_SENTENCES]
    text = " ".join([*verdict, *("; ".join([*(one.rstrip(".") for one in own[:-1]), own[-1]]) for own in groups)])
    shown = {one for own in groups for one in own}
    rest = (one for one in sentences(*(one for one in said if one not in asides), *asides) if one not in shown)
    return answer.updated(answer=text, details=" ".join(rest))


def _grouped(said: Iterable[str], joinable: Iterable[str]) -> list[list[str]]:
    """Statements that follow each other become one sentence."""
    groups, joinable = list[list[str]](), set(joinable)
    for one in said:
        if groups and {one, groups[-1][-1]} <= joinable:
            groups[-1].append(one)
        else:
            groups.append([one])
    return groups
