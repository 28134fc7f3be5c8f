"""Commands that read a bank: its signals, answers, checks of statements, and searches."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..core.errors import SlideBankError
from . import flags
from .app import AsJson, BankPath, InRegion, TextModel, app, open_bank, progress_monitor, show, show_table

if TYPE_CHECKING:
    from ..answer.panel import Verification, Zoo
    from ..answer.records import Answer

ZooPath = Annotated[Path | None, Option("--zoo", help="A YAML file of models and knowledge to use.")]
ShowLog = Annotated[bool, Option("--log", help="Print every score and log.")]


@app.command()
def signals(bank: BankPath, region: InRegion = None, as_json: AsJson = False) -> None:
    """List the findings, with the patches behind each."""
    from ..bank.records import IMPRESSIONS
    from ..evidence.findings import NOT_ASSESSED

    found = open_bank(bank, region).signals()
    rows = [
        (
            signal["signal"],
            (IMPRESSIONS.get(signal["impression"]) or signal["status"]) + (" (yours)" if signal["by_user"] else ""),
            f"{signal['confidence']:.2f}" if signal["calibrated"] else "",
            " ".join([signal["reason"], signal["caveat"], *(one["reason"] for one in signal["by_models"])]),
        )
        for signal in found
        if signal["reason"] != NOT_ASSESSED or signal["by_models"]
    ]
    rows.append((f"{len(found) - len(rows)} others", "unknown", "", NOT_ASSESSED))
    show_table(found, as_json, ["Signal", "Status", "Confidence", "Why"], rows)


@app.command()
def ask(
    bank: BankPath,
    question: Annotated[str | None, Argument(metavar="QUESTION")] = None,
    option: Annotated[list[str] | None, Option(help="An answer to choose from. Repeat it for each.")] = None,
    questions: Annotated[Path | None, Option(help="JSON, CSV, or text with one on each line.")] = None,
    force: Annotated[bool, Option("--force", help="Always choose an option. For benchmarks.")] = False,
    vlm: flags.Vlm = None,
    vlm_url: flags.ServerUrl = None,
    trust_remote_code: flags.TrustRemoteCode = False,
    like: Annotated[str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Show it fields like this box.")] = None,
    look_for: Annotated[str | None, Option(metavar="PHRASE", help="Show it the best matches for this.")] = None,
    search_model: TextModel = None,
    panel: Annotated[bool, Option("--panel", help="Have the panel of agents verify the answer.")] = False,
    candidate: Annotated[list[str] | None, Option(help="An answer for the panel to check. Repeatable.")] = None,
    knowledge: Annotated[Path | None, Option(help="A folder of text, Markdown or PDF for the panel.")] = None,
    region: InRegion = None,
    box: Annotated[
        tuple[int, int, int, int] | None, Option(metavar="X Y W H", help="Only within this view, in level-0 pixels.")
    ] = None,
    zoo: ZooPath = None,
    log: ShowLog = False,
    as_json: AsJson = False,
) -> None:
    """Answer a question, with its evidence."""
    from ..answer import asking
    from ..answer.posing import why_not
    from ..core.boxes import Box
    from ..evidence.bank import Bank
    from ..exchange.questions import Question, read_questions

    if (question is None) == (questions is None) or (questions and option):
        raise SlideBankError("Give either a question, with any options, or --questions FILE.")
    if (candidate or knowledge or zoo or log) and not panel:
        raise SlideBankError("--candidate, --knowledge, --zoo and --log need --panel.")
    if panel and (like or look_for or search_model or trust_remote_code):
        raise SlideBankError("--like, --look-for, --search-model and --trust-remote-code do not go with --panel.")
    if candidate and questions:
        raise SlideBankError("A candidate answers one question, so it cannot go with --questions.")
    if box and region:
        raise SlideBankError("Give either --region or --box.")
    asked = read_questions(questions) if questions else [Question(question or "", tuple(option or ()))]
    opened = Bank(bank).within(Box(*box) if box else region)
    put: Callable[..., Answer] = asking.ask
    if trust_remote_code or {vlm, vlm_url, like, look_for, search_model} != {None}:
        from ..answer.consulting import Consultant, consult

        consultant = Consultant(
            vlm=vlm,
            vlm_url=vlm_url,
            trust_remote_code=trust_remote_code,
            like=None if like is None else Box.parse(like),
            look_for=look_for,
            search_model=search_model,
        )
        put = partial(consult, consultant=consultant) if vlm else put
    if panel:
        from ..answer.panel import ask_panel

        put = partial(ask_panel, candidates=candidate or (), zoo=_load_zoo(zoo, knowledge, vlm, vlm_url))
    with progress_monitor() as monitor:
        answers = [
            asking.refusal(one.text, cause)
            if questions and (cause := why_not(one, number))
            else put(opened, one.text, one.options, monitor, force=force)
            for number, one in enumerate(asked, 1)
        ]
    texts = ["\n".join([describe_answer(one), *(_log_lines(one) if log else ())]) for one in answers]
    show(answers if questions else answers[0], as_json, "\n\n".join(texts))


def describe_answer(answer: "Answer") -> str:
    patches = [item for item in answer.evidence if item.level == "patch"][:3]
    lead = "look at" if answer.declined else "see"
    places = [f"   {lead} x={item.box.x} y={item.box.y}: {item.description}" for item in patches]
    places = [f"   {one.text}: see x={one.box.x} y={one.box.y}" for one in answer.clauses] or places
    how = ["   say so with build --has-tumor or --no-tumor"] if answer.settled_by_tumor_word else []
    if answer.look and answer.look != "tumor":
        how.append(f"   list the fields and call them with: slidebank look BANK {answer.look}")
    how += ["   or ask a vision-language model with --vlm MODEL"] if answer.for_a_model else []
    details = [f"   Details: {answer.details}"] if answer.details else []
    return "\n".join([f"Q: {answer.question}", f"A: {answer.answer}", *places, *how, *details])


@app.command()
def verify(
    bank: BankPath,
    statement: Annotated[str, Argument(metavar="STATEMENT", help="A sentence or paragraph; - reads it from input.")],
    region: InRegion = None,
    zoo: ZooPath = None,
    log: ShowLog = False,
    as_json: AsJson = False,
) -> None:
    """Check each claim of a statement against the slide."""
    from ..answer import panel
    from ..evidence.bank import Bank

    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig") if statement == "-" else statement
    except UnicodeDecodeError as error:
        raise SlideBankError("The statement is not UTF-8 text; save it as UTF-8.") from error
    with progress_monitor() as monitor:
        result = panel.verify(Bank(bank).within(region), text, monitor, zoo=_load_zoo(zoo))
    where = f" within {result.region}" if result.region else ""
    verdict = f"The statement is {result.verdict}{where}. {result.witnesses}".strip()
    show(result, as_json, verdict, *(_log_lines(result) if log else _claim_lines(result)))


def _load_zoo(
    path: Path | None, knowledge: Path | None = None, vlm: str | None = None, url: str | None = None
) -> "Zoo":
    from ..answer.panel import zoo

    models = zoo.read_zoo(path) if path else zoo.Zoo()
    experts = (*models.vlms, zoo.Vlm(name=vlm, url=url)) if vlm else models.vlms
    return models.model_copy(update={"knowledge": knowledge or models.knowledge, "vlms": experts})


def _log_lines(result: "Answer | Verification") -> list[str]:
    from ..answer.panel import PanelAnswer, Verification, log_tree

    nodes = log_tree(result) if isinstance(result, PanelAnswer | Verification) else ()  # a refusal has no log
    return [line for node in nodes for line in node.lines()]


def _claim_lines(result: "Verification") -> Iterator[str]:
    for claim in result.claims:
        yield f"{claim.verdict:<13} {claim.reading}"
        yield f"{'':<13} {claim.reason}"
        if places := [f"x={item.box.x} y={item.box.y}" for item in claim.evidence if item.level == "patch"][:3]:
            yield f"{'':<13} {'look at' if claim.verdict == 'unverifiable' else 'see'} {'; '.join(places)}"


@app.command()
def search(
    bank: BankPath,
    text: Annotated[str | None, Argument(metavar="TEXT")] = None,
    like: Annotated[str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Find more like this box.")] = None,
    region: InRegion = None,
    top_k: Annotated[int, Option(help="How many places to find.")] = 10,
    search_model: TextModel = None,
    heat_map: Annotated[Path | None, Option(metavar="FILE.png", help="Also save the heat map.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the places that best match a phrase or a box. They are places to look, not findings."""
    from ..core.boxes import Box
    from ..evidence import search as searching
    from ..evidence.bank import Bank
    from ..evidence.search.result import save_heat_map

    if (text is None) == (like is None):
        raise SlideBankError("Give either a phrase or --like X,Y,WIDTH,HEIGHT.")
    if heat_map and heat_map.suffix.lower() != ".png":
        raise SlideBankError(f"A heat map is saved as .png, which {heat_map.name} is not.")
    opened = Bank(bank).within(region)
    if like is not None:
        result = searching.more_like(opened, Box.parse(like), top_k=top_k)
    else:
        with progress_monitor() as monitor:
            result = searching.search(opened, text or "", monitor, model=search_model, top_k=top_k)
    if heat_map:
        save_heat_map(opened.view, result, heat_map)
    print(result.how, file=sys.stderr)
    rows = [(*hit.box, f"{hit.score:.3f}") for hit in result.hits]
    hits = [{"box": list(hit.box), "score": hit.score} for hit in result.hits]
    show_table(hits, as_json, ["x", "y", "width", "height", "score"], rows)
