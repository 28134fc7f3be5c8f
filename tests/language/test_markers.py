"""Questions to an immunostain."""

import pytest

from napari_slidebank.language import Context, parse_question
from napari_slidebank.vocabulary import load_ontology
from napari_slidebank.vocabulary.stains import read_stain


def parse(text, marker):
    stain, marker = read_stain(marker)
    return parse_question(load_ontology(), text, context=Context(stain=stain, marker=marker))


@pytest.mark.parametrize(
    ("text", "marker", "unused"),
    [
        ("Density of HER2+ lymphocytes", "HER2", "lymphocytes"),
        ("Ki-67 index of the TILs", "Ki-67", "til"),
        ("Density of CD8+ lymphocytes", "CD8", ""),
        ("How many CD8+ T cells?", "CD8", ""),
        ("CD68+ macrophage density", "CD68", ""),
    ],
)
def test_positive_cells_are_taken_for_a_kind_of_cell_only_if_the_marker_is_of_that_kind(text, marker, unused):
    assert parse(text, marker).request.unused == unused


def test_the_distance_of_cells_from_the_tumor_leads_to_its_plot():
    question = parse("How far are CD8 cells from tumor?", "CD8")
    assert not question.request and "--plot" in question.refusal.help
