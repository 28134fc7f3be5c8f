"""A comparison as a picture: a point for each case, a bar at each median, and a line through a case's points."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from ..evidence.amounts import number
from .comparing import Comparison, Group

POINT = "#3d9be0"  # it shows on paper, and on napari's dark and light themes
KEY = "A point is a case, and is filled once signed off."


def _label(group: Group, found: Comparison) -> str:
    """The unit is on the axis, since the groups have little room."""
    name = fill(group.name, 16 if len(found.groups) < 4 else 10, max_lines=2, placeholder="…")
    if group.median is None:
        return f"{name}\n{found.group_text(group) if group.n else 'n = 0'}"
    figures = f"n = {group.n}", f"median {number(group.median, found.unit)}"
    return f"{name}\n" + (", " if len(found.groups) < 3 else "\n").join(figures)


def draw_comparison(axes: Axes, found: Comparison, ink: str) -> PathCollection:
    """Returns the points, which are in the groups' order."""
    axes.clear()
    across = [place + np.linspace(-0.28, 0.28, group.n + 2)[1:-1] for place, group in enumerate(found.groups)]
    points = [one for group in found.groups for one in group.points]
    values, xs = [one.value or 0 for one in points], [float(x) for own in across for x in own]
    for place, group in enumerate(found.groups):
        if group.median is not None:
            axes.hlines(group.median, place - 0.32, place + 0.32, color=ink, linewidth=2)
    if found.paired:
        for name in {one.name for one in points}:
            own = [index for index, one in enumerate(points) if one.name == name]
            axes.plot(np.take(xs, own), np.take(values, own), color=ink, alpha=0.3, linewidth=0.8, zorder=1)
    fills = [POINT if one.signed_off else "none" for one in points]
    dots = axes.scatter(xs, values, facecolors=fills, edgecolors=POINT, linewidths=1.5, clip_on=False, zorder=3)
    labels = [_label(group, found) for group in found.groups]
    axes.set_xticks(range(len(labels)), labels, parse_math=False)
    axes.set_xlim(-0.5, max(len(labels), 1) - 0.5)
    if found.is_finding:
        axes.set_yticks([0, 1], ["absent", "present"])
    axes.set_ylim((-0.4, 1.4) if found.is_finding else (0, 1.08 * max(values, default=0) or 1))
    axes.set_ylabel(found.unit, color=ink)
    axes.tick_params(colors=ink, labelsize=9)
    axes.spines[:].set_color(ink)
    axes.spines[["top", "right"]].set_visible(False)
    return dots


def comparison_figure(found: Comparison) -> Figure:
    """It stands alone: with its test, and the number of cases that are left out."""
    figure = Figure((max(4.5, 1.4 * len(found.groups) + 1), 4), dpi=300, layout="constrained")
    draw_comparison(axes := figure.add_subplot(), found, "#222222")
    axes.set_ylabel(fill(f"{found.label} ({found.unit})" if found.unit else found.label, 40), parse_math=False)
    axes.set_xlabel(found.column, parse_math=False)
    axes.set_title(fill(found.test_text, 55), fontsize=10)
    left_out = f" Left out: {len({one.name for one in found.left_out})}." if found.left_out else ""
    figure.supxlabel(KEY + left_out, fontsize=8)
    return figure
