"""A tissue microarray as the user's log holds it: each core's place in the grid, and the map of cases."""

from functools import cached_property

import shapely
from pydantic import Field

from ..core.grid_names import Place, core_name
from .records import Point, Record


class Placed(Record):
    row: int = Field(ge=0)
    col: int = Field(ge=0)

    @property
    def place(self) -> Place:
        return self.row, self.col

    @property
    def name(self) -> str:
        return core_name(self.place)


class Core(Placed):
    center: Point
    radius: float = Field(gt=0)  # in level-0 pixels, of a circle that holds its tissue
    outline: str | None = None  # WKT, where the user has drawn it
    rejected: bool = False


class MappedCase(Placed):
    case: str  # empty where the map leaves the place blank
    columns: tuple[tuple[str, str], ...] = ()


class CaseMap(Record):
    file: str
    entries: tuple[MappedCase, ...]
    is_list: bool  # which may name only some of the cores


class Cores(Record):
    """The whole array, in place of any earlier one. Without cores, it removes that."""

    cores: tuple[Core, ...] = ()
    case_map: CaseMap | None = None
    is_joined: bool = False  # a map is kept, but gives no cases, while it does not fit the grid
    is_mended: bool = False
    is_turned: bool = False  # the user or a map has said which corner is A-1

    def changed(self, **fields: object) -> "Cores":
        """Unlike `model_copy`, it leaves behind what is cached."""
        return Cores.model_validate({name: getattr(self, name) for name in Cores.model_fields} | fields)

    def with_core(self, core: Core) -> "Cores":
        """In place of any of its name."""
        others = [one for one in self.cores if one.place != core.place]
        return self.changed(cores=sorted([*others, core], key=lambda one: one.place))

    @cached_property
    def cases(self) -> dict[Place, MappedCase]:
        return {one.place: one for one in self.case_map.entries} if self.case_map and self.is_joined else {}

    @cached_property
    def outlines(self) -> dict[Place, shapely.Geometry]:
        """Each circle ends halfway to the next core, so that no tissue is in two."""
        centers = shapely.MultiPoint([one.center for one in self.cores])
        circles = shapely.buffer(shapely.get_parts(centers), [one.radius for one in self.cores])
        if len(circles) > 1:
            nearest = shapely.voronoi_polygons(centers, extend_to=shapely.multipolygons(circles), ordered=True)
            circles = shapely.intersection(circles, shapely.get_parts(nearest))
        drawn = {one.place: shapely.from_wkt(one.outline) for one in self.cores if one.outline}
        if drawn:
            circles = shapely.difference(circles, shapely.union_all(list(drawn.values())))
        return dict(zip((one.place for one in self.cores), circles, strict=True)) | drawn
