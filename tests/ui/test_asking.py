"""Questions, statements, searches and reviews, in the real window."""

import threading
from contextlib import contextmanager

import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMessageBox
from statuses import with_points
from vlm.scripted import serving

from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.vlm.setup import VlmSetup
from napari_slidebank.ui.panels.findings import FindingDialog
from napari_slidebank.ui.selection import Place

QUESTION, LINK = "Is there perineural invasion?", "ask a vision-language model"


@pytest.mark.slow
def test_thumbnails_are_read_off_the_windows_thread_and_text_stays_text(at_bank, monkeypatch):
    threads, read, strip = set(), Place.thumbnail, at_bank.dock.evidence.strip
    monkeypatch.setattr(Place, "thumbnail", lambda *given: threads.add(threading.get_ident()) or read(*given))
    monkeypatch.setattr("napari_slidebank.ui.panels.evidence.READ_AT_ONCE", 1)
    at_bank.click_signal("Stroma")
    at_bank.settle()
    assert strip.count() > 1 and not any(strip.item(index).icon().isNull() for index in range(strip.count()))
    assert threads and threading.get_ident() not in threads

    at_bank.ask("Is there <b>stroma</b> <img src='x'>?")
    assert "<b>stroma</b> <img src='x'>?" in at_bank.dock.ask.toPlainText()


@pytest.mark.slow
def test_a_clause_leads_to_its_patch_and_the_view_is_described(at_bank):
    user = at_bank
    answer = user.ask("Describe this slide")
    assert answer.region is None
    clause = next(one for one in answer.clauses if one.signal == "squamous_epithelium")
    user.follow(user.dock.ask, clause.text)
    assert user.middle == pytest.approx(clause.box.center)
    assert "Looks like" in user.dock.evidence.description.text()
    assert "squamous epithelium" in user.dock.evidence.review.target.currentText()
    assert user.ask("Describe this").region == "the view"
    assert user.ask("Why?").region == "the view"

    drawn = len(user.workspace.view.anchors_shown())
    user.dock.view.boxes.setChecked(True)
    user.click_signal("Squamous epithelium")
    assert len(user.viewer.layers["Anchors"].data) > drawn
    assert "squamous epithelium" in user.legend
    user.click(user.dock.evidence.review.accept_button)
    assert user.rows()["Squamous epithelium"] == "present (yours)"


def test_a_rejection_wins_and_is_undone_and_one_anchor_is_accepted(at_bank, sample_bank):
    review = at_bank.dock.evidence.review
    at_bank.click_signal("Stroma")
    at_bank.click(review.reject_button)
    assert at_bank.rows()["Stroma"] == "absent (yours)"
    assert "the model said present" in at_bank.dock.evidence.title.text()
    assert at_bank.ask("Is there stroma?").answer.startswith("No")
    at_bank.click(at_bank.dock.undo.undo_button)
    assert at_bank.rows()["Stroma"] == "present"

    at_bank.click_signal("Stroma")
    review.target.setCurrentText("Here: stroma present")
    anchor = at_bank.workspace.place.anchor
    at_bank.click(review.accept_button)
    assert [(one.anchor, one.status) for one in Bank(sample_bank.path).view.reviews] == [(anchor, "present")]


@pytest.mark.slow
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


@pytest.mark.slow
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


def test_search_shows_a_heat_map_and_more_like_a_hit_and_downloads_no_model_unasked(at_bank, monkeypatch):
    at_bank.ask("find stroma")
    assert at_bank.viewer.layers["Heat map"].data[..., 3].any()
    at_bank.dock.ask.lines[0].children[0].pictures[1].action()
    second = at_bank.workspace.place.box
    assert at_bank.middle == pytest.approx(second.center)
    at_bank.click(at_bank.dock.evidence.like_button)
    assert at_bank.workspace.place.box != second

    asked = []
    monkeypatch.setattr("napari_slidebank.ui.panels.ask.cached_folder", lambda _: None)
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    at_bank.ask("find a zebra")
    assert "downloaded" in asked[0] and at_bank.dock.ask.box.text.text() == "find a zebra"


@pytest.mark.slow
def test_a_statement_is_checked_and_kept_and_the_panel_unfolds_its_log(at_bank, sample_bank):
    panel = at_bank.dock.ask
    at_bank.ask("There is no stroma. The margins are clear.")
    assert [line.heading for line in panel.lines[0].children[:2]] == ["Contradicted", "Unverifiable"]
    assert at_bank.workspace.place.item in at_bank.workspace.view.patches
    at_bank.ask("Is there stroma?")
    at_bank.workspace.close()
    at_bank.open(sample_bank.path)
    assert "The margins are clear" in panel.toPlainText() and "Yes" in panel.toPlainText()
    assert all(entry.children[0].pictures[0].read().std() > 5 for entry in panel.lines)

    panel.box.panel.setChecked(True)
    panel.box.pasted.setPlainText("There is no stroma.")
    assert len(at_bank.ask("Is there stroma?").candidates) == 2
    for link in ("Details", "How the panel decided"):
        at_bank.follow(panel, link)
    assert "Task agent" in panel.toPlainText()
    at_bank.follow(panel, "interpretation map")
    assert at_bank.viewer.layers["Heat map"].data[..., 3].any()


@pytest.mark.slow
def test_an_unknown_answer_is_settled_with_one_click(user, sample_bank):
    user.open(sample_bank.path)
    assert "suspected tumor" in user.legend
    assert user.ask("Is there tumor?").declined
    user.follow(user.dock.ask, "no tumor")
    assert user.dock.ask.answers[-1].answer.startswith("No.")
    assert user.dock.build.about.has_tumor is False
    assert "suspected tumor" not in user.legend


def press(user, *keys):
    for key in keys:
        user.qtbot.keyClick(user.dock.look.gallery.pictures, key)


def start_deciding(user, bank):
    user.open(bank.path)
    assert user.rows()["Tumor"] == "Suspected"
    user.activate()
    user.click(user.dock.build.about.decide_button)
    return user.dock.look


@pytest.mark.slow
def test_a_key_for_each_field_and_enter_rule_tumor_out(user, undecided_bank):
    panel = start_deciding(user, undecided_bank)
    assert len(panel.fields) > 1 and panel.fields[0].box.contains(*user.middle)
    press(user, Qt.Key.Key_X, Qt.Key.Key_Return)
    assert panel.isVisible() and panel.fields[1].box.contains(*user.middle)
    assert panel.gallery.pictures.item(0).text() == "✘ Field 1"  # before it is saved
    press(user, *[Qt.Key.Key_X] * (len(panel.fields) - 1))
    user.wait()
    assert undecided_bank.view.findings["tumor"].status == "unknown"
    press(user, Qt.Key.Key_Return)
    user.wait()
    assert user.table.isVisible() and user.rows()["Tumor"] == "absent (yours)"


def test_one_field_of_tumor_settles_the_slide(user, undecided_bank):
    panel = start_deciding(user, undecided_bank)
    press(user, Qt.Key.Key_Y, Qt.Key.Key_Return)
    user.wait()
    assert user.rows()["Tumor"] == "present (yours)" and user.dock.build.about.has_tumor is True
    assert undecided_bank.view.findings["tumor"].anchors[0].id == panel.fields[0].anchor


@pytest.mark.slow
def test_a_provisional_size_is_settled_with_one_click(user, undecided_bank):
    user.open(undecided_bank.path)
    assert user.ask("How large is the tumor?").provisional
    assert "Provisional" in user.dock.ask.toPlainText()
    user.follow(user.dock.ask, "it has tumor")
    assert user.dock.ask.answers[-1].answer.startswith("The largest tumor focus")


@pytest.mark.slow
def test_a_guided_look_takes_the_same_keys_and_answers_the_question(user, sample_bank):
    user.open(sample_bank.path)
    user.activate()
    offered = user.ask("Is there dysplasia?").evidence
    user.follow(user.dock.ask, "go through the fields")
    panel = user.dock.look
    assert [field.box for field in panel.fields] == [item.box for item in offered]
    assert offered[0].box.contains(*user.middle) and not panel.gallery.pictures.item(0).icon().isNull()
    press(user, Qt.Key.Key_N, Qt.Key.Key_Y, Qt.Key.Key_Return)
    user.wait()
    answer = user.dock.ask.answers[-1]
    assert user.dock.ask.isVisible() and answer.answer.startswith("Yes")
    assert {item.box for item in answer.evidence if item.level == "patch"} == {offered[1].box}


@contextmanager
def slow_work(user):
    free = threading.Event()

    def work(monitor):
        while not free.wait(0.02):
            monitor.step("Waiting")

    user.workspace.jobs.run("Waiting", work, lambda _: None)
    try:
        yield
    finally:
        free.set()
    user.wait()


@pytest.mark.slow
def test_what_is_typed_clicked_and_drawn_during_slow_work_outlives_cancel(at_bank):
    user, dock = at_bank, at_bank.dock
    with slow_work(user):
        for question in ("Is there fat?", "Is there blood?"):
            user.qtbot.keyClicks(dock.ask.box.text, question)
            user.qtbot.keyClick(dock.ask.box.text, Qt.Key.Key_Return)
        user.say_tumor(False)
        user.click(dock.teach.anchor_button, wait=False)
        user.drag_slide((900, 1000), (1100, 1200), (1400, 1500))
        user.click(dock.footer.cancel_button)
    assert [answer.question for answer in dock.ask.answers] == ["Is there fat?", "Is there blood?"]
    assert user.rows()["Tumor"] == "absent (yours)"
    assert any(anchor.origin == "user" for anchor in user.workspace.view.anchors.values())


@pytest.fixture
def dialog(monkeypatch, tmp_path, request):
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))
    return request.getfixturevalue("at_bank").dock.vlm


@pytest.mark.slow
def test_a_declined_answer_leads_to_the_set_up_and_then_takes_one_click(dialog, at_bank):
    panel = at_bank.dock.ask
    assert at_bank.ask(QUESTION).declined
    at_bank.follow(panel, LINK)
    assert dialog.isVisible()
    with serving() as server:
        dialog.model.setCurrentText("m")
        dialog.server.setText("no address")
        at_bank.click(dialog.test_button)
        assert "must look like" in dialog.outcome.text()
        dialog.server.setText(server.url)
        at_bank.click(dialog.test_button)
        at_bank.until(lambda: not dialog.jobs.busy)
        assert "did not tell red from blue" in dialog.outcome.text()
        dialog.accept()
        at_bank.wait()
        assert (panel.answers[-1].question, panel.answers[-1].examiner) == (QUESTION, "m")
        assert "Invasive carcinoma" in at_bank.dock.evidence.description.text()
        at_bank.ask("Is there dysplasia?")
        at_bank.follow(panel, LINK)
        assert panel.answers[-1].examiner == "m" and not dialog.isVisible()
    assert VlmSetup.read() == VlmSetup(name="m", url=server.url) and not dialog.for_builds.name
    at_bank.ask("What is the HER2 status?")
    assert LINK not in panel.lines[0].children[0].links


def test_nothing_is_sent_without_consent(dialog, at_bank, monkeypatch):
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *arguments: asked.append(arguments[2]))
    monkeypatch.setattr("napari_slidebank.ui.workspace.leaves_this_computer", lambda url: True)
    with serving() as server:
        dialog.model.setCurrentText("m")
        dialog.server.setText(server.url)
        at_bank.click(dialog.test_button)
        dialog.accept()
        at_bank.ask(QUESTION)
        at_bank.follow(at_bank.dock.ask, LINK)
    assert len(asked) == 2 and "Images of tissue" in asked[1] and not server.calls and not dialog.jobs.busy
