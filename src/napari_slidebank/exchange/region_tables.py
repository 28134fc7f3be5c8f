"""The table of numbers by region, and the plot of cells by their distance to the tumor's edge."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..evidence.colors import cell_color
from ..evidence.view import EvidenceView
from ..measure.by_region import RegionRow, region_columns
from ..measure.distances import Profile, check_front, distance_profile
from .saving import PLOT_ENDINGS, check_name, save_figure
from .tables import Sheet, write_table, write_workbook

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def flat_rows(rows: Sequence[RegionRow]) -> list[dict[str, Any]]:
    """Each number has the ends of its interval, if it has one. `notes` says why any is missing."""
    flat = []
    for row in rows:
        cells: dict[str, Any] = {"region": row.name, "case": row.case}
        cells |= {name: found.value for name, found in row.numbers.items()}
        for name, found in row.numbers.items():
            cells[f"{name}_low"], cells[f"{name}_high"] = found.interval or (None, None)
        reasons = dict.fromkeys(one.reason for one in row.numbers.values() if one.reason)
        flat.append(cells | {"notes": " ".join(reasons)})
    return flat


def write_region_table(rows: Sequence[RegionRow], path: Path) -> None:
    check_name(path, "A table", (".csv", ".xlsx"))
    flat = flat_rows(rows)
    if path.suffix.lower() == ".csv":
        return write_table(path, list(flat[0]), flat)
    columns = region_columns(rows[0].measured.view)
    methods = [(name, one.unit, one.definition) for name, one in columns.items()]
    numbers = Sheet("Regions", list(flat[0]), [list(row.values()) for row in flat])
    return write_workbook(path, [numbers, Sheet("Methods", ["column", "unit", "definition"], methods, is_prose=True)])


def draw_profile(axes: "Axes", profile: Profile) -> None:
    """Each type's line has that type as its label."""
    middles = (profile.edges_um[1:] + profile.edges_um[:-1]) / 2
    for kind in profile.counts:
        color = tuple(np.divide(cell_color(kind), 255 / 0.85))
        axes.plot(middles, profile.density(kind), "o-", color=color, markersize=3, linewidth=1.3, label=kind)
    if profile.margin_um:
        axes.axvspan(-profile.margin_um, profile.margin_um, color="gray", alpha=0.15, linewidth=0)
    axes.axvline(0, color="gray", linewidth=1)
    axes.set(xlabel="← in the tumor     µm from its edge     outside →", ylabel="cells per mm²")
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)


def check_plot(view: EvidenceView, path: Path) -> None:
    """Before the cells are counted for it."""
    check_name(path, "A plot", PLOT_ENDINGS)
    check_front(view)


def write_profile(view: EvidenceView, path: Path) -> Profile:
    from matplotlib.figure import Figure

    check_plot(view, path)
    figure = Figure((6, 4), dpi=300, layout="constrained")
    draw_profile(axes := figure.add_subplot(), profile := distance_profile(view))
    axes.set_title(view.settings.stain_name + (f", in {view.region.name}" if view.region else ""), parse_math=False)
    axes.legend(frameon=False)
    save_figure(figure, path)
    return profile
