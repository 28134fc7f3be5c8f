"""Setting up a vision-language model, and asking it from a declined answer."""

import pytest
from qtpy.QtWidgets import QMessageBox
from vlm.scripted import serving

from napari_slidebank.models.vlm.setup import VlmSetup

QUESTION, LINK = "Is there perineural invasion?", "ask a vision-language model"


@pytest.fixture
def dialog(monkeypatch, tmp_path, request):
    monkeypatch.setenv("SLIDEBANK_HOME", str(tmp_path / "home"))
    return request.getfixturevalue("at_bank").dock.vlm


def test_a_declined_answer_leads_to_the_set_up_and_then_takes_one_click(dialog, at_bank, qtbot):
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
        qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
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
