"""One question put to several regions: the compartments, an array's cores, or those that it names."""

from ..core.boxes import Box
from ..evidence.view import EvidenceView
from ..language import Claim, Question
from ..language.places import ONE_AT_A_TIME
from ..language.regions import listed
from ..measure import measure
from ..measure.by_region import InRegion
from ..vocabulary import definitions
from .check import CheckedClaim, Evidence
from .check.records import Verdict
from .open_answer import OpenAnswer, asks_more
from .pieces import ranking

MOST_CITED = 24
VERDICTS: dict[str, Verdict] = {"present": "supported", "absent": "contradicted", "unknown": "unverifiable"}


def answer_by_region(view: EvidenceView, question: Question) -> OpenAnswer:
    regions = {name: InRegion(view, view.region_called(name)) for name in question.place.among}
    if question.unused:
        return OpenAnswer(False, [], asks_more(question))
    if question.is_closed and question.signals == ("tumor",) and not (question.amounts or question.is_complement):
        return _with_tumor(regions)
    subjects = [] if question.is_closed else [one for one in question.amounts if one.measurement_name in definitions()]
    if not subjects or subjects[0].part or subjects[0] is not question.amounts[0]:
        return OpenAnswer(False, [], f"Only tumor and the measurements are compared between regions. {ONE_AT_A_TIME}")
    name, across = str(subjects[0].measurement_name), question.place.across
    found = {region: one.measure(name) for region, one in regions.items()}
    known = [region for region, one in found.items() if one.value is not None]
    if not known:
        return OpenAnswer(False, [], next(iter(found.values())).reason or "")
    gaps = [region for region in found if region not in known]
    gap = f"Not measured in {listed(gaps)}. {found[gaps[0]].reason}" if gaps else ""
    lead = ""
    if across in ("most", "least"):
        if gaps and len(known) == 1:
            return OpenAnswer(False, [], f"There is nothing to compare {known[0]} with. {gap}")
        known.sort(key=lambda region: found[region].value or 0, reverse=across == "most")
        lead = ranking(
            [found[region] for region in known], known[0][0].upper() + known[0][1:], len(found), across, "region"
        )
    whole = measure(view.whole, name)
    said = listed([f"{region}: {found[region].text}" for region in known], "; ")
    claims = [
        _claim(subjects[0], regions[region], "supported", f"{whole.label}: {found[region].text}.", name)
        for region in known[:MOST_CITED]
        if not regions[region].shape.is_empty
    ]
    return OpenAnswer(True, claims, " ".join(filter(None, [lead, f"{whole.label}, {said}.", gap, whole.caveat])))


def _with_tumor(regions: dict[str, InRegion]) -> OpenAnswer:
    names = {status: [name for name, one in regions.items() if one.tumor[0] == status] for status in VERDICTS}
    words = {"present": "Tumor is present", "absent": "It is absent", "unknown": "It is neither shown nor ruled out"}
    said = [f"{words[status]} in {len(own)} of {len(regions)}: {listed(own)}." for status, own in names.items() if own]
    claims = [
        _claim(Claim(signal="tumor"), regions[name], VERDICTS[status], f"{words[status]}.")
        for status, own in names.items()
        for name in own
        if not regions[name].shape.is_empty
    ]
    text = " ".join(said).replace("It is", "Tumor is", not names["present"])
    return OpenAnswer(len(names["unknown"]) < len(regions), claims[:MOST_CITED], text)


def _claim(subject: Claim, measured: InRegion, verdict: Verdict, reason: str, *measurements: str) -> CheckedClaim:
    assert measured.region
    name, box = measured.region.name, Box.from_edges(*measured.shape.bounds)
    return CheckedClaim(
        **dict(subject) | {"part": name},
        reading=name,
        verdict=verdict,
        reason=reason,
        evidence=(Evidence(level="global", id=name, box=box, description=f"{name}. {reason}"),),
        finding=None if measurements else subject.signal,
        measurements=measurements,
    )
