"""Commands that read a bank."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.boxes import Box
from ..core.errors import SlideBankError
from .app import AsJson, BankPath, InRegion, app, open_bank, progress_monitor, show, table
from .reporting import TextModel
from .verifying import ShowLog, ZooPath, load_zoo, log_lines

if TYPE_CHECKING:
    from ..answer.records import Answer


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
    show(found, as_json, table(["Signal", "Status", "Confidence", "Why"], rows))


@app.command()
def ask(
    bank: BankPath,
    question: Annotated[str | None, typer.Argument(metavar="QUESTION")] = None,
    option: Annotated[list[str] | None, typer.Option(help="An answer to choose from. Repeat it for each.")] = None,
    questions: Annotated[Path | None, typer.Option(help="JSON, CSV, or text with one on each line.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Always choose an option. For benchmarks.")] = False,
    vlm: Annotated[str | None, typer.Option(help="Ask this vision-language model: preset, hub name or folder.")] = None,
    vlm_url: Annotated[str | None, typer.Option(help="The OpenAI-compatible server that runs it.")] = None,
    trust_remote_code: Annotated[bool, typer.Option("--trust-remote-code", help="Run the model's own code.")] = False,
    like: Annotated[str | None, typer.Option(metavar="X,Y,WIDTH,HEIGHT", help="Show it fields like this box.")] = None,
    look_for: Annotated[str | None, typer.Option(metavar="PHRASE", help="Show it the best matches for this.")] = None,
    search_model: TextModel = None,
    panel: Annotated[bool, typer.Option("--panel", help="Have the panel of agents verify the answer.")] = False,
    candidate: Annotated[list[str] | None, typer.Option(help="An answer for the panel to check. Repeatable.")] = None,
    knowledge: Annotated[Path | None, typer.Option(help="A folder of text, Markdown or PDF for the panel.")] = None,
    region: InRegion = None,
    box: Annotated[
        tuple[int, int, int, int] | None,
        typer.Option(metavar="X Y W H", help="Only within this view, in level-0 pixels."),
    ] = None,
    zoo: ZooPath = None,
    log: ShowLog = False,
    as_json: AsJson = False,
) -> None:
    """Answer a question, with its evidence."""
    from ..answer.asking import ask as ask_bank
    from ..answer.asking import refusal
    from ..answer.consulting import Consultant, consult
    from ..answer.panel import PanelAnswer, ask_panel
    from ..answer.panel.zoo import Vlm
    from ..answer.posing import why_not
    from ..evidence.bank import Bank
    from ..exchange.questions import Question, read_questions

    if (question is None) == (questions is None) or (questions and option):
        raise SlideBankError("Give either a question, with any options, or --questions FILE.")
    if (candidate or knowledge or zoo or log) and not panel:
        raise SlideBankError("--candidate, --knowledge, --zoo and --log need --panel.")
    if candidate and questions:
        raise SlideBankError("A candidate answers one question, so it cannot go with --questions.")
    if box and region:
        raise SlideBankError("Give either --region or --box.")
    asked = read_questions(questions) if questions else [Question(question or "", tuple(option or ()))]
    opened = Bank(bank).within(Box(*box) if box else region)
    consultant = Consultant(
        vlm=vlm,
        vlm_url=vlm_url,
        trust_remote_code=trust_remote_code,
        like=None if like is None else Box.parse(like),
        look_for=look_for,
        search_model=search_model,
    )
    put: Callable[..., Answer] = partial(consult, consultant=consultant) if vlm else ask_bank
    if panel:
        if like or look_for or search_model or trust_remote_code:
            raise SlideBankError("--like, --look-for, --search-model and --trust-remote-code do not go with --panel.")
        models = load_zoo(zoo, knowledge)
        experts = (*models.vlms, Vlm(name=vlm, url=vlm_url)) if vlm else models.vlms
        put = partial(ask_panel, candidates=candidate or (), zoo=models.model_copy(update={"vlms": experts}))
    with progress_monitor() as monitor:
        answers = [
            refusal(one.text, cause)
            if questions and (cause := why_not(one, number))
            else put(opened, one.text, one.options, monitor, force=force)
            for number, one in enumerate(asked, 1)
        ]
    texts = [
        [describe_answer(one), *(log_lines(one) if log and isinstance(one, PanelAnswer) else ())] for one in answers
    ]
    show(answers if questions else answers[0], as_json, "\n\n".join(map("\n".join, texts)))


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
