"""The default judge. It reads each option as claims about signals and measurements, and needs no model."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from ..evidence.view import EvidenceView
from ..language.claim import RANKS, Claim, denial, entails
from ..language.options import read_option, refers_to_others
from ..language.question import Question
from .branches import is_left_to_the_network, read_anchor, read_patch
from .check.checking import check, guess, settle
from .judge import ABSTAINS, Item, Weighing
from .open_answer import answer_open_question, asks_more
from .records import CheckedClaim

# The nearest stated value is chosen up to about 60%, or for a share 9 points, from the measured one.
NEAREST_VALUE, NEAREST_SHARE = 0.07, 0.35
NOT_ASSESSED = 0.25
DOMINATED = 0.1
NO_CLAIM = 0.005  # "cannot be determined" and the like, which declining says better


class OptionClaims:
    """What each option of a question claims, and how likely each claim is on the whole slide."""

    def __init__(self, view: EvidenceView, question: Question) -> None:
        self.claims = option_claims(view, question.text, question.choices)
        self.checked = {claim: check(view, claim) for claims in self.claims.values() for claim in claims}
        self._view = view

    def local_signal(self, claim: Claim) -> str | None:
        """The one by which a single anchor or patch can speak to the claim."""
        return None if claim.measurement else self.checked[claim].finding

    def known(self, option: str) -> float | None:
        """The probability of the option's least likely claim, or None if that depends on what is unknown."""
        values = [self.checked[claim].probability for claim in self.claims[option]]
        least = min((value for value in values if value is not None), default=None)
        return None if None in values and (least is None or least >= 0.5) else least

    @cached_property
    def true(self) -> list[str]:
        return [option for option in self.claims if (self.known(option) or 0) >= 0.5]

    @cached_property
    def dominated(self) -> set[str]:
        """Those that say less than a true option: "tumor and fat" is a better answer than "tumor"."""
        return {
            option
            for option in self.claims
            for other in self.true
            if self.known(option) is None or (self._follows(option, other) and not self._follows(other, option))
        }

    def _follows(self, option: str, other: str) -> bool:
        return all(any(entails(self._view.ontology, a, b) for a in self.claims[other]) for b in self.claims[option])

    def likelihood(self, option: str, shown: Mapping[str, float]) -> float:
        """An item speaks for the signals that it has `shown`, and the whole slide for the rest."""

        def of(claim: Claim) -> float:
            on_slide, signal = self.checked[claim].probability, self.local_signal(claim)
            is_forced = on_slide is None and not self.true  # only a forced answer is chosen from among these
            is_guessed = is_forced and signal == claim.signal and signal and self._view.findings[signal].impression
            if signal and signal in shown and (on_slide is not None or is_guessed):
                return shown[signal] if claim.stance == "present" else 1 - shown[signal]
            if is_forced:
                on_slide = guess(self._view, claim)
            return NOT_ASSESSED if on_slide is None else on_slide

        if not self.claims[option]:
            return NO_CLAIM
        return math.prod(map(of, self.claims[option])) * (DOMINATED if option in self.dominated else 1)


def option_claims(view: EvidenceView, question: str, options: Sequence[str]) -> dict[str, list[Claim]]:
    """What each option claims. "None of the above" and "all of the above" take theirs from the others."""
    claims = {option: settle(view, read_option(view.ontology, question, option, options)) for option in options}
    plain = [own for own in claims.values() if own]
    for option in options:
        if kind := refers_to_others(view.ontology, option):
            claims[option] = [claim for own in plain for claim in (own if kind == "all" else settle(view, denial(own)))]
    return claims


class MeasuredJudge:
    name = "measured"

    def __init__(self, view: EvidenceView) -> None:
        self._view = view
        self._read: dict[tuple[str, ...], OptionClaims] = {}

    def _options(self, question: Question) -> OptionClaims:
        if (key := (question.text, *question.choices)) not in self._read:
            self._read[key] = OptionClaims(self._view, question)
        return self._read[key]

    def objection(self, question: Question) -> str | None:
        if not question.choices:
            answer = answer_open_question(self._view, question)
            return None if answer.answered else answer.text
        options = self._options(question)
        known = {option: options.known(option) for option in question.choices if options.claims[option]}
        best = max((value for value in known.values() if value is not None), default=0)
        stated_values = all(one.low is not None and one.low == one.high for one in options.checked)
        nearest = NEAREST_SHARE if any(claim.unit == "%" for claim in options.checked) else NEAREST_VALUE
        if best >= (nearest if stated_values else 0.5):
            # "Which tissue surrounds the tumor?" is answered only if the other options are not there at all.
            is_ranked = any(claim.measurement in RANKS for claim in options.checked)
            is_open = len(options.true) > 1 or None in known.values() or is_ranked
            is_open |= question.asks_invasion  # that a tissue is there does not say that it is invaded
            if is_open and not question.is_closed and question.unused:
                return f"{asks_more(question)} {self.explain(question, *options.true)}"
            return None
        if not known or None in known.values():
            lacking = [a.reason for a in options.checked.values() if a.probability is None]
            # That there is no tumor is worth knowing, even where its type was never assessed.
            bearing = [a.reason for c, a in options.checked.items() if a.finding and a.finding != c.signal]
            return _join(lacking + bearing or ["No option makes a claim."])
        return f"None of the options fits. {self.explain(question, *known)}"

    def weigh(self, question: Question, items: Sequence[Item]) -> list[Weighing]:
        return [self._weigh(self._options(question), item) for item in items]

    def _weigh(self, options: OptionClaims, item: Item) -> Weighing:
        view, claimed = self._view, set(map(options.local_signal, options.checked))
        bearing = [signal for signal in item.signals if signal in claimed]
        if item.level != "global" and not bearing:
            return ABSTAINS
        own = [signal for signal in bearing if is_left_to_the_network(view, signal)]
        if own and item.level == "patch" and view.patches[item.id].magnification < 20:
            return Weighing(None, "It shows the surroundings, and does not vote.")
        readings = {name: (read_patch if item.level == "patch" else read_anchor)(view, name, item.box) for name in own}
        shown = {**item.signals, **{name: one.probability for name, one in readings.items()}}
        odds = {option: options.likelihood(option, shown) + 1e-9 for option in options.claims}
        note = " ".join(f"{view.label(name)}: {one.note}" for name, one in readings.items())
        return Weighing({option: value / sum(odds.values()) for option, value in odds.items()}, note)

    def explain(self, question: Question, *chosen: str) -> str:
        """What the bank holds on the claims of some options."""
        return _join([claim.reason for claim in self._checked(question, chosen) if claim.probability is not None])

    def claims(self, question: Question, *options: str) -> list[CheckedClaim]:
        return self._checked(question, options) if options else answer_open_question(self._view, question).claims

    def _checked(self, question: Question, chosen: Sequence[str]) -> list[CheckedClaim]:
        options = self._options(question)
        return [options.checked[claim] for option in chosen for claim in options.claims[option]]

    def compose(self, question: Question, items: Sequence[Item]) -> str:
        return answer_open_question(self._view, question).text


def _join(sentences: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(sentences))
