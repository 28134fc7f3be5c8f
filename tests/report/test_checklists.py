from pathlib import Path

import pytest

from napari_slidebank import SlideBankError
from napari_slidebank.report import Checklist, checklist_names, load_checklist
from napari_slidebank.report.vocabulary import in_terms_of
from napari_slidebank.vocabulary import load_ontology

EXAMPLE = Path(__file__).parents[2] / "sample_data" / "checklist.yaml"
CLEAN = """title: Rectum
fields:
  tumor_type:
    signals: [adenocarcinoma, lymphoma]
    required: no
  site:
    kind: admin_required
template: |
  {tumor_type} in
  {site}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return in_terms_of(load_checklist(tmp_path / "mine.yaml"), load_ontology(None))

    return load


def test_the_shipped_checklists():
    assert checklist_names() == ["generic", "breast", "colorectal", "gastric", "lung", "molecular"]


@pytest.mark.parametrize("name", [*checklist_names(), " Breast", EXAMPLE])
def test_each_checklist_names_real_signals_and_survives_the_bank(name):
    checklist = load_checklist(name)
    assert in_terms_of(checklist, load_ontology(None)) == checklist
    assert Checklist.model_validate_json(checklist.model_dump_json()) == checklist


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("title", "\N{BYTE ORDER MARK}Title"),
        ("[adenocarcinoma, lymphoma]", "Adenocarcinoma, lymphomas"),
        ("[adenocarcinoma, lymphoma]", "\n      - adenocarcinoma\n      - lymphoma"),
        ("tumor_type:", "Tumour type :"),
        ("admin_required", "Admin required"),
        ("required: no", "Required: False\n    needs:"),
    ],
)
def test_as_people_type_it(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("signals", "signls", "line 4: unknown key 'signls'; use 'signals'"),
        ("lymphoma", "lymfoma", "field 'tumor_type' names 'lymfoma'.*use 'lymphoma'"),
        ("    required", "\trequired", "line 5: .*tab"),
        ("required: no", "required: maybe", "line 5: 'required' should be yes or no"),
        ("required: no", "wording: {value}", "line 5: 'wording' should be text"),
        ("required: no", "wording: It is {valeu}", "line 5: .*use 'value'"),
        ("required: no", "min_patches: 0", "line 5: 'min_patches' is not valid"),
        ("required: no", "measure: share", "line 3: .*exactly one signal"),
        ("admin_required", "clerical", "line 7: 'kind' is not valid"),
        ("admin_required", "admin_required\n    query: gland", "line 6: an admin_required field cannot"),
        ("  site:", "  tumor_type:", "line 6: .*appears twice"),
        ("  site:", "  Tumor type:", "'Tumor type' needs a name of its own"),
        ("{site}", "{sit}", "line 8: {sit} is not a slot here; use 'site'"),
        ("{site}", "{site.__class__}", "line 8: .*not a slot"),
        ("{site}", "{{ site }}", "line 8: a curly bracket"),
        (CLEAN, "title: Rectum", "'fields' is missing"),
        (CLEAN, "", "empty"),
        (CLEAN, "fields: " + "[" * 21 + "]" * 21, "deeper than the limit of 20"),
        (CLEAN, "fields:\n" + "".join(f"  f{index}:\n" for index in range(201)), "at most 200"),
        (CLEAN, "#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_reported_with_its_place(load, old, new, message):
    with pytest.raises(SlideBankError, match=message):
        load(CLEAN.replace(old, new))


def test_another_encoding_is_named(load):
    with pytest.raises(SlideBankError, match="not UTF-8"):
        load(CLEAN, "utf-16")


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(SlideBankError, match="generic, breast"):
        load_checklist("colon")


def test_a_bare_field_is_looked_up_by_its_exact_name(load):
    fields = load("fields:\n  Fat:\n  Tumour size:\n  Grade:\n  Stage:\n  Tumor site:\n  Length:\n").fields
    assert fields["fat"].signals == ("adipose",)
    assert fields["tumor_size"].measure == "tumor_diameter"
    assert (fields["grade"].signals, fields["grade"].look_in) == ((), ("tumor",))
    assert fields["stage"].kind == "admin_required"
    assert not fields["tumor_site"].on_slide
    assert not fields["length"].on_slide
