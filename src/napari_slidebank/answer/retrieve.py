"""The anchors and patches that bear on some signals."""

from collections.abc import Iterable
from dataclasses import replace

from ..bank.records import PRESENT_FROM, Anchor, Patch
from ..evidence.view import EvidenceView
from .check.evidence import ANCHORS_PER_SIGNAL
from .judge import Item


def whole_slide(view: EvidenceView) -> Item:
    return Item("global", "slide", view.slide.box, "", {})


def retrieve(view: EvidenceView, signals: Iterable[str]) -> list[Item]:
    """Each signal's best anchors and their supporting patches. Where it is present, only anchors that show it."""
    items: dict[str, Item] = {}
    for signal in signals:
        for anchor in view.findings[signal].anchors[:ANCHORS_PER_SIGNAL]:
            for item in _items_of(view, anchor, signal):
                earlier = items.get(item.id, item)
                items[item.id] = replace(item, signals={**earlier.signals, **item.signals})
    return list(items.values())


def _items_of(view: EvidenceView, anchor: Anchor, signal: str) -> list[Item]:
    finding = anchor.findings[signal]
    shown = 1 - finding.confidence if finding.status == "absent" else finding.confidence
    items = [Item("anchor", anchor.id, anchor.box, anchor.description, {signal: shown}, anchor.id)]
    for patch in map(view.patches.__getitem__, finding.patches):
        probability = shown if finding.by_user else patch.probabilities.get(signal, shown)
        if finding.status == "present":  # a scattered class fills little of the patch that shows it
            probability = max(probability, PRESENT_FROM)
        items.append(Item("patch", patch.id, patch.box, patch.description, {signal: probability}, anchor.id))
    return items


def best_available(view: EvidenceView, signals: Iterable[str]) -> list[Item]:
    """For a forced answer with nothing assessed: the anchors that were chosen for tissue where the signals occur."""
    hosts = [host for signal in signals for host in view.ontology.signals[signal].look_in]
    order = list(dict.fromkeys([*hosts, "tumor"]))
    ranked = sorted(view.anchors.values(), key=lambda anchor: min(map([*order, *anchor.targets].index, anchor.targets)))
    items = []
    for anchor in ranked[:ANCHORS_PER_SIGNAL]:
        items += plain_items(anchor, [patch for patch in anchor.patches if patch.usable])
    return items


def plain_items(anchor: Anchor, patches: list[Patch]) -> list[Item]:
    """An anchor and some of its patches, for no signal. A description that is not usable is left out."""
    description = anchor.model_copy(update={"patches": tuple(patches)}).description
    close = [Item("patch", one.id, one.box, one.description if one.usable else "", {}, anchor.id) for one in patches]
    return [Item("anchor", anchor.id, anchor.box, description, {}, anchor.id), *close]
