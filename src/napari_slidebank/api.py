"""The public Python API. It returns the same plain values that the commands print with --json.

What only some calls need is imported in them, so that a build or a question starts quickly.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .analyzers import calls
from .analyzers.candidates import call_candidates
from .analyzers.mitoses import figures
from .analyzers.running import analyze
from .bank.records import Point, Status
from .bank.work import Review, describe
from .core.boxes import Box
from .core.errors import SlideBankError
from .core.progress import Monitor, Notice
from .evidence import looks
from .evidence.bank import Bank
from .evidence.consultations import model_findings
from .evidence.edit import editing, regions, remarks, teaching
from .evidence.findings import NOT_ASSESSED, SlideFinding, in_reading_order
from .measure import all_findings, finding_of, keep_dissection, measure_all, worksheet
from .measure.by_region import region_table
from .measure.dissection import remove_dissection
from .measure.worksheet import Scores
from .slide import open_slide

Json = dict[str, Any]
Names = str | Iterable[str]


class SlideBank:
    """An open bank. Get one from `build_bank` or `open_bank`."""

    def __init__(self, bank: Bank, monitor: Monitor | None = None, resumed: bool = False) -> None:
        self._bank, self._monitor, self._resumed = bank, monitor or Monitor(), resumed

    @property
    def path(self) -> Path:
        return self._bank.path

    def within(self, region: str | tuple[int, int, int, int] | None) -> "SlideBank":
        """The same bank, limited to a named region or to a box (x, y, width, height in level-0 pixels)."""
        place = region if region is None or isinstance(region, str) else Box(*region)
        return SlideBank(self._bank.within(place), self._monitor)

    def summary(self) -> Json:
        """The global record: tissue area, composition, tumor diameter and so on."""
        view = self._bank.view
        extra = {"resumed": self._resumed, "warnings": list(view.warnings), "anchors": len(view.anchors)}
        extra |= {"unparsed_replies": view.provenance.unparsed_replies, "region": self._bank.region}
        extra |= {"learning": view.work.learnt_until >= 0, "lesson_distance": view.learning.lesson_distance}
        extra |= {"stain": view.settings.stain.name, "marker": view.settings.marker}
        return {"bank": str(self.path), **view.record.model_dump(mode="json", exclude={"extents"}), **extra}

    def signals(self) -> list[Json]:
        """Every signal with its status, confidence and patches: tumor, then present, absent and unknown."""
        view = self._bank.view
        by_models = model_findings(view)
        unlisted = [SlideFinding(name, "unknown", 0, NOT_ASSESSED) for name in by_models if name not in view.findings]
        return [
            found.to_json() | {"by_models": [one.model_dump(mode="json") for one in by_models.get(found.signal, ())]}
            for found in in_reading_order([*all_findings(view), *unlisted])
        ]

    def ask(self, question: str, options: Sequence[str] = (), *, force: bool = False, **model: Any) -> Json:
        """With `vlm`, that model answers. `like` is a box, and `look_for` a phrase, by which to choose its fields."""
        from .answer.asking import ask

        if model:
            from .answer.consulting import Consultant, consult

            model["like"] = _box(model.get("like"))
            if (consultant := Consultant(**model)).vlm:
                answer = consult(self._bank, question, options, self._monitor, consultant=consultant, force=force)
                return answer.model_dump(mode="json")
        return ask(self._bank, question, options, self._monitor, force=force).model_dump(mode="json")

    def export(
        self,
        path: str | Path,
        *,
        answer: Json | None = None,
        only: Names | None = None,
        without: Names = (),
        detailed: bool = False,
        from_bounds: bool = False,
    ) -> int:
        """Write the bank, or the evidence of an answer from `ask`, as GeoJSON. Returns the number of features."""
        from .answer.export import answer_features
        from .answer.records import Answer
        from .exchange.geojson import bank_features, write_geojson

        view = self._bank.view
        if answer is None:
            features = bank_features(view, only, without, detailed=detailed, from_bounds=from_bounds)
        elif only is not None or without or detailed:
            raise SlideBankError("An answer's export holds its own evidence; give no choices with it.")
        else:
            features = answer_features(view, Answer.model_validate(answer), from_bounds=from_bounds)
        write_geojson(features, Path(path))
        return len(features)

    def figure(
        self,
        path: str | Path,
        *,
        box: Sequence[int] | None = None,
        only: Names | None = None,
        without: Names = (),
        stars: Sequence[int] | None = None,
        width: int | None = None,
    ) -> Json:
        """Draw the overview, or the view in `box`, with its overlays, insets and legend, as PNG or PDF."""
        from .exchange.figure import write_figure

        return write_figure(self._bank, Path(path), _box(box), only, without, stars, width)

    def review(self, signal: str, status: Status | None = None, *, anchor: str | None = None, note: str = "") -> Json:
        """Enter your own finding or note, for the slide or one anchor. Returns the signal."""
        self._bank.review(signal, status, anchor=anchor, note=note)
        return finding_of(self._bank.view, self._bank.signal_name(signal)).to_json()

    def look(
        self,
        signal: str,
        *,
        yes: Sequence[int] = (),
        no: Sequence[int] = (),
        count: int = looks.DOZEN,
        sheet: str | Path | None = None,
    ) -> Json:
        """The best fields in which to judge a signal, after taking your calls on those with these numbers."""
        name = self._bank.signal_name(signal)
        fields = looks.guided_look(self._bank.view, name, count)
        called = looks.numbered_calls(fields, yes, no)
        if sheet:
            from .exchange.figure import write_sheet

            write_sheet(self._bank, [one.box for one in fields], Path(sheet))
        if called:
            looks.call_fields(self._bank, name, called)
        view = self._bank.view
        calls, found = looks.calls_on(view, name), finding_of(view, name) if name in view.findings else None
        listed = [
            {"number": number, **one.model_dump(mode="json"), "call": calls.get(one.anchor)}
            for number, one in enumerate(fields, 1)
        ]
        return (found or SlideFinding(name, "unknown", 0, NOT_ASSESSED)).to_json() | {"fields": listed}

    def set_has_tumor(self, has_tumor: bool | None) -> Json:
        """Say that the slide has tumor, that it has none, or with None that you do not know. Returns the signal."""
        self._bank.set_has_tumor(has_tumor)
        return self._bank.view.findings["tumor"].to_json()

    def undo_review(self) -> bool:
        """Remove the latest review for good, whatever came after it."""
        reviews = [step for step in self._bank.view.work.steps if isinstance(step, Review)]
        if reviews:
            self._bank.store.remove_step(reviews[-1])
        return bool(reviews)

    def teach(self, signal: str, examples: str | Path, *, from_bounds: bool = False) -> Json:
        """Teach a signal from a file of `positive` and `negative` annotations. Returns the signal."""
        from .exchange.edits import read_marks

        return teaching.teach(self._bank, signal, read_marks(Path(examples), self._origin(from_bounds))).to_json()

    def edit(
        self,
        shapes: str | Path | None = None,
        *,
        learn: bool | None = None,
        class_name: str | None = None,
        wand: Sequence[Point] = (),
        from_bounds: bool = False,
    ) -> Json:
        """Give each shape's tissue the class that it is named for. Returns the summary.

        The nest or gland at each point of `wand` gets `class_name`, which needs the slide.
        """
        from .exchange.edits import gather_shapes

        if shapes is None and learn is None and not len(wand):
            raise SlideBankError("Give shapes (--shapes) or points (--wand), or say whether to learn (--learn).")
        gathered = gather_shapes(self._bank, _path(shapes), wand, self._origin(from_bounds), class_name)
        warnings = editing.edit(self._bank, gathered, learn)
        return (summary := self.summary()) | {"warnings": warnings + summary["warnings"]}

    def carry(self, source: "SlideBank | str | Path", *, points: Sequence[tuple[Point, Point]] = ()) -> Json:
        """Align another section of the block with this one, and bring its tumor, exclusions and regions here."""
        from .evidence.serial.carrying import carry

        return carry(source._bank if isinstance(source, SlideBank) else Bank(source), self._bank, self._monitor, points)

    def undo(self) -> Json:
        """Take back the latest edit, review, teaching, score, region or ruler."""
        step = editing.undo(self._bank.within(None))
        return {"undone": step is not None} | ({"step": describe(step)} if step else {})

    def redo(self) -> Json:
        step = editing.redo(self._bank.within(None))
        return {"redone": step is not None} | ({"step": describe(step)} if step else {})

    def region(self, name: str, shapes: str | Path, *, from_bounds: bool = False) -> Json:
        """Name the area that a file outlines, in place of any region of that name."""
        from .exchange.annotations import read_region

        view = regions.name_region(self._bank, name, read_region(Path(shapes), self._origin(from_bounds))).view
        assert view.region
        return regions.describe_region(view, view.region)

    def margins(self, width_um: float) -> list[Json]:
        """Add `tumor center`, `inner margin` and `outer margin`, which follow later edits. Returns all regions."""
        regions.add_margins(self._bank, width_um)
        return self.regions()

    def cores(self, case_map: str | Path | None = None, **mending: Any) -> list[Json]:
        """Add a region for each core of a tissue microarray, as `region --cores` does. Returns all regions."""
        from .evidence.edit import microarray
        from .exchange.case_maps import read_case_map

        found = read_case_map(Path(case_map)) if case_map else None
        for note in microarray.set_cores(self._bank, microarray.Mending(**mending), found):
            self._monitor.emit(Notice(note))
        return self.regions()

    def remove_cores(self) -> None:
        from .evidence.edit import microarray

        microarray.remove_cores(self._bank)

    def regions(self) -> list[Json]:
        view = self._bank.whole_view
        return [regions.describe_region(view, region) for region in view.regions.values()]

    def remove_region(self, name: str) -> None:
        regions.remove_region(self._bank, name)

    def rulers(self) -> list[Json]:
        view = self._bank.view
        return [
            {
                "name": one.name,
                "length_mm": round(view.grid.length_mm(one.points), 3),
                "points": list(map(list, one.points)),
            }
            for one in view.work.rulers.values()
        ]

    def note(
        self, text: str | None = None, *, at: Point | None = None, tail: Point | None = None, number: int | None = None
    ) -> Json:
        """Add a note whose arrow points `at` a place or, with its number, change what you give of one."""
        return remarks.write_note(self._bank, text, at, tail, number).model_dump(mode="json", exclude={"removed"})

    def notes(self) -> list[Json]:
        return [one.model_dump(mode="json", exclude={"removed"}) for one in remarks.notes_in(self._bank.view)]

    def remove_note(self, number: int) -> None:
        remarks.remove_note(self._bank, number)

    def star(self, box: Sequence[int] | None = None, caption: str | None = None, *, number: int | None = None) -> Json:
        """Star a field for figures and reports or, with its number, change what you give of one."""
        return remarks.star_field(self._bank, _box(box), caption, number).model_dump(mode="json", exclude={"removed"})

    def stars(self) -> list[Json]:
        return [one.model_dump(mode="json", exclude={"removed"}) for one in remarks.stars_in(self._bank.view)]

    def remove_star(self, number: int) -> None:
        remarks.remove_star(self._bank, number)

    def measure(self) -> list[Json]:
        """Every measurement. One that cannot be had has the value None, and a reason."""
        return [found.model_dump(mode="json") for found in measure_all(self._bank.view)]

    def measure_regions(self, out: str | Path | None = None) -> list[Json]:
        """A row of counts, densities and shares for each region. `out` is a .csv or an .xlsx file."""
        from .exchange import region_tables

        rows = region_table(self._bank.view, self._monitor)
        if out:
            region_tables.write_region_table(rows, Path(out))
        return region_tables.flat_rows(rows)

    def cells(
        self, out: str | Path | None = None, *, plot: str | Path | None = None, from_bounds: bool = False
    ) -> Json:
        """Count the cells not counted yet. Write them as .csv or .geojson, and `plot` them by distance to the tumor."""
        from .exchange.cells import count_cells

        return count_cells(self._bank, _path(out), _path(plot), self._monitor, from_bounds=from_bounds)

    def retype(self, cells: Sequence[tuple[Point, str]], *, teach: bool = True) -> None:
        """Call the counted nucleus at each point `tumor`, `lymphocyte`, `other` or `none`. Those like it follow."""
        calls.retype_cells(self._bank, cells, teach=teach)

    def set_counting(self, *, threshold: float | None = None, least_area_um2: float | None = None) -> None:
        """On an immunostain: the density from which a cell is positive, and the least size of its nucleus."""
        calls.set_counting(self._bank, threshold, least_area_um2)

    def mitoses(self, *, confirm: Sequence[Point] = (), reject: Sequence[Point] = ()) -> list[Json]:
        """Scan what is not scanned yet, take your calls at these points, and list the figures, best first."""
        analyze(self._bank, "mitoses", self._monitor)
        call_candidates(self._bank, "mitoses", confirm, reject)
        return [
            {
                "x": one.point[0],
                "y": one.point[1],
                "score": one.score,
                "status": one.status,
                "in_hot_spot": one.in_hot_spot,
            }
            for one in figures(self._bank.view)
        ]

    def grade(self, scheme: str, *, confirm: Scores = ()) -> Json:
        """The worksheet of `nottingham` or `colorectal`, with your scores by part. None takes a score back."""
        return worksheet.grade(self._bank, scheme, confirm, self._monitor).model_dump(mode="json")

    def macrodissect(self, least_share: float, out: str | Path | None = None, *, from_bounds: bool = False) -> Json:
        """The largest area with this percentage of tumor cells throughout. The bank keeps it, as does `out`."""
        from .exchange.geojson import measurement_features, write_geojson

        found = keep_dissection(self._bank, least_share)
        if out and found.evidence:
            write_geojson(measurement_features(self._bank.view, [found], from_bounds=from_bounds), Path(out))
        return found.model_dump(mode="json")

    def remove_dissection(self) -> Json:
        return {"removed": remove_dissection(self._bank)}

    def report(self, checklist: str | Path = "generic", out: str | Path | None = None, **options: Any) -> Json:
        """Write a report, and save it as .pdf, .html, .md or .json. The options are those of `slidebank report`."""
        from .report.request import make_report

        return make_report(self._bank, checklist, out, self._monitor, **options).model_dump(mode="json")

    def sign_off(self, by: str | None = None, *, withdraw: bool = False) -> Json:
        """Say that you have checked this slide. That lapses when its evidence changes."""
        from .studies.digest import sign_off

        sign_off(self._bank, by, withdraw=withdraw)
        return {"signed_off": not withdraw}

    def _origin(self, from_bounds: bool) -> tuple[int, int]:
        return self._bank.view.slide.offset if from_bounds else (0, 0)


def _path(typed: str | Path | None) -> Path | None:
    return Path(typed) if typed else None


def _box(numbers: Sequence[int] | None) -> Box | None:
    return None if numbers is None else Box.parse(" ".join(map(str, numbers)))


def save_lesson(banks: Sequence[str | Path], out: str | Path) -> Json:
    """Write what the edits of some banks teach, for `build_bank(start_from=...)`."""
    from .evidence.edit import lessons

    lesson = lessons.gather_lesson([Bank(path) for path in banks])
    note = lessons.save_lesson(lesson, Path(out))
    classes = sorted({example.signal for example in lesson.examples})
    counts = {"slides": len(lesson.slides), "examples": len(lesson.examples), "pictures": len(lesson.pictures)}
    return {"file": str(out), **counts, "classes": classes, "note": note}


def study(folder: str | Path, out: str | Path | None = None, *, by: str = "slide", ask: str | None = None) -> Any:
    """A row for each slide, region or case of the folder that a batch wrote. `out` is a .csv or an .xlsx file.

    With `ask`, the answer to that question. `out` is then a .png, .pdf or .svg file for a comparison's plot.
    """
    from .studies.asking import ask_study
    from .studies.listing import list_study
    from .studies.saving import write_plot, write_study
    from .studies.table import study_rows

    entries = list_study(Path(folder), Monitor())
    if ask is None:
        return write_study(entries, by, Path(out)) if out else study_rows(entries, by).rows
    answer = ask_study(entries, ask, Monitor())
    if out:
        write_plot(entries, answer.comparison, Path(out))
    return answer.model_dump(mode="json")


def open_bank(path: str | Path) -> SlideBank:
    return SlideBank(Bank(path))


def try_vlm(model: str, url: str | None = None, *, trust_remote_code: bool = False) -> Json:
    """Whether a vision-language model can be reached and sees images. It is shown no tissue."""
    from .models.vlm.trial import try_model

    return try_model(model, url, Monitor(), trust_remote_code=trust_remote_code)


def slide_info(slide: str | Path, *, scene: int | None = None) -> Json:
    """A slide's size, its scenes, and its microns per pixel, which is None where unknown or implausible."""
    with open_slide(slide, scene=scene) as opened:
        return {
            "width": opened.width,
            "height": opened.height,
            "levels": len(opened.levels),
            "level_sizes": [[level.width, level.height] for level in opened.levels],
            "mpp": round(sum(opened.mpp) / 2, 6) if opened.mpp else None,
            "mpp_xy": list(opened.mpp) if opened.mpp else None,
            "offset": list(opened.offset),
            "scenes": [
                {"scene": number, "name": one.name, "width": one.size[0], "height": one.size[1]}
                for number, one in enumerate(opened.scenes, 1)
            ],
        }


def build_bank(
    slide: str | Path, bank: str | Path | None = None, *, _monitor: Monitor | None = None, **options: Any
) -> SlideBank:
    """Build a slide's bank, or resume or reuse it. The options are those of `slidebank build`."""
    from .builder.request import build_file
    from .studies.kept import keep_digest

    built, resumed = build_file(Path(slide), _path(bank), _monitor or Monitor(), **options)
    if not resumed:
        keep_digest(built)
    return SlideBank(built, resumed=resumed)
