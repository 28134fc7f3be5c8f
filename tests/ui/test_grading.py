"""The grading worksheet, in a real window."""

import shapely
from shapes import write_shapes

from napari_slidebank import open_bank


def test_an_answer_leads_to_the_worksheet_whose_fields_are_seen_and_whose_score_is_undone(user, sample_bank, tmp_path):
    open_bank(sample_bank.path).edit(write_shapes(tmp_path / "a.geojson", Tumor=[shapely.box(0, 700, 2220, 2400)]))
    user.open(sample_bank.path)
    assert user.ask("What is the colorectal grade?").provisional
    user.follow(user.dock.ask, "worksheet")
    panel = user.dock.grade.sheets["colorectal"]
    (part,) = panel.sheet.parts
    assert panel.isVisible() and panel.scores[part.name, part.proposed].text().endswith("?")
    user.click(panel.fields[part.name])
    assert part.evidence[0].box.contains(*user.middle) and user.dock.evidence.thumbnails.count() == len(part.evidence)

    changed = part.proposed % 3 + 1
    user.click(panel.scores[part.name, changed])
    assert (panel.sheet.grade, panel.sheet.provisional) == (changed, False) and "confirmed" in panel.result.text()
    user.click(user.dock.undo.undo_button)
    assert (panel.sheet.grade, panel.sheet.provisional) == (part.proposed, True)
