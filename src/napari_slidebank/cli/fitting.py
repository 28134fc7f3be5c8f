"""The command that fits models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import SlideBankError
from ..core.files import check_output, replacing
from .app import AsJson, app, progress_monitor, show


@app.command()
def fit(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="One folder of tiles for each class.")],
    out: Annotated[Path, Option(help="The file to write.")] = Path("head.safetensors"),
    mpp: Annotated[float | None, Option(min=0.05, max=20, help="The tiles' microns per pixel.")] = None,
    encoder: Annotated[str | None, Option(help="Fit on the features of this image encoder.")] = None,
    spots: Annotated[int | None, Option(min=200, help="How many training spots to make.")] = None,
    recipe: Annotated[str | None, Option(help="For a network: a YAML recipe, or `shipped`.")] = None,
    hold_out: Annotated[list[str] | None, Option(help="A patient to leave out. Repeatable.")] = None,
    nuclei: Annotated[
        bool, Option("--nuclei", help="Fit the cell network on images/ with masks/ or dots.csv.")
    ] = False,
    mitoses: Annotated[bool, Option("--mitoses", help="Fit the mitosis detector by a recipe.")] = False,
    network: Annotated[bool, Option("--network", help="Fine-tune the tissue network by a recipe.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fit your own classes on labelled tiles, for `build --head`, or one of the three networks."""
    if network + nuclei + mitoses > 1:
        raise SlideBankError("Choose one of --network, --nuclei and --mitoses.")
    if (network or mitoses or (nuclei and recipe)) and any((mpp, encoder, spots, hold_out)):
        raise SlideBankError("In a fit by a recipe, everything but --recipe and --out is set in the recipe.")
    if not out.absolute().parent.is_dir():
        raise SlideBankError(f"There is no folder {out.parent} to write to.")
    check_output(out)  # now, and not after the fit
    own, checkpoint = Path(recipe) if recipe and recipe != "shipped" else None, out.with_name(f"{out.name}.checkpoint")
    with progress_monitor() as monitor:
        if network:
            from ..training.head import fit_network_head, read_tiles
            from ..training.recipe import read_recipe

            plan, folds = read_recipe(own), out.with_name(f"{out.name}.folds")
            head = fit_network_head(plan, read_tiles(plan, folder, monitor), folds, monitor)
            data, facts = head.data, head.card.model_dump()
        elif nuclei:
            from ..models.trunk import weights_of
            from ..training.cells import fit_cells, read_cell_recipe, recipe_for_folder

            if encoder or spots:
                raise SlideBankError("--encoder and --spots are for a folder of tiles, not for --nuclei.")
            if mpp is None and not recipe:
                raise SlideBankError("Give the images' microns per pixel with --mpp, or a --recipe.")
            cells = recipe_for_folder(folder, mpp, hold_out or ()) if mpp else read_cell_recipe(own)
            data, facts = weights_of(fit_cells(cells, folder, checkpoint, monitor)), {}
        elif mitoses:
            from ..models.trunk import weights_of
            from ..training.mitoses import fit_mitoses, read_mitosis_recipe

            data, facts = weights_of(fit_mitoses(read_mitosis_recipe(own), folder, checkpoint, monitor)), {}
        else:
            from ..training.lab import SPOTS, fit_lab_head

            if recipe:
                raise SlideBankError(
                    "--recipe goes with --network, --nuclei or --mitoses; tiles need a folder for each class."
                )
            if mpp is None:
                raise SlideBankError("Give the tiles' microns per pixel with --mpp.")
            head = fit_lab_head(folder, mpp, encoder, spots or SPOTS, hold_out or (), monitor)
            data, facts = head.data, head.card.model_dump()
    with replacing(out) as scratch:
        scratch.write_bytes(data)
    checkpoint.unlink(missing_ok=True)  # or the next fit, of other data, would resume at its end
    show({"file": str(out), **facts}, as_json, f"Wrote {out}")
