"""Reports, figures, exports and studies, in the real window."""

import json
import shutil
from functools import partial

import openpyxl
import pytest
import shapely
from docks import LEFT
from pypdf import PdfReader
from qtpy.QtCore import QPoint, Qt
from qtpy.QtWidgets import QDialog, QFileDialog, QLabel
from slides import tissue, write_svs

from napari_slidebank import open_bank
from napari_slidebank.bank.work import Region
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.report import Checklist, write_report


@pytest.mark.slow
def test_a_reopened_report_brings_its_checklist_and_context(at_bank):
    panel, write = at_bank.dock.report, partial(write_report, monitor=Monitor(), rounds=0, clusters=0)
    write(at_bank.workspace.bank, "molecular")
    at_bank.dock.show_page(panel)
    at_bank.wait()
    assert panel.checklist.currentText() == "Molecular"
    panel.checklist.setCurrentText("Lung")
    at_bank.workspace.evidence_changed.emit()
    at_bank.wait()
    assert panel.checklist.currentText() == "Lung"

    own = write(at_bank.workspace.bank, Checklist(title="Ours", fields={"site": None}), context="Site: lip")
    at_bank.workspace.evidence_changed.emit()
    at_bank.wait()
    at_bank.click(panel.write_button)
    assert panel.report.rounds and (panel.report.checklist, panel.report.context) == (own.checklist, "Site: lip")


def test_a_report_is_written_filled_in_and_saved(at_bank, tmp_path):
    panel = at_bank.dock.report
    at_bank.dock.show_page(panel)
    at_bank.click(panel.write_button)
    at_bank.follow(panel.fields, "Tissue area")
    assert at_bank.workspace.place
    next(line for top in panel.fields.lines for line in top.children if line.heading == "Site:").links["fill in"]()
    at_bank.reply("left forearm")
    assert "left forearm (yours)" in panel.fields.toPlainText()
    at_bank.will_choose(tmp_path / "report.html")
    at_bank.click(panel.save_button)
    assert "left forearm" in (tmp_path / "report.html").read_text()

    at_bank.workspace.bank.store.add_step(Region(name="Top", geometry=shapely.box(0, 0, 2000, 1400).wkt))
    at_bank.workspace.limit_to("Top")
    at_bank.wait()
    assert panel.report is None
    at_bank.click(panel.write_button)
    at_bank.will_choose(tmp_path / "report.pdf")
    at_bank.click(panel.save_button)
    assert "Only the region “Top”" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()


@pytest.mark.slow
def test_fields_are_starred_captioned_and_saved_in_a_figure_and_an_export(user, sample_bank, tmp_path):
    user.open(sample_bank.path)
    dock, page, bank = user.dock, user.dock.figure, open_bank(sample_bank.path)
    user.click_signal("Stroma")
    user.click(dock.view.star)
    assert [tuple(one["box"]) for one in bank.stars()] == [user.workspace.place.box] and dock.view.star.text() == "★"
    user.workspace.layers.center_on((1200, 1000))
    user.workspace.layers.zoom_to(40)
    assert dock.view.star.text() == "☆"
    for count in (2, 1, 2):
        user.qtbot.keyClick(user.canvas, Qt.Key.Key_S)
        user.wait()
        assert len(bank.stars()) == count
    assert tuple(bank.stars()[1]["box"]) == user.workspace.layers.on_screen()

    dock.show_page(page)
    user.click(page.caption_button)
    user.reply("<b>Epidermis")
    assert [page.fields.item(row).text() for row in range(2)] == ["No caption", "<b>Epidermis"]
    page.fields.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.will_choose(tmp_path / "figure.pdf")
    user.click(page.save_button)
    (written,) = PdfReader(tmp_path / "figure.pdf").pages
    assert "<b>Epidermis" in written.extract_text() and len(written.images) == 2 and "Wrote" in user.message
    page.frame.setCurrentText("This view")
    user.click(page.preview_button)
    (preview,) = (one for one in page.findChildren(QDialog) if one.windowTitle() == "Figure")
    assert preview.findChild(QLabel).pixmap().width() > 300
    preview.close()
    user.click(page.remove_button)
    assert len(bank.stars()) == page.fields.count() == 1

    dock.export.choices.tick(["stars"])
    user.will_choose(tmp_path / "stars.geojson")
    user.click(dock.build.export_button)
    assert [one["properties"]["name"] for one in json.loads((tmp_path / "stars.geojson").read_text())["features"]] == [
        "A"
    ]


@pytest.mark.slow
def test_the_outline_to_dissect_is_there_on_reopening_and_follows_an_edit(user, sample_bank):
    def in_legend():
        return [name for name in user.legend if "macrodissect" in name]

    def expected():
        return f"{open_bank(sample_bank.path).macrodissect(2)['value']:.2f} mm²"

    edit(sample_bank, [Annotation(shapely.box(0, 700, 2220, 2400), "Tumor")])
    before = expected()
    user.open(sample_bank.path)
    assert before in in_legend()[0]
    user.workspace.save(lambda bank: edit(bank, [Annotation(shapely.box(0, 700, 2220, 1700), "Excluded")]))
    user.wait()
    after = in_legend()[0]
    assert before not in after and expected() in after
    user.choose(user.dock.measure, "Remove the Area")
    assert not in_legend()
    assert user.ask("Where should I macrodissect for 2% tumor cells?").least_share and in_legend()


@pytest.mark.slow
def test_a_list_is_built_reviewed_asked_and_tabulated(user, sample, tmp_path, monkeypatch):
    shutil.copy(sample, tmp_path / "skin.svs")
    write_svs(tmp_path / "drawn.svs", tissue(900, 700, 1, grain=6), 0.5)
    (tmp_path / "list.csv").write_text("slide,case,arm\nskin.svs,007,a\ndrawn.svs,8,b\ngone.svs,9,b\n")
    panel = user.dock.show_study()

    def settle():
        jobs = panel.long_jobs, panel.jobs, user.workspace.jobs
        user.until(lambda: not any(one.busy for one in jobs))
        return {entry.slide.stem: entry.state for entry in panel.shown()}

    user.will_choose(tmp_path / "list.csv")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "banks"))
    user.choose(panel, "Add a Slide List")
    assert set(settle().values()) == {"waiting"}
    user.click(panel.build_button)
    assert settle() == {"skin": "built", "drawn": "built", "gone": "failed"}
    headings = [" ".join(one.split()) for one in panel.model.headings]
    assert headings[:5] == ["Slide", "case", "arm", "State", "Tumor"] and "Tissue area (mm²)" in headings
    assert {panel.sorted.index(row, 4).data() for row in (0, 1)} <= {"suspected", "none seen"}

    user.click(panel.next_button)
    first = user.workspace.bank.path.stem
    user.click(panel.sign_button)
    assert settle()[first] == "signed off"
    user.click(panel.next_button)
    assert {first, user.workspace.bank.path.stem} == {"skin", "drawn"}
    panel.filter.setText("007")
    assert list(settle()) == ["skin"]
    panel.filter.clear()

    panel.tabs.setCurrentIndex(2)
    user.enter(panel.questions.question, "Is the tissue area larger in arm a than in b?")
    settle()
    assert "too few cases" in panel.questions.results.toPlainText()
    user.follow(panel.questions.results, "Show the plot")
    settle()
    compare, plot = panel.compare, panel.compare.plot
    assert compare.isVisible() and compare.result.currentText() == "Tissue area (mm²)"
    assert "Without a value, and left out (1): 9 in b." in compare.text.toPlainText()
    plot.draw()
    place = compare.dots.get_offsets()[[one.slides[0].name for one in compare.points].index(f"{first}.svs")]
    x, y = plot.axes.transData.transform(place) / plot.device_pixel_ratio
    user.qtbot.mouseClick(plot, LEFT, pos=QPoint(round(x), round(plot.height() - y)))
    settle()
    assert user.workspace.bank.path.stem == first and "Measurement" in user.viewer.layers
    user.will_choose(tmp_path / "plot.pdf")
    user.click(compare.save_button)
    settle()
    assert "too few cases" in PdfReader(tmp_path / "plot.pdf").pages[0].extract_text()

    user.enter(panel.questions.question, "Which slides have more than 0.5 mm2 of tissue?")
    settle()
    assert "Yes: 1 of 3 (skin.svs). Unknown: 1 of 3" in panel.questions.results.toPlainText()
    user.follow(panel.questions.results, "open")
    assert user.workspace.bank.path.stem == "skin"

    panel.rows.setCurrentText("By case")
    user.will_choose(tmp_path / "table.xlsx")
    user.click(panel.export_button)
    settle()
    assert next(openpyxl.load_workbook(tmp_path / "table.xlsx").active.iter_cols(values_only=True)) == (
        "case",
        "007",
        "8",
        "9",
    )
