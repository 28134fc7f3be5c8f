"""The command that lists, downloads, allows and tests models."""

from typing import Annotated, Any

from typer import Argument, Option

from ..core.errors import SlideBankError
from ..core.files import MEGABYTE
from ..core.progress import Notice
from .app import AsJson, app, progress_monitor, show, show_table

DEFAULTS = "defaults"


@app.command()
def models(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help=f"Download these: listed names, hub names, or `{DEFAULTS}`."),
    ] = None,
    allow: Annotated[str | None, Option(help="Let banks from elsewhere use this vision-language model.")] = None,
    test: Annotated[str | None, Option(help="Test this vision-language model, without any tissue.")] = None,
    vlm_url: Annotated[str | None, Option(help="With --allow or --test: on this server.")] = None,
    trust_remote_code: Annotated[
        bool, Option("--trust-remote-code", help="With --allow or --test: and run its own code.")
    ] = False,
    forget: Annotated[str | None, Option(help="Stop allowing this model, on every server.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the models and which are cached, or download some to work offline."""
    from ..models.hub import download_model
    from ..models.vlm.address import leaves_this_computer, transfer_notice
    from ..models.vlm.consent import allow_model, allowed_models, forget_model
    from ..models.vlm.presets import PRESETS
    from ..models.vlm.trial import try_model

    if (vlm_url or trust_remote_code) and allow is None and test is None:
        raise SlideBankError("--vlm-url and --trust-remote-code go with --allow MODEL or --test MODEL.")
    if test is not None:
        if names or allow is not None or forget is not None:
            raise SlideBankError("--test goes with no download, --allow or --forget.")
        with progress_monitor() as monitor:
            result = try_model(test, vlm_url, monitor, trust_remote_code=trust_remote_code)
        show(result, as_json, result["summary"])
        return
    if forget is not None and not forget_model(forget):
        raise SlideBankError(f"{forget} is not among the allowed models.")
    defaults = _defaults()
    known = defaults | {
        name: (one.model, f"{one.note} {one.license}{', gated' if one.gated else ''}.") for name, one in PRESETS.items()
    }
    with progress_monitor() as monitor:
        if allow is not None:
            allow_model(allow, vlm_url, trust_remote_code=trust_remote_code)
            if vlm_url and leaves_this_computer(vlm_url):
                monitor.emit(Notice(transfer_notice(vlm_url)))
        for typed in names or []:
            for name in defaults if typed.lower() == DEFAULTS else [typed]:
                model = known[name.lower()][0] if name.lower() in known else name
                download_model(model, monitor)
                if all(model != listed for listed, _ in known.values()):
                    known[model] = (model, "")
    entries = [_entry(name, *about) for name, about in known.items()]
    allowed = allowed_models()
    rows = [
        (one["name"], one["model"], f"{one['megabytes']} MB" if one["cached"] else "no", one["use"]) for one in entries
    ]
    notes = [
        f"Banks may use {one.model}{f' on {one.server}' if one.server else ''}"
        f"{', with its own code' if one.trust_remote_code else ''}."
        for one in allowed
    ]
    show_table({"models": entries, "allowed": allowed}, as_json, ["Name", "Model", "Cached", "Use"], rows, notes)


def _defaults() -> dict[str, tuple[str, str]]:
    """Each model that a command loads without being told to, with its use."""
    from ..answer.panel.zoo import Zoo
    from ..models.text_image import DEFAULT_TEXT_IMAGE

    return {
        "text-image": (DEFAULT_TEXT_IMAGE, "Search by text."),
        "embedder": (Zoo().embedder, "Finding passages for the panel."),
        "nli": (Zoo().nli, "Comparing texts in the panel."),
    }


def _entry(name: str, model: str, use: str) -> dict[str, Any]:
    from ..models.hub import cached_folder

    folder = cached_folder(model)
    size = folder and round(sum(file.stat().st_size for file in folder.iterdir() if file.is_file()) / MEGABYTE)
    return {"name": name, "model": model, "use": use, "cached": folder is not None, "megabytes": size}
