"""Running the shipped networks: with ONNX Runtime on a processor, and with torch on a GPU or during a fit.

`graphs/` holds each network's operations without its weights; `python -m napari_slidebank.training.graphs` writes it.
`coarse.onnx` is the tissue network of head format 2, and is never written again.
"""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.boxes import Pixels
from ..core.errors import SlideBankError
from .devices import best_device, exclusive
from .shapes import COARSEST_STRIDE

if TYPE_CHECKING:
    from torch import nn

GRAPHS = Path(__file__).with_name("graphs")
Floats = NDArray[np.float32]
Kind = Literal["tissue", "cells", "mitoses"]
Run = Callable[[Pixels], list[Floats]]
"""From images x rows x columns x 3 to a network's outputs. Any thread may call it."""


def load_run(kind: Kind, weights: Mapping[str, NDArray[Any]], usual_px: int | None = None) -> Run:
    """`usual_px` is the side of most images. ONNX Runtime is an eighth faster on a size that it knows beforehand."""
    full = {name: values.astype(np.float32) for name, values in weights.items()}
    if (device := best_device()) != "cpu":
        return with_torch(torch_net(kind, full).to(device))
    any_size = with_onnx(kind, full)
    usual = with_onnx(kind, full, usual_px) if usual_px else any_size
    return lambda pixels: (usual if pixels.shape[:3] == (1, usual_px, usual_px) else any_size)(pixels)


def import_onnxruntime() -> ModuleType:
    """Call this before Qt is imported where that is possible.

    On Windows a process keeps the first msvcp140.dll that it loads, and PyQt's is too old for ONNX Runtime.
    """
    try:
        return import_module("onnxruntime")
    except ImportError as error:
        remedy = "install it again"
        if sys.platform == "win32":
            remedy = "start napari with `slidebank view` or use PySide6 in place of PyQt, and update Visual C++"
        raise SlideBankError(f"ONNX Runtime cannot be loaded ({str(error).strip().rstrip('.')}); {remedy}.") from error


def with_onnx(graph: str, weights: Mapping[str, Floats], only_px: int | None = None) -> Run:
    onnxruntime = import_onnxruntime()
    onnxruntime.disable_telemetry_events()  # Windows' own tracing does not read ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # each caller's thread runs a whole image
    options.enable_mem_pattern = bool(only_px)  # it keeps a plan, and its memory, for each size of image
    if only_px:
        for axis, size in {"images": 1, "rows": only_px, "columns": only_px}.items():
            options.add_free_dimension_override_by_name(axis, size)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in weights.values()]
    options.add_external_initializers(list(weights), values)
    session = onnxruntime.InferenceSession((GRAPHS / f"{graph}.onnx").read_bytes(), options, ["CPUExecutionProvider"])
    return lambda pixels: list(session.run(None, {"pixels": np.ascontiguousarray(pixels)}))


def torch_net(kind: Kind, weights: Mapping[str, NDArray[Any]]) -> "nn.Module":
    import torch

    from .cell_net import CellNet
    from .mitosis_net import MitosisNet
    from .tissue_net import TissueNet
    from .trunk import Trunk, folded

    net: nn.Module
    if kind == "tissue":
        net = folded(TissueNet(len(weights["classify.bias"]), len(weights["patterns.bias"])))
    else:
        net = (CellNet if kind == "cells" else MitosisNet)(folded(Trunk()))
    net.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return net.eval()


def with_torch(net: "nn.Module") -> Run:
    import torch

    device = next(net.parameters()).device

    def run(pixels: Pixels) -> list[Floats]:
        with exclusive(device.type), torch.inference_mode():
            outputs = net(torch.tensor(np.ascontiguousarray(pixels), device=device))
            return [one.cpu().numpy() for one in (outputs if isinstance(outputs, tuple) else [outputs])]

    return run


def padded(pixels: Pixels) -> Pixels:
    """With glass, to a size that the networks take."""
    rows, cols = (-side % COARSEST_STRIDE for side in pixels.shape[:2])
    return np.pad(pixels, ((0, rows), (0, cols), (0, 0)), constant_values=240) if rows or cols else pixels


def on_corners(values: Floats) -> Floats:
    """The mean of each 2 x 2 squares."""
    pairs = values[..., 1:, :] + values[..., :-1, :]
    return np.asarray((pairs[..., 1:] + pairs[..., :-1]) / 4)
