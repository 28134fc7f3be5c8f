"""What the user draws wins at once and everywhere, is marked as theirs, and can be taken back."""

import shutil

import pytest
import shapely
from mosaics import Truth, dice
from shapes import exported, middle_of, mm2, signal, write_shapes

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.bank.arrays import unpack_image
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.edit.editing import piece_at
from napari_slidebank.report import Checklist, write_report

EVERYTHING = shapely.box(-10, -10, 1e5, 1e5)


def test_missed_tumor_is_added_and_nothing_else(sample_bank, editing, tmp_path):
    bank, square = open_bank(sample_bank.path), middle_of(sample_bank, "stroma", 320)
    summary = editing(sample_bank, TUMOUR=[square])
    assert summary["composition"]["tumor"] * summary["tissue_mm2"] == pytest.approx(mm2(sample_bank, square), rel=0.2)
    assert summary["tumor_diameter_mm"] == pytest.approx(0.32 * 2**0.5, rel=0.1)
    tumor = signal(bank, "tumor")
    assert (tumor["status"], tumor["by_user"], tumor["calibrated"]) == ("present", True, False)
    assert tumor["model_status"] != "present"
    x, y, width, height = tumor["evidence"][0]["box"]
    assert square.intersects(shapely.box(x, y, x + width, y + height))
    assert bank.ask("Is there tumor?", ["yes", "no"])["option"] == "yes"
    for question in ("Is there tumor?", "How large is the tumor?", "How much tumor is there?"):
        assert "The user drew" in bank.ask(question)["details"]
    assert dice(exported(bank, tmp_path, "Tumor", "user"), square) > 0.85
    assert exported(bank, tmp_path, "Tumor", "model").is_empty
    report = write_report(sample_bank, Checklist(fields={"tumor": None}), Monitor(), rounds=0, clusters=0)
    assert (report.field("tumor").value, report.field("tumor").by_user) == ("Present", True)


def test_the_smallest_mark_counts_and_keeps_its_picture(sample, editing, tmp_path):
    built = build_bank(slide := shutil.copy(sample, tmp_path), shutil.copy(sample.with_suffix(".slidebank"), tmp_path))
    editing(bank := Bank(built.path), Necrosis=[middle_of(bank, "stroma").centroid.buffer(3)])
    (tmp_path / slide).unlink()
    found = Bank(built.path).view.findings["necrosis"]
    assert (found.status, found.by_user) == ("present", True)
    assert unpack_image(bank.store.image(found.evidence[0].id)).std() > 10


def test_relabelling_all_tumor_makes_it_absent_by_the_user(mosaic_bank, editing):
    bank = open_bank(mosaic_bank.path)
    bank.review("adipose", "present")
    summary = editing(mosaic_bank, Not_tumor=[EVERYTHING])
    assert (summary["composition"]["tumor"], summary["tumor_diameter_mm"]) == (0, None)
    assert (signal(bank, "tumor")["status"], signal(bank, "tumor")["by_user"]) == ("absent", True)
    assert "took away" in bank.ask("Is there tumor?")["details"]
    assert signal(bank, "adipose")["evidence"] and summary["composition"]["adipose"] > 0.1


def test_a_click_takes_one_connected_piece(mosaic, mosaic_bank):
    inside = middle_of(mosaic_bank, "tumor").centroid
    piece = piece_at(mosaic_bank.view, (inside.x, inside.y))
    truth = next(part for part in shapely.get_parts(Truth.of(mosaic).shape("tumor")) if part.contains(inside))
    assert dice(piece, truth) > 0.8
    with pytest.raises(SlideBankError, match="no tissue there"):
        piece_at(mosaic_bank.view, (5, 5))


def test_the_later_word_wins(sample_bank, editing):
    bank, square = open_bank(sample_bank.path), middle_of(sample_bank, "stroma")
    bank.set_has_tumor(False)
    drawn = editing(sample_bank, Tumor=[square])["composition"]["tumor"]
    assert (signal(bank, "tumor")["status"], sample_bank.view.tumor_word) == ("present", None)
    assert bank.set_has_tumor(False)["status"] == "absent"
    assert bank.summary()["composition"]["tumor"] == 0
    bank.undo()
    assert bank.summary()["composition"]["tumor"] == drawn > 0
    editing(sample_bank, Erase=[EVERYTHING])
    assert signal(bank, "tumor")["status"] == "absent"


def test_an_excluded_area_is_no_tissue(sample_bank, editing, tmp_path):
    before, square = open_bank(sample_bank.path).summary(), middle_of(sample_bank, "stroma", 320)
    after = editing(sample_bank, **{"Ignore*": [square]})
    assert before["tissue_mm2"] - after["tissue_mm2"] == pytest.approx(after["excluded_mm2"]["by_user"], abs=1e-3)
    assert dice(exported(open_bank(sample_bank.path), tmp_path, "Excluded"), square) > 0.85
    assert exported(open_bank(sample_bank.path), tmp_path, "Stroma").intersection(square.buffer(-32)).is_empty


@pytest.mark.slow
def test_classes_of_the_users_own(mosaic_bank, editing, tmp_path):
    bank, outer = open_bank(mosaic_bank.path), middle_of(mosaic_bank, "tumor", 400)
    inner, elsewhere = outer.centroid.buffer(150), middle_of(mosaic_bank, "stroma")
    summary = editing(mosaic_bank, In_situ=[inner], Adenocarcinoma=[outer], Nerve_sheath=[elsewhere])
    assert summary["warnings"] == ["Added the class Nerve sheath."]
    tumor = exported(bank, tmp_path, "Tumor")
    assert tumor.contains(outer.buffer(-40).difference(inner.buffer(40))) and not tumor.intersects(inner.buffer(-40))
    assert dice(exported(bank, tmp_path, mosaic_bank.view.label("in_situ_carcinoma")), inner) > 0.85
    for name in ("adenocarcinoma", "carcinoma in situ", "nerve sheath"):
        assert bank.ask(f"Is there {name}?", ["yes", "no"])["option"] == "yes"
    bank.region("rest", write_shapes(tmp_path / "rest.geojson", any=[EVERYTHING.difference(elsewhere.buffer(99))]))
    assert signal(bank.within("rest"), "nerve_sheath")["status"] == "unknown"  # nothing has looked for it there


@pytest.mark.slow
def test_every_kind_of_step_is_undone_and_redone_after_a_rebuild(sample, sample_bank, editing, tmp_path):
    bank, square = open_bank(sample_bank.path), middle_of(sample_bank, "stroma")
    marks = write_shapes(
        tmp_path / "marks.geojson", positive=[square], negative=[middle_of(sample_bank, "normal_epithelium")]
    )
    editing(sample_bank, learn=True, Necrosis=[square])
    bank.review("necrosis", "absent", anchor=sample_bank.view.findings["necrosis"].anchors[0].id, note="Seen")
    bank.teach("collagen", marks)
    bank.region("part", marks)
    bank.undo()
    build_bank(sample, bank.path, max_anchors=2)
    assert bank.redo() == {"redone": True, "step": "the change to part"}
    states = []
    for _ in range(4):
        states.append((bank.signals(), bank.regions()))
        assert open_bank(bank.path).undo()["undone"]
    assert (bank.undo(), signal(bank, "necrosis")["by_user"]) == ({"undone": False}, False)
    for state in reversed(states):
        assert (bank.signals(), bank.regions()) != state
        open_bank(bank.path).redo()
        assert (bank.signals(), bank.regions()) == state
    bank.undo()
    bank.review("fat", note="A new step")
    assert bank.redo() == {"redone": False}


def test_bad_shapes_change_nothing(sample_bank, editing):
    for classes, cause in [
        ({"Tumr": [EVERYTHING]}, "“Tumr” looks like a slip for Tumor"),
        ({"Stroam": [EVERYTHING]}, "slip for Stroma"),
        ({"Positive": [EVERYTHING]}, "for teaching"),
        ({"": [EVERYTHING]}, "needs the name of a class"),
        ({"Annotation_3": [EVERYTHING]}, "needs the name of a class"),
        ({"Tumor": [EVERYTHING, shapely.box(9000, 0, 9100, 100)]}, "1 of 2 shapes lies off the slide"),
        ({"Tumor": [shapely.box(2100, 20, 2200, 120)]}, "covers no examined tissue"),
        ({}, "holds no shape"),
    ]:
        with pytest.raises(SlideBankError, match=cause):
            editing(sample_bank, **classes)
    assert not sample_bank.view.work.steps


def test_asap_outlines_with_a_hole_and_without_a_class(sample_bank, tmp_path):
    def outline(group, shape):
        points = "".join(f'<Coordinate Order="{n}" X="{x}" Y="{y}"/>' for n, (x, y) in enumerate(shape.exterior.coords))
        opening = f'<Annotation Name="Annotation 0" Type="Polygon" PartOfGroup="{group}">'
        return f"{opening}<Coordinates>{points}</Coordinates></Annotation>"

    bank, outer, file = open_bank(sample_bank.path), middle_of(sample_bank, "stroma", 320), tmp_path / "asap.xml"
    hole = outer.buffer(-200)
    for group, options in (("_0", {}), ("None", {"class_name": "tumor"})):
        outlines = outline(group, outer) + outline("_2", hole)
        file.write_text(f"<ASAP_Annotations><Annotations>{outlines}</Annotations></ASAP_Annotations>")
        bank.edit(file, **options)
        tumor = exported(bank, tmp_path, "Tumor")
        assert dice(tumor, outer.difference(hole)) > 0.85 and not tumor.contains(hole.centroid)
        bank.undo()
