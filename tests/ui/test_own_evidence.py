"""Reviews, teaching, drawing, search, checks and reports, through the dock."""

from functools import partial

import numpy as np
import pytest
import shapely
from pypdf import PdfReader
from qtpy.QtWidgets import QInputDialog, QMenu, QMessageBox
from statuses import with_points

from napari_slidebank.bank.work import Region
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.report import Checklist, write_report
from napari_slidebank.ui.panels.review import FindingDialog


def choose(panel, text):
    next(action for action in panel.findChild(QMenu).actions() if action.text().startswith(text)).trigger()


def test_a_rejection_wins_and_can_be_undone(at_bank):
    review = at_bank.dock.evidence.review
    at_bank.click_signal("Stroma")
    at_bank.click(review.reject_button)
    assert at_bank.rows()["Stroma"] == "absent (yours)"
    assert "the model said present" in at_bank.dock.evidence.title.text()
    assert at_bank.ask("Is there stroma?").answer.startswith("No")
    at_bank.click(at_bank.dock.undo.undo_button)
    assert at_bank.rows()["Stroma"] == "present"


def test_an_impression_is_settled_with_one_click(user, sample_bank):
    user.open(with_points(sample_bank).path)
    review = user.dock.evidence.review
    assert (user.rows()["Stroma"], user.rows()["Adipose tissue"]) == ("Suspected", "None seen")
    answer = user.ask("Is there stroma?")
    assert answer.declined and user.middle == pytest.approx(answer.evidence[0].box.center)
    assert review.target.currentText() == "Slide: stroma suspected"
    user.click(review.accept_button)
    user.click_signal("Adipose tissue")
    assert not review.reject_button.isEnabled()
    user.click(review.accept_button)
    assert (user.rows()["Stroma"], user.rows()["Adipose tissue"]) == ("present (yours)", "absent (yours)")


def test_one_anchor_is_accepted(at_bank, sample_bank):
    review = at_bank.dock.evidence.review
    at_bank.click_signal("Stroma")
    review.target.setCurrentText("Here: stroma present")
    anchor = at_bank.workspace.place.anchor
    at_bank.click(review.accept_button)
    assert [(one.anchor, one.status) for one in Bank(sample_bank.path).view.reviews] == [(anchor, "present")]


def test_a_refusal_takes_the_users_own_finding(at_bank):
    assert at_bank.ask("Is there perineural invasion?").declined
    at_bank.follow(at_bank.dock.ask, "enter your own finding")
    dialog = at_bank.dock.findChild(FindingDialog)
    dialog.status.setCurrentText("Present")
    dialog.note.setText("by the deep margin")
    dialog.accept()
    at_bank.wait()
    assert at_bank.ask("Is there perineural invasion?").answer.startswith("Yes")
    assert at_bank.workspace.view.findings["perineural_invasion"].note == "by the deep margin"


def test_a_drawn_anchor_is_examined(at_bank):
    at_bank.click(at_bank.dock.teach.anchor_button)
    at_bank.drag_slide((900, 1000), (1100, 1200), (1400, 1500))
    at_bank.qtbot.waitUntil(lambda: "New anchor" not in at_bank.viewer.layers)
    at_bank.wait()
    (drawn,) = [anchor for anchor in at_bank.workspace.view.anchors.values() if anchor.origin == "user"]
    assert drawn.box.edges == pytest.approx((900, 1000, 1400, 1500), abs=20)
    assert drawn.findings


def test_a_signal_is_taught_by_clicking_and_saved(at_bank, tmp_path):
    panel, view = at_bank.dock.teach, at_bank.workspace.view
    stroma = view.tissue_map.probability("stroma")
    ranked = np.argwhere(view.tissue_map.teachable)[np.argsort(stroma[view.tissue_map.teachable])]
    for button, cells in ((panel.positive_button, ranked[-200::25]), (panel.negative_button, ranked[:200:25])):
        at_bank.click(button)
        for cell in cells:
            at_bank.click_slide((cell[::-1] + 0.5) * view.grid.square_px)
    panel.name.setCurrentText("Dense collagen")
    at_bank.click(panel.teach_button)
    assert at_bank.rows()["Dense collagen *"] == "present (yours)"
    assert at_bank.ask("Is there dense collagen?").answer.startswith("Yes")
    at_bank.will_choose(tmp_path / "collagen.json")
    choose(panel, "Save")
    at_bank.wait()
    assert "dense_collagen" in (tmp_path / "collagen.json").read_text()


def test_only_a_drawn_region_is_examined(user, unbuilt):
    user.open(unbuilt)
    choose(user.dock.build, "Draw a Region")
    user.viewer.layers["Region to examine"].add_ellipses([[(1200, 800), (1200, 1600), (2400, 1600), (2400, 800)]])
    user.click(user.dock.build.build_button)
    view = user.workspace.view
    xs, ys = (np.argwhere(view.tissue_map.tissue)[:, ::-1] + 0.5).T * np.array(view.grid.square_px)[:, None]
    assert 0.8 < np.hypot((xs - 1200) / 400, (ys - 1800) / 600).max() <= 1


def test_nothing_goes_to_another_computer_unasked(user, unbuilt, monkeypatch):
    asked, started = [], []
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    monkeypatch.setattr(user.workspace.jobs, "run", lambda *arguments, **more: started.append(arguments))
    user.open(unbuilt)
    user.dock.vlm.model.setCurrentText("medgemma-4b")
    user.dock.vlm.server.setText("https://models.invalid/v1")
    user.dock.vlm.in_builds.setChecked(True)
    user.dock.vlm.accept()
    user.click(user.dock.build.build_button)
    assert "models.invalid" in asked[0]
    assert not started


def test_search_shows_a_heat_map_and_more_like_a_hit(at_bank):
    at_bank.ask("find stroma")
    assert at_bank.viewer.layers["Heat map"].data[..., 3].any()
    at_bank.dock.ask.lines[0].children[0].pictures[1].action()
    second = at_bank.workspace.place.box
    assert at_bank.middle == pytest.approx(second.center)
    at_bank.click(at_bank.dock.evidence.like_button)
    assert at_bank.workspace.place.box != second


def test_a_search_downloads_no_model_unasked(at_bank, monkeypatch):
    asked = []
    monkeypatch.setattr("napari_slidebank.ui.panels.ask.cached_folder", lambda _: None)
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    at_bank.ask("find a zebra")
    assert "downloaded" in asked[0] and at_bank.dock.ask.box.text.text() == "find a zebra"


def test_a_statement_is_checked_and_kept_among_the_answers(at_bank, sample_bank):
    panel = at_bank.dock.ask
    at_bank.ask("There is no stroma. The margins are clear.")
    assert [line.heading for line in panel.lines[0].children[:2]] == ["Contradicted", "Unverifiable"]
    assert at_bank.workspace.place.item in at_bank.workspace.view.patches
    at_bank.ask("Is there stroma?")
    at_bank.workspace.close()
    at_bank.open(sample_bank.path)
    assert "The margins are clear" in panel.toPlainText() and "Yes" in panel.toPlainText()
    assert all(entry.children[0].pictures[0].read().std() > 5 for entry in panel.lines)


def test_the_panel_unfolds_its_log_and_shows_its_map(at_bank):
    panel = at_bank.dock.ask
    panel.box.panel.setChecked(True)
    panel.box.pasted.setPlainText("There is no stroma.")
    assert len(at_bank.ask("Is there stroma?").candidates) == 2
    for link in ("Details", "How the panel decided"):
        at_bank.follow(panel, link)
    assert "Task agent" in panel.toPlainText()
    at_bank.follow(panel, "interpretation map")
    assert at_bank.viewer.layers["Heat map"].data[..., 3].any()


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
    next(line for top in panel.fields.lines for line in top.walk() if line.heading == "Site:").links["fill in"]()
    dialog = panel.findChild(QInputDialog)
    dialog.setTextValue("left forearm")
    dialog.accept()
    at_bank.wait()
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
