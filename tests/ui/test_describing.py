"""Descriptions and patterns, in the real window."""

import pytest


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
