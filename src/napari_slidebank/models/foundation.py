"""Any image encoder of transformers or timm, at its own size and with its own normalization."""

import hashlib
import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import yaml
from torch.nn import functional

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .devices import best_device, exclusive, loaded_once
from .hub import explain_failure, load_pretrained
from .runtime import Floats

PRESETS = Path(__file__).with_name("encoders.yaml")
Json = dict[str, Any]


class FoundationEncoder:
    def __init__(self, name: str, trust_code: bool, preset: Json | None = None) -> None:
        self.name = name.removeprefix("hf-hub:").removeprefix("hf_hub:")
        preset = preset or yaml.safe_load(PRESETS.read_bytes()).get(Path(self.name).name.lower(), {})
        config = _read_json(self.name, "config.json")
        is_timm = "architecture" in config and "model_type" not in config
        model, forward, own = (
            _from_timm(self.name, preset) if is_timm else _from_transformers(self.name, preset, trust_code)
        )
        own |= preset
        self.side: int = own["side"]
        self.device, self._forward = best_device(), forward
        self._mean, self._std = (torch.tensor(own[key], device=self.device).view(3, 1, 1) for key in ("mean", "std"))
        samples = [values.detach().flatten()[:256].float() for values in model.parameters()]
        self.checksum = hashlib.sha256(torch.cat(samples).numpy().tobytes()).hexdigest()[:12]
        model.to(self.device).eval()

    def __call__(self, tiles: Pixels, spots: int) -> Floats:
        """Tiles x rows x columns of spots x features: those of the whole tile, then those of the spot's part of it."""
        whole, grid = self.tokens(tiles)
        parts = functional.adaptive_avg_pool2d(grid, spots).permute(0, 2, 3, 1)
        halves = whole[:, None, None].expand_as(parts), parts
        return torch.cat([functional.normalize(half, dim=-1) for half in halves], dim=-1).numpy()

    @torch.inference_mode()
    def tokens(self, tiles: Pixels) -> tuple[torch.Tensor, torch.Tensor]:
        """Each tile's features as a whole, and as features x rows x columns."""
        with exclusive(self.device), torch.autocast("cuda", torch.float16, enabled="cuda" in self.device):
            pixels = (torch.tensor(tiles, device=self.device).permute(0, 3, 1, 2) / 255 - self._mean) / self._std
            output = self._forward(pixels).float().cpu()
        if not output.isfinite().all():
            raise SlideBankError(f"{self.name} gives features that are not numbers; it may lack some of its weights.")
        whole = None
        if output.ndim == 3:  # a class token and any register tokens come before the patch tokens
            side = int(output.shape[1] ** 0.5)
            whole = output[:, 0] if output.shape[1] > side * side else None
            output = output[:, -side * side :].transpose(1, 2).unflatten(2, (side, side))
        return output.mean(dim=(2, 3)) if whole is None else whole, output


Loaded = tuple[torch.nn.Module, Callable[[torch.Tensor], torch.Tensor], Json]


def _read_json(name: str, file: str) -> Json:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if Path(name).is_dir():
            path = Path(name, file)
        else:
            cached = try_to_load_from_cache(name, file)
            path = Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
        return dict(json.loads(path.read_bytes()))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise SlideBankError(explain_failure(name, error)) from error


def _from_transformers(name: str, preset: Json, trust_code: bool) -> Loaded:
    from transformers import AutoModel

    depth = {"num_hidden_layers": preset["layers"]} if preset.get("layers") else {}
    model, loading = load_pretrained(
        AutoModel, name, trust_remote_code=trust_code, dtype=torch.float32, output_loading_info=True, **depth
    )
    # transformers draws the weights that a file lacks at random, which would change the checksum at each load.
    # As NaN they are harmless where unused, like a pooler's, and show in the features where they are used.
    for key, values in model.named_parameters():
        if key in loading["missing_keys"]:
            values.data.fill_(torch.nan)
    model = getattr(model, "vision_model", model)
    arguments = inspect.signature(model.forward).parameters
    if "pixel_values" not in arguments:
        raise SlideBankError(f"{name} is not an image encoder.")
    options = {"interpolate_pos_encoding": True} if "interpolate_pos_encoding" in arguments else {}
    return (
        model,
        lambda pixels: model(pixel_values=pixels, **options).last_hidden_state,
        preset if "side" in preset else _preprocessing(name),
    )


def _preprocessing(name: str) -> Json:
    """Read from the file, since transformers' own processors need torchvision."""
    try:
        config = _read_json(name, "preprocessor_config.json")
        size = (config.get("do_center_crop", True) and config.get("crop_size")) or config["size"]
        side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
        if not config.get("do_normalize", True):
            return {"side": side, "mean": [0.0] * 3, "std": [1.0] * 3}
        return {"side": side, "mean": config["image_mean"], "std": config["image_std"]}
    except (KeyError, SlideBankError) as error:
        raise SlideBankError(
            f"{name} has no preprocessor_config.json with its size, image_mean and image_std."
        ) from error


def _from_timm(name: str, preset: Json) -> Loaded:
    """timm runs none of a repository's code, and unpickles only tensors."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:
        raise SlideBankError(
            f"{name} needs timm, and a torchvision that fits torch; install napari-slidebank with its `timm` extra."
        ) from error
    create = partial(timm.create_model, f"{'local-dir' if Path(name).is_dir() else 'hf-hub'}:{name}", pretrained=True)
    swiglu = {"mlp_layer": timm.layers.SwiGLUPacked, "act_layer": torch.nn.SiLU} if preset.get("swiglu") else {}
    try:
        model = create(num_classes=0, **preset.get("timm", {}), **swiglu)
    except Exception as error:  # missing or mismatched files can fail anywhere inside a loader
        raise SlideBankError(explain_failure(name, error)) from error
    data = timm.data.resolve_model_data_config(model)
    fixed = getattr(getattr(model, "patch_embed", None), "img_size", None)  # some hub files state another
    channels_last = str(getattr(model, "output_fmt", "")).endswith("NHWC")

    def forward(pixels: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = model.forward_features(pixels)
        return output.permute(0, 3, 1, 2) if channels_last else output

    return model, forward, {"side": (fixed or data["input_size"])[-1], "mean": data["mean"], "std": data["std"]}


load_encoder = loaded_once(FoundationEncoder)
