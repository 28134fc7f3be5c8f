"""What is drawn on the slide, and what the dock says of it, in the real window."""

import numpy as np
import tifffile
from slides import tissue


def test_the_legend_is_of_what_is_in_sight(at_bank):
    user = at_bank
    assert "stroma" in user.legend and "the place shown" not in user.legend
    user.click_signal("Stroma")
    assert {"stroma", "the place shown"} <= set(user.legend)
    user.dock.view.overlays.toggle()
    assert not user.legend


def test_every_color_of_every_line_has_a_key(at_bank):
    user = at_bank
    user.click_signal("Stroma")
    user.dock.view.cells.setChecked(True)
    user.dock.view.boxes.setChecked(True)
    user.click(user.dock.view.zoom_buttons[20])
    user.qtbot.waitUntil(lambda: "Cells" in user.viewer.layers)
    legend, screen, lines = user.legend, user.workspace.layers.on_screen(), []
    for layer in (one for one in user.viewer.layers if one.visible and hasattr(one, "edge_color")):
        lines.append(layer.edge_color[[screen.contains(*shape[0][::-1]) for shape in layer.data]])
    drawn = set(map(tuple, np.rint(np.concatenate(lines)[:, :3] * 255).astype(int).tolist()))
    assert len(drawn) > 3 and drawn <= {key.color for key in user.workspace.layers.keys() if key.name in legend}  # noqa: SIM118


def test_a_file_with_scenes_offers_each(user, unbuilt, tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "two.ome.tif") as tiff:
        for pixels in (tissue(900, 700, 1), tissue(600, 520, 2)):
            tiff.write(pixels, tile=(256, 256), metadata={"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5})
    user.open(path)
    picker = user.dock.build.scenes
    assert picker.isVisible() and picker.count() == 3 and user.workspace.slide.width > 1500
    picker.activated.emit(2)
    assert (user.workspace.slide.width, picker.currentIndex()) == (600, 2)
    user.open(unbuilt)
    assert picker.isHidden()
