"""The user outranks the slide, the slide the case context, and that the draft."""

import pytest

from napari_slidebank.core.progress import Monitor
from napari_slidebank.report import fill_field, latest_report, refresh_report, write_report


def given(reported, **texts):
    bank, report = reported
    return refresh_report(bank.view, report.model_copy(update=texts))


def sides(report):
    return {(one.fields[0], one.kept_source, one.overruled_source) for one in report.conflicts}


def test_a_false_draft_is_overruled(reported):
    draft = "There is no tumor. Fat is present. The margins are clear. Lymphovascular invasion is present."
    report = write_report(reported[0], "colorectal", Monitor(), draft=draft)
    assert report.field("tumor").value == "Present"
    assert sides(report) == {("tumor", "user", "draft")}
    assert [one.verdict for one in report.statements] == ["contradicted", "supported", "unverifiable", "unverifiable"]
    assert not report.field("margin_status").supported
    assert not report.field("lymphovascular_invasion").supported


@pytest.mark.slow
def test_a_draft_cannot_add_tumor_to_a_benign_slide(benign_bank):
    report = write_report(benign_bank, "colorectal", Monitor(), clusters=0, draft="Adenocarcinoma.\nSpecimen: colon")
    assert report.field("tumor").value == "Not identified"
    assert not report.field("tumor_type").supported
    assert not report.field("specimen").supported
    assert [(one.overruled, one.kept_source) for one in report.conflicts] == [("Adenocarcinoma", "user")]


@pytest.mark.slow
def test_suspected_tumor_fills_no_field_and_overrules_no_draft(undecided_bank):
    report = write_report(undecided_bank, "colorectal", Monitor(), clusters=0, rounds=0, draft="There is no tumor.")
    assert not report.field("tumor").supported
    assert not report.field("tumor_size").supported
    assert "is suspected" in report.field("tumor").reason
    assert ([one.verdict for one in report.statements], report.conflicts) == (["unverifiable"], ())


def test_context_fills_open_fields_as_the_users_and_outranks_the_draft(reported):
    context, draft = (
        "- specimen: Left colon\r\nMargins: clear",
        "Specimen: Right colon\nTumor reaches the inked margin.",
    )
    report = given(reported, context=context, draft=draft)
    for name, value in {"specimen": "Left colon", "margin_status": "clear"}.items():
        field = report.field(name)
        assert (field.value, field.source, field.by_user, field.evidence) == (value, "context", True, ())
    assert sides(report) == {("specimen", "context", "draft"), ("margin_status", "context", "draft")}


def test_the_slide_outranks_context_even_where_it_is_not_understood(reported):
    report = given(reported, context="Tumour size: 35 mm\nFat: siehe Vorbefund\nTumor: yes")
    assert [report.field(name).source for name in ("tumor_size", "fat", "tumor")] == ["slide", "slide", "user"]
    assert sides(report) == {("tumor_size", "slide", "context"), ("fat", "slide", "context")}


def test_history_and_prose_in_the_context_are_not_findings(reported):
    report = given(reported, context="Clinical history: no tumor in 2019\nThe biopsy had lymphovascular invasion.")
    assert not report.conflicts
    assert not report.field("lymphovascular_invasion").supported


def test_an_entry_wins_is_kept_and_can_be_cleared(reported):
    bank, written = reported
    assert latest_report(bank) == written
    fill_field(bank, "margin_status", "Clear by 5 mm")
    fill_field(bank, "tumor_size", "12 mm")
    fill_field(bank, "fat", "yes")
    report = latest_report(bank)
    margin = report.field("margin_status")
    assert (margin.value, margin.source, margin.evidence) == ("Clear by 5 mm", "user", ())
    assert "Clear by 5 mm" in report.summary
    assert report.field("tumor_size").caliper is None
    assert sides(report) == {("tumor_size", "user", "slide")}
    for name in ("margin_status", "tumor_size", "fat"):
        fill_field(bank, name, " ")
    assert latest_report(bank) == written


@pytest.mark.slow
def test_reviews_reach_the_last_report(reported):
    bank, written = reported
    place = written.field("lymphovascular_invasion").places[0]
    bank.review("lymphovascular_invasion", "present", anchor=place.anchor)
    field = latest_report(bank).field("lymphovascular_invasion")
    assert (field.value, field.by_user, field.evidence[0].id) == ("Present", True, place.id)

    bank.store.undo()
    bank.review("tumor", "absent")
    report = latest_report(bank)
    assert (report.field("tumor").value, report.field("tumor").source) == ("Not identified", "user")
    assert not report.field("tumor_size").supported
    assert "tumor" not in report.field("tissue_composition").value


@pytest.mark.slow
def test_findings_that_exclude_each_other_leave_the_field_open(reported):
    bank, _ = reported
    bank.review("low_grade", "present")
    assert latest_report(bank).field("tumor_grade").value == "Low grade"
    bank.review("high_grade", "present")
    assert "disagrees" in latest_report(bank).field("tumor_grade").reason
