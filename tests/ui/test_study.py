"""The Study panel, in a real window and on real workers."""

import shutil

import openpyxl
from docks import LEFT
from pypdf import PdfReader
from qtpy.QtCore import QPoint
from qtpy.QtWidgets import QFileDialog, QMenu
from slides import tissue, write_svs


def test_a_list_is_built_reviewed_asked_and_tabulated(user, sample, tmp_path, monkeypatch):
    shutil.copy(sample, tmp_path / "skin.svs")
    write_svs(tmp_path / "drawn.svs", tissue(900, 700, 1, grain=6), 0.5)
    (tmp_path / "list.csv").write_text("slide,case,arm\nskin.svs,007,a\ndrawn.svs,8,b\ngone.svs,9,b\n")
    panel = user.dock.show_study()

    def settle():
        jobs = panel.long_jobs, panel.jobs, user.workspace.jobs
        user.qtbot.waitUntil(lambda: not any(one.busy for one in jobs), timeout=600_000)
        return {entry.slide.stem: entry.state for entry in panel.shown()}

    user.will_choose(tmp_path / "list.csv")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "banks"))
    next(one for one in panel.findChild(QMenu).actions() if "Slide List" in one.text()).trigger()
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
    place = plot.dots.get_offsets()[[one.slides[0].name for one in plot.points].index(f"{first}.svs")]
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
