"""Free text, with real models and a short shortlist."""

import string

import numpy as np
import pytest
import torch
from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel, CLIPProcessor, CLIPTokenizer

from napari_slidebank import SlideBankError
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.errors import Cancelled
from napari_slidebank.core.progress import Monitor
from napari_slidebank.core.scales import PATCH_PX
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.search import free_text, search
from napari_slidebank.models.text_image import TextImageModel, load_text_image
from napari_slidebank.report import Checklist, write_report


@pytest.fixture(autouse=True)
def few_patches(monkeypatch):
    monkeypatch.setattr(free_text, "CLUSTERS", 5)
    monkeypatch.setattr(free_text, "SHORTLIST", 3)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A folder with CLIP's architecture and random weights."""
    folder = tmp_path_factory.mktemp("clip")
    torch.manual_seed(0)
    tokens = [letter + end for end in ("", "</w>") for letter in string.printable]
    vocabulary = {token: index for index, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = tower | {"vocab_size": len(vocabulary), "bos_token_id": len(tokens), "eos_token_id": len(tokens) + 1}
    CLIPModel(CLIPConfig(text_config=text, vision_config=tower, projection_dim=8)).save_pretrained(folder)
    CLIPProcessor(CLIPImageProcessor(), CLIPTokenizer(vocab=vocabulary, merges=[])).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def embedded(monkeypatch):
    """The pixels of each image that a model is shown."""
    shown, embed = [], TextImageModel.embed_images
    monkeypatch.setattr(
        TextImageModel, "embed_images", lambda self, images: shown.extend(map(bytes, images)) or embed(self, images)
    )
    return shown


@pytest.mark.slow
def test_siglip_ranks_by_cosine_and_is_not_needed_twice(sample_bank, monkeypatch):
    result = search(sample_bank, "hair follicle", Monitor(), top_k=3)
    model = load_text_image("google/siglip-base-patch16-224")
    with sample_bank.open_slide() as slide:
        image = model.embed_images([slide.read(result.hits[0].box, (PATCH_PX, PATCH_PX))])[0]
    cosine = image @ model.embed_texts(["H&E histology of hair follicle"])[0]
    assert result.hits[0].score == pytest.approx(cosine, abs=1e-3)
    assert result.hits[0].score > result.hits[-1].score
    assert result.heat.shape == sample_bank.view.grid.shape

    monkeypatch.delattr(free_text, "load_text_image")
    monkeypatch.delattr(Bank, "open_slide")
    again = search(Bank(sample_bank.path), " Hair  Follicle", Monitor(), top_k=3)
    assert again.hits == result.hits
    np.testing.assert_array_equal(again.heat, result.heat)


def test_a_clip_folder_embeds_each_patch_once(sample_bank, clip, embedded):
    revision = sample_bank.view.revision
    first, second = (search(sample_bank, text, Monitor(), model=clip, top_k=3) for text in ("hair", "sweat gland"))
    assert first.hits != second.hits
    assert len(embedded) == len(set(embedded)) >= 8
    assert sample_bank.view.revision == revision


def test_a_read_only_bank_is_searched_and_left_alone(sample_bank, clip):
    sample_bank.path.chmod(0o444)
    before = sample_bank.path.read_bytes()
    assert len(search(sample_bank, "hair", Monitor(), model=clip, top_k=3).hits) == 3
    assert sample_bank.path.read_bytes() == before


def test_a_cancelled_search_keeps_its_embeddings(sample_bank, clip, embedded):
    monitor = Monitor(lambda event: embedded and monitor.cancel.set())
    with pytest.raises(Cancelled):
        search(sample_bank, "hair", monitor, model=clip, top_k=3)
    assert embedded
    search(sample_bank, "hair", Monitor(), model=clip, top_k=3)
    assert len(embedded) == len(set(embedded))


def test_a_model_that_reads_no_text_is_refused(sample_bank):
    with pytest.raises(SlideBankError, match="does not embed both text and images"):
        search(sample_bank, "hair", Monitor(), model="facebook/dinov2-small")


def test_a_phrase_is_searched_anew_within_a_region(sample_bank, clip):
    best = search(sample_bank, "hair", Monitor(), model=clip, top_k=3).hits[0].box
    half = sample_bank.view.slide.height // 2
    other = Box(0, half * (best.center[1] < half), sample_bank.view.slide.width, half)
    hits = search(sample_bank.within(other), "hair", Monitor(), model=clip, top_k=3).hits
    assert len(hits) == 3 and all(other.contains(*hit.box.center) for hit in hits)


def test_what_ranks_first_for_a_report_is_only_a_place_to_look(sample_bank, clip):
    checklist = Checklist(fields={"hairs": {"query": "a hair shaft"}})
    report = write_report(sample_bank, checklist, Monitor(), clusters=0, top_k=2, text_image=clip)
    field = report.field("hairs")
    assert (field.status, field.value, field.evidence) == ("need_more_info", None, ())
    ranked = [hit.box for hit in search(sample_bank, "a hair shaft", Monitor(), model=clip, top_k=16).hits]
    assert 2 <= len(field.places) <= 4  # two new ones, and the bank's own on any better ones
    assert all(any(place.box.contains(*box.center) for box in ranked) for place in field.places)
    assert report.provenance["search_model"] == clip
