import re

import pytest

from napari_slidebank import SlideBankError, build_bank
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.vlm.chat import LanguageModel
from napari_slidebank.report import Checklist, fill_field, latest_report, write_report

AUDIT, PROSE = "You are auditing", "Write the microscopic description"


def words(text):
    return set(re.findall(r"[a-z]+", text))


def with_model(bank, checklist, server, **options):
    return write_report(bank, checklist, Monitor(), clusters=0, llm="writer", llm_url=server.url, **options)


def test_only_sentences_that_keep_to_their_fields_stay(reported, model_server):
    bank, first = reported
    size = first.field("tumor_size").value
    kept = {
        "Tumor is present [tumor].": "Tumor is present.",
        f"The tumor measures {size}. [tumor_size]": f"The tumor measures {size}.",
        "There is tumor and fat [tumor, Fat].": "There is tumor and fat.",
        "The specimen is a left hemicolectomy [specimen].": "The specimen is a left hemicolectomy.",
    }
    dropped = {
        "Fat is present.": "cites no field",
        "Tumor is seen [tumor][figure 2].": "not a field",
        "The margins are clear [margin_status].": "still open",
        "The tumor measures 35 mm [tumor_size].": "a number",
        "There is lymphovascular invasion [tumor].": "do not show",
        "Poorly differentiated tumor is present [tumor].": "do not show",
        "Tumor is present, as shown by perineural invasion [tumor].": "do not show",
        "There is amyloid [tumor].": "do not show",
        "There is no fat [fat].": "do not show",
        "There is extensive fat [fat].": "do not show",
        "Lymphocytes are present [fat].": "do not show",
        "The specimen is a right hemicolectomy [specimen].": "do not show",
    }
    model_server.replies[PROSE] = "<think>Hm [tumor].</think>" + " ".join(kept) + "\n- " + "\n- ".join(dropped)
    report = with_model(bank, "colorectal", model_server, rounds=0, context="Specimen: left hemicolectomy")
    assert [sentence.text for sentence in report.prose] == list(kept.values())
    assert all(reason in one.reason for one, reason in zip(report.dropped, dropped.values(), strict=True))
    assert report.checklist.constraints[0] in model_server.prompts[-1]

    fill_field(bank, "tumor_size", "12 mm")
    assert len(latest_report(bank).prose) == len(kept) - 1


def test_prose_in_another_language_is_checked_in_translation(sample_bank, model_server):
    sample_bank.review("tumor", "present")
    checklist = Checklist(language="Chinese", fields={"tumor": {"label": "肿瘤", "wording": "可见"}})
    model_server.replies = {
        PROSE: "切片中可见肿瘤[tumor]。切缘阴性。[tumor]",
        "肿瘤: 可见": "Tumor: seen",
        "切片中可见肿瘤": "Tumor is seen in the section.",
        "切缘阴性": "The margins are negative.",
    }
    report = with_model(sample_bank, checklist, model_server, rounds=0)
    assert "in Chinese" in model_server.prompts[0]
    assert [one.text for one in report.prose] == ["切片中可见肿瘤。"]
    assert [one.text for one in report.dropped] == ["切缘阴性。"]


def test_the_audit_words_queries_and_classes_only_what_the_checklist_does_not(sample_bank, model_server):
    fields = {"site": {"kind": "admin_required"}, "courier": None, "elastosis": None, "calcification": None}
    model_server.replies[AUDIT] = (
        "1. site | image_related | skin\n| **courier** | admin_required |\n"
        "Elastosis | Image-related | collagen\ncalcification | image_related | purple grit\nother | image_related | x"
    )
    report = with_model(sample_bank, Checklist(fields=fields), model_server, top_k=1)
    assert [field.kind for field in report.fields] == ["admin_required"] * 2 + ["image_related"] * 2
    queries = {found.field: found.query for found in report.trail[0].retrievals}
    assert queries == {"elastosis": "collagen", "calcification": "purple grit"}
    assert not any(field.supported for field in report.fields)
    assert report.field("elastosis").places
    assert "the checklist stands" in report.trail[0].notes[0]


def test_a_model_that_says_nothing_of_use_is_reported(sample_bank, model_server):
    report = with_model(sample_bank, Checklist(fields={"tissue_area": None, "tumor_stage": None}), model_server)
    assert "no readable audit of 1 of 1" in report.trail[0].notes[0]
    assert "no sentence" in report.notices[-1]
    assert report.field("tissue_area").supported


@pytest.mark.slow
def test_a_vision_language_examiner_fills_a_field_without_seeing_the_query(sample, model_server, tmp_path):
    model_server.replies = {"Yes or No": "Yes", "Which square": "F", "describe its morphology": "Fibrous stroma."}
    built = build_bank(sample, tmp_path / "read.slidebank", max_anchors=1, vlm="reader", vlm_url=model_server.url)
    model_server.replies["describe its morphology"] = "Stroma with calcification."
    model_server.prompts.clear()
    checklist = Checklist(fields={"calcification": None, "hemorrhage": None})
    report = write_report(Bank(built.path), checklist, Monitor(), clusters=0, top_k=1)
    assert report.trail[0].filled == ("calcification",)
    assert "calcification" in report.field("calcification").evidence[0].description
    assert (report.rounds, report.field("hemorrhage").supported, report.language_model) == (3, False, "reader")
    describing = [prompt for prompt in model_server.prompts if "describe its morphology" in prompt]
    assert len(describing) >= 2  # for each field; later rounds depend on the tissue that is left
    assert not any("blood" in prompt or "calcif" in prompt for prompt in describing)


@pytest.mark.slow
def test_a_real_small_model_changes_no_field(sample_bank, monkeypatch):
    checklist = Checklist(fields={"tissue_area": None, "tumor_stage": None})
    plain = write_report(sample_bank, checklist, Monitor(), clusters=0)
    replies, write = {}, LanguageModel.write

    def recorded(model, text, *arguments, **options):
        return replies.setdefault(PROSE in text, write(model, text, *arguments, **options))

    monkeypatch.setattr(LanguageModel, "write", recorded)
    report = write_report(sample_bank, checklist, Monitor(), clusters=0, llm="smolvlm-256m")
    assert report.fields == plain.fields
    # This model cites no field, so all that it writes must be set aside, and the report must say so.
    assert words(replies[True]) == words(" ".join(one.text for one in report.dropped)) != set()
    assert report.prose == ()
    assert "no sentence" in report.notices[-1]


def test_a_server_needs_a_models_name(sample_bank, model_server):
    with pytest.raises(SlideBankError, match="--llm"):
        write_report(sample_bank, "generic", Monitor(), llm_url=model_server.url)
