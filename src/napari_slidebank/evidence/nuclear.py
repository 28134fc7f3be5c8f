"""The nuclei in a patch."""

import numpy as np

from ..bank.records import Nuclei
from ..bank.tables import Table
from ..core.boxes import Box


def nuclei_in(table: Table, box: Box) -> Nuclei:
    areas = table.areas[table.rows_in(box)]
    sizes, mpp = areas if len(areas) else np.zeros(1), table.tiling.grid.mpp
    return Nuclei(
        count=len(areas),
        per_mm2=round(len(areas) / (box.width * box.height * mpp[0] * mpp[1] / 1e6)),
        median_area_um2=round(float(np.median(sizes)), 1),
        large_area_um2=round(float(np.quantile(sizes, 0.9)), 1),
        area_variation=round(float(sizes.std() / max(sizes.mean(), 1e-6)), 2),
    )


def describe_nuclei(nuclei: Nuclei) -> str:
    if nuclei.count < 3:
        return "Hardly any nuclei."
    return (
        f"{nuclei.count} nuclei ({nuclei.per_mm2:.0f} per mm²), median area {nuclei.median_area_um2:.0f} µm², "
        f"varying by {nuclei.area_variation:.0%}."
    )
