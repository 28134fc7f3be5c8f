"""Descriptions, the tumor's patterns, and "Why?"."""

import json

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, scatter, with_cells, with_patterns
from mosaics import Truth
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.answer.asking import ask
from napari_slidebank.bank.work import Region
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.language.forms import topic_of

TISSUE, TUMOR, MUCOSA = (
    shapely.box(320, 320, 3840, 2240),
    shapely.box(640, 640, 2240, 1920),
    shapely.box(3008, 320, 3840, 2240),
)
WHERE = {
    "solid_sheets": TUMOR,
    "squamous_epithelium": shapely.box(640, 640, 1280, 1920),
    "desmoplasia": TUMOR.buffer(200).difference(TUMOR),
    "glands": MUCOSA,
    "granuloma": shapely.box(2560, 640, 2688, 768),  # too little to name
}


@pytest.fixture
def bank(tmp_path):
    bank = drawn_bank(
        tmp_path / "a.slidebank", (4096, 2560), "unknown", stroma=TISSUE, tumor=TUMOR, normal_epithelium=MUCOSA
    )
    return with_cells(with_patterns(bank, **WHERE), scatter(TUMOR, 500, "epithelial", np.random.default_rng(0)))


def named(answer):
    assert all(one["text"] in answer["answer"] for one in answer["clauses"])
    assert {one["patch"] for one in answer["clauses"]} <= {one["id"] for one in answer["evidence"]}
    return {one["signal"]: one for one in answer["clauses"]}


def test_each_clause_leads_to_a_patch_that_shows_it(bank, tmp_path):
    public = open_bank(bank.path)
    answer = public.ask("Describe the morphology")
    clauses = named(answer)
    assert answer["answer"].startswith("The suspected tumor, 30% of the tissue, looks like solid sheets")
    assert "granuloma" not in clauses and answer["settled_by_tumor_word"]
    for name in WHERE.keys() - {"granuloma"}:
        assert WHERE[name].intersects(shapely.box(*Box(*clauses[name]["box"]).edges).centroid.buffer(32))
    assert public.export(tmp_path / "cited.geojson", answer=answer) == len(answer["evidence"])
    public.review("squamous_epithelium", "absent")
    public.review("perineural_invasion", "present")
    corrected = public.ask("What do you see?")
    assert "squamous" not in corrected["answer"] and "you have found perineural invasion" in corrected["answer"]


def test_a_box_a_region_or_the_screen_is_described_alone(bank):
    here, box = Region(name="the view", geometry=MUCOSA.wkt), (3008, 320, 832, 1920)
    answers = [
        ask(bank, text, (), Monitor(), here=here).model_dump(mode="json")
        for text in ("Describe this", "Describe this field.")
    ]
    answers.append(open_bank(bank.path).within(box).ask("Describe this"))
    printed = CliRunner().invoke(app, ["ask", str(bank.path), "Describe this", "--box", *map(str, box), "--json"])
    for answer in (*answers, json.loads(printed.stdout)):
        assert (set(named(answer)), answer["region"]) == ({"glands"}, "the view")
    assert "tumor" in ask(bank, "Describe this slide", (), Monitor(), here=here).answer
    with pytest.raises(SlideBankError, match="no part of the slide"):
        open_bank(bank.path).within((9000, 0, 10, 10))


def test_the_type_is_answered_with_the_tumors_patterns_and_no_diagnosis(bank):
    public = open_bank(bank.path)
    answer = public.ask("Squamous or adeno?")
    assert list(named(answer)) == ["solid_sheets", "squamous_epithelium"] and not answer["declined"]
    assert "carcinoma" not in answer["answer"]
    closed = public.ask("Is this squamous cell carcinoma?")
    assert closed["declined"] and "squamous_epithelium" in named(closed)
    public.set_has_tumor(False)
    assert public.ask("What is the growth pattern?")["answer"].startswith("No tumor")


def test_a_pattern_that_is_not_seen_is_ruled_out_only_where_it_is_absent(tmp_path):
    drawn = drawn_bank(tmp_path / "a.slidebank", (4096, 2560), "unknown", stroma=TISSUE, tumor=TUMOR)
    public = open_bank(with_patterns(drawn, solid_sheets=TUMOR).path)
    assert "does not rule out squamous epithelium or glands" in public.ask("Squamous or adeno?")["answer"]
    assert "does not rule out desmoplastic stroma" in public.ask("Describe the stroma")["answer"]
    assert public.ask("How much squamous epithelium is there?")["look"] == "squamous_epithelium"
    both = public.ask("Is there tumor or keratinization?")["answer"]
    assert "Tumor: " in both and "Keratinization: " in both
    public.review("glands", "absent")
    assert "rule out squamous epithelium; there is no sign of glands" in public.ask("Squamous or adeno?")["answer"]


def test_why_gives_the_features_behind_the_last_answer(bank):
    public = open_bank(bank.path)
    assert public.ask("Why?")["declined"]
    public.ask("Is there tumor?")
    assert {"tumor", "solid_sheets", "desmoplasia", None} <= set(named(why := public.ask("Why?")))
    public.ask("Are there glands?")
    assert public.ask("How do you know?")["explains"] == public.ask("Why?")["explains"] == "glands"
    assert public.ask("Why do you think it is tumor?")["answer"] == why["answer"]
    public.ask("Is it HER2 positive?")
    assert "cannot be seen on an H&E" in public.ask("Why not?")["answer"]
    assert public.ask("Why is the sky blue?")["declined"]


def test_a_bank_without_patterns_says_what_would_help(tmp_path):
    public = open_bank(drawn_bank(tmp_path / "old.slidebank", stroma=TISSUE, tumor=TUMOR).path)
    assert "Build it again" in public.ask("Describe this")["details"]
    assert "Build it again" in public.ask("Squamous or adeno?")["answer"]


def test_the_real_network_describes_a_mosaic_and_every_patch(mosaic, mosaic_bank):
    clauses = named(open_bank(mosaic_bank.path).ask("Give a short microscopic description."))
    for name in ("tumor", "adipose"):
        assert Truth.of(mosaic).share_on(name, [clauses[name]["box"]]) == 1
    patches = [patch for patch in mosaic_bank.view.patches.values() if patch.usable]
    assert all(patch.description.startswith("Looks like") for patch in patches)
    assert all("nuclei" in patch.description.partition(". ")[0] for patch in patches if patch.nuclei)


@pytest.mark.parametrize(
    ("topic", "texts"),
    [
        ("describe", "What am I looking at?|What's the histology?|Can you describe this biopsy briefly?|Morphology?"),
        ("growth", "How does the tumour grow?|Is it solid or glandular?|How much of the tumor is papillary?"),
        ("growth", "What percent of the tumor is solid?|What % of it is spindled?"),
        (None, "Is there squamous metaplasia or adenocarcinoma?"),
        ("type", "SCC vs adenocarcinoma?|Is it more squamous or glandular?|Any squamous differentiation?"),
        ("stroma", "What does the stroma look like?|Describe the tumor stroma"),
        ("infiltrate", "Is the inflammation acute or chronic?|What kind of infiltrate is it?"),
        ("why", "Explain|And why is that?|What features support that?"),
        ("why_of", "What makes you think this is cancer?|Why necrosis?"),
        (None, "Describe the margins|Does it look like tumor?|What is the tumor size?|Is there necrosis and why?|?"),
    ],
)
def test_wordings(topic, texts):
    assert {text: topic_of(text) for text in texts.split("|")} == dict.fromkeys(texts.split("|"), topic)
