"""One question put to several places: the pieces of tissue, the compartments, an array's cores, or named regions."""

import shapely

from ..bank.work import Region
from ..core.boxes import Box
from ..evidence.scope import MOST_PIECES, Scope
from ..evidence.view import EvidenceView
from ..language import Claim, Question
from ..language.places import ONE_AT_A_TIME
from ..language.regions import listed
from ..measure import Measurement, measure
from ..measure.by_region import InRegion
from ..vocabulary import definitions
from ..vocabulary.measurements import NumberedPart
from .check import CheckedClaim, Evidence, check, overall, state
from .check.amounts import measurements_of
from .measured_judge import option_claims
from .open_answer import OpenAnswer, asks_more
from .records import Verdict

WORDS = {"supported": "Yes", "contradicted": "No", "unverifiable": "Unknown"}
MOST_CITED = 24
VERDICTS: dict[str, Verdict] = {"present": "supported", "absent": "contradicted", "unknown": "unverifiable"}


def pieces_of(view: EvidenceView) -> dict[int, Region]:
    """Those in view, by their numbers on the whole slide. The largest is first."""
    found = {}
    for piece in Scope(view).pieces():
        outline = view.grid.outline(piece.inside, (piece.window[0].start, piece.window[1].start))
        name = f"piece {piece.piece} of {view.region.name}" if view.region else f"piece {piece.piece}"
        found[piece.piece] = Region(name=name, geometry=shapely.MultiPolygon(outline).wkt)
    return found


def find_piece(view: EvidenceView, wanted: str) -> Region | str:
    """The piece with that number or rank, or why there is none."""
    pieces = pieces_of(view)
    if wanted.isdecimal():
        missing = f"There is no piece {wanted} here. Pieces of tissue: {len(pieces)}, numbered by size."
        return pieces.get(int(wanted[:9])) or missing
    name = "tissue_area" if wanted == "smallest" else "core_length"
    if len(pieces) > MOST_PIECES:
        return f"There are too many pieces to find the {wanted}."
    sizes = {n: size for n in pieces if (size := measure(view, name, str(NumberedPart("piece", n))).value)}
    if not sizes:
        return measure(view, name).reason or f"There is no {wanted} piece here."
    return pieces[(max if wanted == "longest" else min)(sizes, key=sizes.__getitem__)]


def answer_by_place(view: EvidenceView, question: Question) -> OpenAnswer:
    """Its claims are those of the places, the best first, and each cites its place."""
    return _by_region(view, question) if question.place.among else _by_piece(view, question)


def _by_piece(view: EvidenceView, question: Question) -> OpenAnswer:
    pieces = pieces_of(view)
    if not 0 < len(pieces) <= MOST_PIECES:
        return OpenAnswer(False, [], f"There are {len(pieces)} pieces of tissue; from 1 to {MOST_PIECES} are compared.")
    views = {str(NumberedPart("piece", number)): view.whole.within(region) for number, region in pieces.items()}
    if question.is_closed:
        return _verdicts(views, question)
    if question.unused or not question.amounts or not question.amounts[0].measurement:
        return OpenAnswer(False, [], asks_more(question) if question.unused else "Only amounts are compared by piece.")
    return _amounts(views, question)


def _verdicts(views: dict[str, EvidenceView], question: Question) -> OpenAnswer:
    claims = {
        name: [_in_piece(view, name, check(view, one)) for one in option_claims(view, question.text, ["yes"])["yes"]]
        for name, view in views.items()
    }
    names = {verdict: [name for name, own in claims.items() if overall(own) == verdict] for verdict in WORDS}
    ordered = [claim for own in names.values() for name in own for claim in claims[name]]
    counts = [] if names["supported"] else ["Shown in no piece."]
    counts += [
        f"{WORDS[verdict]} in {len(own)} of {len(views)} pieces: {', '.join(own).lower()}."
        for verdict, own in names.items()
        if own
    ]
    if unknown := names["unverifiable"]:
        counts.append(f"In {unknown[0].lower()}: {' '.join(claim.reason for claim in claims[unknown[0]])}")
    if question.place.across == "which":
        return OpenAnswer(len(unknown) < len(views), ordered, " ".join(counts))
    if not names["contradicted"] and not unknown:
        return OpenAnswer(True, ordered, f"Yes, in each of the {len(views)} pieces.")
    lead = "No, not in every piece." if names["contradicted"] else ""
    return OpenAnswer(bool(lead), ordered, " ".join([lead, *counts]).strip())


def _amounts(views: dict[str, EvidenceView], question: Question) -> OpenAnswer:
    subject = question.amounts[0]
    found = {name: measurements_of(view, subject)[0] for name, view in views.items()}
    known, lead = _ranked(found, question, "piece")
    order = [*known, *(name for name in found if name not in known)]
    claims = [_in_piece(views[name], name, state(views[name], subject)) for name in order]
    first = found[order[0]]
    if not known:
        return OpenAnswer(False, claims, first.sentence)
    said = "; ".join(f"{name.lower()}: {found[name].text}" for name in order)
    if lead and any(found[name].provisional for name in known):
        is_tumor = subject.signal in (None, "tumor")
        lead = f"{'If this is tumor' if is_tumor else 'By the unconfirmed map'}, {lead[0].lower()}{lead[1:]}"
    return OpenAnswer(True, claims, f"{lead} {first.label}, {said}. {first.caveat}".strip())


def _ranked(found: dict[str, Measurement], question: Question, noun: str) -> tuple[list[str], str]:
    """The places that have a value. If the most or the least is asked for, in that order, with a sentence on it."""
    known, extreme = [name for name, one in found.items() if one.value is not None], question.place.across
    if not known or extreme not in ("most", "least"):
        return known, ""
    known.sort(key=lambda name: found[name].value or 0, reverse=extreme == "most")
    best, are_all = [found[name] for name in known[:2]], len(known) == len(found)
    if not any(found[name].value for name in known):
        return known, f"No {noun} has any." if are_all else f"No {noun} that could be measured has any."
    if len(best) > 1 and best[0].value_text == best[1].value_text:
        return known, f"No one {noun} has the {extreme}."
    among = "" if are_all else " of those that could be measured"
    lead = f"{known[0][0].upper()}{known[0][1:]} has the {extreme}{among}: {best[0].text}."
    ends = [one.interval for one in best if one.interval]
    if len(ends) == 2 and max(low for low, _ in ends) < min(high for _, high in ends):
        lead += " Its interval overlaps the next one's."
    return known, lead


def _in_piece(view: EvidenceView, name: str, claim: CheckedClaim) -> CheckedClaim:
    assert view.region
    box = Box.from_edges(*shapely.from_wkt(view.region.geometry).bounds)
    piece = Evidence(level="global", id=name.lower(), box=box, description=f"{name}. {claim.reason}")
    return claim.model_copy(update={"part": name, "evidence": (piece,)})


def _by_region(view: EvidenceView, question: Question) -> OpenAnswer:
    regions = {name: InRegion(view, view.region_called(name)) for name in question.place.among}
    if question.unused:
        return OpenAnswer(False, [], asks_more(question))
    if question.is_closed and question.signals == ("tumor",) and not (question.amounts or question.is_complement):
        return _with_tumor(regions)
    subjects = [] if question.is_closed else [one for one in question.amounts if one.measurement_name in definitions()]
    if not subjects or subjects[0].part or subjects[0] is not question.amounts[0]:
        return OpenAnswer(False, [], f"Only tumor and the measurements are compared between regions. {ONE_AT_A_TIME}")
    name = subjects[0].measurement_name
    found = {region: one.measure(name) for region, one in regions.items()}
    known, lead = _ranked(found, question, "region")
    if not known:
        return OpenAnswer(False, [], next(iter(found.values())).reason or "")
    gaps = [region for region in found if region not in known]
    gap = f"Not measured in {listed(gaps)}. {found[gaps[0]].reason}" if gaps else ""
    if lead and gaps and len(known) == 1:
        return OpenAnswer(False, [], f"There is nothing to compare {known[0]} with. {gap}")
    whole = measure(view.whole, name)
    said = listed([f"{region}: {found[region].text}" for region in known], "; ")
    verdict: Verdict = "unverifiable" if any(found[region].provisional for region in known) else "supported"
    claims = [
        _claim(subjects[0], regions[region], verdict, f"{whole.label}: {found[region].text}.", name)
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
