"""The witnesses (the map, the cell counter, teaching, the bank's model and the zoo's), and their fused map."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import softmax

from ...analyzers.cells import LYMPHOCYTE, nuclear_types
from ...bank.arrays import unpack_image
from ...bank.grid import Values
from ...bank.records import ABSENT_UNDER, PRESENT_FROM
from ...core.boxes import Pixels
from ...core.errors import SlideBankError
from ...core.head_file import HeadFile
from ...core.progress import Monitor
from ...core.scales import PATCH_PX, PATCH_UM
from ...evidence.bank import Bank
from ...evidence.class_calls import ClassCall
from ...evidence.search.free_text import keep, recall
from ...evidence.view import EvidenceView
from ...models.text_image import load_text_image
from ...tissue.heads import Head, load_mapper
from ...tissue.images import class_shares
from ...tissue.tumor import models_status
from .records import Classifier, PanelAnswer
from .zoo import Zoo

BATCH = 4
LEAST_NUCLEI, LEAST_FIELDS = 20, 8
DENSE_FROM = 35  # lymphocytes in a field of 128 µm
LOGIT_SCALE = 100  # from cosines to logits, as in CLIP
PROMPT = "H&E histology of {}"


def make_classifiers(bank: Bank, zoo: Zoo, monitor: Monitor) -> list[Classifier]:
    view = bank.view
    classifiers = [Classifier(name="tissue head", kind="built", calls=_built_calls(view))]
    classifiers += [
        Classifier(name=f"taught {signal}", kind="taught", calls={signal: view.findings[signal].status == "present"})
        for signal in view.work.taught
        if view.findings[signal].status != "unknown"
    ]
    if _counts_lymphocytes(view):
        classifiers.append(Classifier(name="cell counter", kind="cells", calls={"lymphocytes": True}))
    if view.settings.vlm:
        described = {name: one for name, one in view.unreviewed.findings.items() if name not in view.pattern_calls}
        seen = {name: one for name, one in described.items() if one.anchors and one.status != "unknown"}
        calls = {name: one.status == "present" for name, one in seen.items()}
        classifiers.append(Classifier(name=view.settings.vlm, kind="patches", calls=calls))
    patches = [patch.id for patch in view.patches.values() if patch.usable and patch.magnification == 20]
    if not patches:
        return classifiers
    heads = {(file := HeadFile.read(path)).checksum: (path, file) for path in zoo.heads}
    heads.pop(view.settings.head, None)  # the bank's own head is no second opinion
    for path, file in heads.values():
        rows = _per_patch(bank, patches, path.name, file.checksum, partial(_by_head, file), monitor)
        known = {name: rows[:, index] for index, name in enumerate(file.card.classes) if name in view.findings}
        classifiers.append(_from_patches(str(path), patches, known))
    for name in dict.fromkeys(zoo.text_image):
        classifiers.append(_zero_shot(bank, patches, name, _tumor_types(view, zoo), monitor))
    return classifiers


def _built_calls(view: EvidenceView) -> dict[str, bool]:
    """The measured findings. Where a model or edits have made those, the head's call is read off its own map."""
    built, calls = view.built_map, dict[str, bool]()
    for signal in built.classes:
        if signal == "tumor":
            status = models_status(built)
            calls |= {} if status == "unknown" or view.region else {signal: status == "present"}
        elif not view.settings.vlm and signal not in view.changes:
            if view.findings[signal].status != "unknown":
                calls[signal] = view.findings[signal].status == "present"
        elif (call := ClassCall(signal, built, built)).is_present or call.is_absent:
            calls |= {} if view.region else {signal: call.is_present}
    return calls


def _counts_lymphocytes(view: EvidenceView) -> bool:
    """From the nuclei alone, without the map's classes. Few may be enough, so it never denies them."""
    if not (table := view.table("cells")) or table.card.scored:
        return False
    tiles = table.tiling.of_squares[table.squares]
    held = (table.weights.ravel()[tiles] > 0) & (True if view.inside is None else view.inside[table.squares])
    fields = np.bincount(tiles[held], minlength=table.counted.size) >= LEAST_NUCLEI
    is_lymphocyte = nuclear_types(view, table) == LYMPHOCYTE
    counts = np.bincount(tiles[held & is_lymphocyte], minlength=table.counted.size)[fields]
    return len(counts) >= LEAST_FIELDS and bool(np.quantile(counts, 0.9) >= DENSE_FROM)


def _tumor_types(view: EvidenceView, zoo: Zoo) -> list[str]:
    names = []
    for typed in zoo.tumor_types:
        name = view.ontology.signal_named(typed)
        if name is None or "tumor" not in view.ontology.lineage(name)[1:]:
            raise SlideBankError(f"The zoo's tumor type {typed!r} is not a kind of tumor in this bank's vocabulary.")
        names.append(name)
    if len(set(names)) == 1:
        raise SlideBankError("The zoo's tumor_types needs at least two types to choose between.")
    return list(dict.fromkeys(names))


def _per_patch(
    bank: Bank, patches: list[str], name: str, key: str, compute: Callable[[Sequence[Pixels]], Values], monitor: Monitor
) -> Values:
    """A row for each patch, which is computed once for a bank."""
    if cached := recall(bank, "classifier", key, *patches):
        return cached["rows"]
    batches = []
    for start in range(0, len(patches), BATCH):
        monitor.step(f"Classifying patches with {name}", start, len(patches))
        batches.append(compute([unpack_image(bank.view.image(patch)) for patch in patches[start : start + BATCH]]))
    keep(bank, "classifier", key, *patches, rows=(rows := np.concatenate(batches)))
    return rows


def _by_head(head: Head, images: Sequence[Pixels]) -> Values:
    mapper = load_mapper(head)
    return np.array([class_shares(mapper, image, PATCH_UM[20] / PATCH_PX) for image in images])


def _zero_shot(bank: Bank, patches: list[str], name: str, types: list[str], monitor: Monitor) -> Classifier:
    view = bank.view
    images = _per_patch(bank, patches, name, name, lambda batch: load_text_image(name).embed_images(batch), monitor)

    def choose(signals: Sequence[str]) -> dict[str, Values]:
        described = (f"{view.label(s).lower()}, {view.ontology.signals[s].looks_like}" for s in signals)
        texts = load_text_image(name).embed_texts([PROMPT.format(text) for text in described])
        return dict(zip(signals, softmax(LOGIT_SCALE * texts @ images.T, axis=0), strict=True))

    classifier = _from_patches(name, patches, tissues := choose(view.built_map.classes))
    if not (types and classifier.calls.get("tumor")):
        return classifier
    in_tumor, kinds = tissues["tumor"] >= PRESENT_FROM, choose(types)
    means = {kind: float(values[in_tumor].mean()) for kind, values in kinds.items()}
    calls = {kind: mean >= PRESENT_FROM for kind, mean in means.items()} if max(means.values()) >= PRESENT_FROM else {}
    maps = _from_patches(name, patches, {kind: kinds[kind] * tissues["tumor"] for kind in calls}).patches
    return classifier.model_copy(update={"calls": classifier.calls | calls, "patches": classifier.patches | maps})


def _from_patches(name: str, patches: list[str], probabilities: dict[str, Values]) -> Classifier:
    """It finds what any patch shows, denies what none comes near, and makes no call in between."""
    peaks = {signal: float(values.max()) for signal, values in probabilities.items()}
    calls = {signal: peak >= PRESENT_FROM for signal, peak in peaks.items() if not ABSENT_UNDER <= peak < PRESENT_FROM}
    rounded = {signal: values.astype(float).round(3).tolist() for signal, values in probabilities.items()}
    maps = {signal: dict(zip(patches, values, strict=True)) for signal, values in rounded.items()}
    return Classifier(name=name, kind="patches", calls=calls, patches=maps)


def interpretation_map(view: EvidenceView, result: PanelAnswer) -> Values:
    """From 0 to 1 on the map's grid: for each of `mapped_signals` the classifiers' mean, and of those the highest.

    A square's mean is over the classifiers that saw it.
    """
    fused = np.zeros(view.grid.shape, np.float32)
    for signal in result.mapped_signals:
        maps = np.stack([_map(view, classifier, signal) for classifier in result.classifiers])
        np.maximum(fused, np.nansum(maps, axis=0) / np.maximum(np.isfinite(maps).sum(axis=0), 1), out=fused)
    return fused


def _map(view: EvidenceView, classifier: Classifier, signal: str) -> Values:
    """NaN where the classifier did not look, or where a rebuild has since removed what it looked at."""
    values, built = np.full(view.grid.shape, np.nan, np.float32), view.built_map
    if classifier.kind == "built" and signal in built.classes:
        values[built.judged] = built.probability(signal)[built.judged]
    elif classifier.kind == "taught" and signal in classifier.calls and signal in view.maps.learnt.signals:
        values[built.teachable] = view.maps.learnt.probability(signal)[built.teachable]
    for name, probability in classifier.patches.get(signal, {}).items():
        if name in view.patches:
            values[view.grid.squares(view.patches[name].box)] = probability
    return values
