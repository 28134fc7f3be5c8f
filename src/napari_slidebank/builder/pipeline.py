"""The four steps, in order. Each stores what it finds, and skips what an earlier run has stored."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

import shapely

from ..analyzers.analyzer import analyzers
from ..analyzers.running import Runner
from ..bank.arrays import pack_image
from ..bank.grid import Grid, Mask
from ..bank.records import Plan, Point, Provenance, Settings
from ..bank.store import Store
from ..bank.tables import Tables
from ..bank.tissue_map import State, TissueMap
from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..core.scales import PATCH_UM
from ..evidence.global_record import measure_map
from ..models.devices import why_not_gpu
from ..models.threads import in_parallel
from ..slide import Slide
from ..slide.stain_check import SOME_EOSIN, eosin_in, shows_red_chromogen, why_not_he, why_not_immunostain
from ..tissue.heads import Head, load_mapper
from ..tissue.overview import Overview
from ..tissue.ranking import with_ranking
from ..tissue.tumor import models_status, settled
from ..vocabulary import Ontology
from ..vocabulary.stains import stains_of
from .encode import encode, feature_space
from .events import AnchorFound, MapFinished
from .ground import ground
from .observers import make_observer
from .options import BuildOptions
from .sample import best_field_anchor, field_anchors, sample
from .survey import survey

UNREAD = "Part of the slide could not be read and was not judged; build again once its tiles are back."
_LOADING = threading.Lock()  # builds on several threads of one process share one copy of each model


def run_steps(
    slide: Slide,
    store: Store,
    settings: Settings,
    options: BuildOptions,
    head: Head,
    ontology: Ontology,
    called: Sequence[Point],
    monitor: Monitor,
) -> None:
    """`called` are the cells that the user has corrected. They are counted again, so that they go on teaching."""
    started, stored = time.perf_counter(), store.names()
    if "provenance" in stored:  # the last step; it was stopped while the file took the bank's place
        return
    points = {"points": head.card.points, "pattern_points": head.card.pattern_points}
    grid = Grid(slide.width, slide.height, settings.mpp, head.card.map.model_copy(update=points))
    monitor.step("Finding the tissue")
    overview = Overview(slide)
    warnings = _check_slide(slide, grid, overview.thumbnail, options, head)
    for warning in warnings:
        monitor.emit(Notice(warning))
    inside = _squares_inside(grid, options.region)

    tables = Tables(store, grid, settings)
    monitor.step("Loading the model")
    if passed_over := why_not_gpu():
        monitor.emit(Notice(passed_over))
    with _LOADING:
        mapper, encoder = load_mapper(head), None
        if options.encoder:
            from ..models.foundation import load_encoder

            encoder = load_encoder(options.encoder, options.trust_remote_code)
        observer_of = make_observer(
            slide, ontology, tables, settings, monitor, trust_remote_code=options.trust_remote_code
        )

    if "map" in stored:
        built = TissueMap.from_bytes(store.get("map"), grid)
    else:
        output = survey(slide, grid, overview, inside, mapper, store, monitor, options.start_at)
        built = with_ranking(mapper.finish(output))
        store.put({"map": built.to_bytes(), "thumbnail": pack_image(overview.thumbnail)})
    tissue_map = settled(built, models_status(built))
    monitor.emit(MapFinished(tissue_map))
    for analyzer in analyzers(settings.stain).values():
        if analyzer.sampled_tiles:
            Runner(analyzer, tables, slide).sample(built, monitor)
    if called:
        Runner(analyzers(settings.stain)["cells"], tables, slide).cover(
            [grid.box_around(one, 8) for one in called], monitor
        )
    if encoder:
        encode(slide, built, encoder, store, monitor)
    observer = observer_of(tissue_map)

    monitor.step("Choosing anchors")
    if "plan" in stored:
        plan = store.record("plan", Plan)
    else:
        signals = tissue_map.classes if settings.stain.is_he else ()  # an immunostain has no findings to show
        # Strongly suspected tumor is sampled as tumor, so that its evidence is there once the user confirms it.
        sampled = settled(built, built.tumor.call.status) if built.tumor else built
        fields = {
            name: field_anchors(built) if name == "tumor" else best_field_anchor(name, [built, tissue_map])
            for name in signals
            if name == "tumor" or not options.vlm  # a vision-language model chooses for itself
        }
        chooser = observer_of(sampled)
        planned_anchors = sample(sampled, chooser, signals, options.max_anchors, fields, anywhere=bool(options.vlm))
        plan = Plan(anchors=planned_anchors, unparsed_replies=chooser.unparsed_replies)
        store.put({"plan": plan})

    anchors = {anchor.id: anchor for anchor in store.anchors()}
    if plan.anchors and not options.vlm:  # all at once, so that every core has work
        close = [box for planned in plan.anchors for box, power in planned.views if power == 20]
        Runner(analyzers(settings.stain)["cells"], tables, slide).cover(close, monitor)
    left = {name: one for one in plan.anchors if (name := one.anchor_id("build")) not in anchors}.values()
    examine = partial(ground, slide, tissue_map, observer, origin="build")
    with closing((examine(one) for one in left) if options.vlm else in_parallel(examine, left)) as examined:
        for done, planned in enumerate(plan.anchors):
            monitor.step("Examining patches", done, len(plan.anchors))
            if (name := planned.anchor_id("build")) not in anchors:
                anchors[name], images = next(examined)
                store.add_anchors([(anchors[name], images)])
            monitor.emit(AnchorFound(anchors[name]))

    monitor.step("Saving the bank")
    qualities = [patch.quality for anchor in anchors.values() for patch in anchor.patches]
    if "unreadable" in qualities or (built.state == State.UNREADABLE).any():
        warnings.append(UNREAD)
        monitor.emit(Notice(UNREAD))
    provenance = Provenance(
        version=version("napari-slidebank"),
        encoder=Path(encoder.name).name if encoder else head.card.encoder,
        feature_space=feature_space(encoder, grid) if encoder else head.card.feature_space,
        device=mapper.device,
        seconds=round(time.perf_counter() - started, 1),
        warnings=tuple(warnings),
        caveats=dict(observer.caveats) | ({} if options.vlm else head.card.caveats),
        patterns=tuple(head.card.patterns),
        unparsed_replies=plan.unparsed_replies + qualities.count("unparsed"),
    )
    record = measure_map(tissue_map, ontology)
    store.put({"global": record, "ontology": ontology, "card": grid.card, "provenance": provenance})


def _check_slide(slide: Slide, grid: Grid, thumbnail: Pixels, options: BuildOptions, head: Head) -> list[str]:
    """Refuse what cannot be examined, and return warnings about the rest."""
    name, warnings = slide.path.name, [slide.about_scenes] if slide.about_scenes else []
    if min(grid.width * grid.mpp[0], grid.height * grid.mpp[1]) < PATCH_UM[20]:
        raise SlideBankError(f"{name} is smaller than one patch of {PATCH_UM[20]:.0f} µm, too little to examine.")
    if options.stain and not options.stain.is_he:
        may_be_red = not options.stain.is_nuclear
        if reason := why_not_immunostain(thumbnail, may_be_red=may_be_red):
            chromogen = "a brown or red chromogen" if may_be_red else "brown DAB"
            raise SlideBankError(f"{name} is no immunostain with {chromogen}, since {reason}; check the stain given.")
        if (usual := stains_of(options.marker or "")) and all(one.is_nuclear == may_be_red for one in usual):
            built = options.stain.compartment
            warnings.append(f"{options.marker} is usually read in the {usual[0].compartment}, not in the {built}.")
        if eosin_in(thumbnail) > SOME_EOSIN and not (may_be_red and shows_red_chromogen(thumbnail)):
            warnings.append("Built on the user's word that it is an immunostain, although it is as pink as some H&E.")
    elif reason := why_not_he(thumbnail):
        if not options.assume_he:
            override = "give its stain (--stain), or say that it is H&E all the same (--assume-he)"
            raise SlideBankError(f"{name} is not H&E, since {reason}; {override}.")
        warnings.append(f"Built on the user's word that it is H&E, although {reason}.")
    if slide.icc_requested and not slide.icc_applied:
        warnings.append("The slide holds no ICC profile to apply, so its colors were used as they are.")
    if options.organ and not any(tested in options.organ.lower() for tested in head.card.tested_organs):
        warnings.append(f"The tissue model was never tested on {options.organ}; check every finding on the slide.")
    return warnings


def _squares_inside(grid: Grid, region: shapely.Geometry | None) -> Mask:
    if region is None:
        return grid.on_slide()
    on_slide = region.intersection(shapely.box(*grid.bounds.edges))
    if on_slide.is_empty or not (inside := grid.covered_by(on_slide)).any():
        raise SlideBankError("The region covers no part of this slide; was it drawn on another?")
    return inside
