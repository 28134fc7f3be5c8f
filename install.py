"""Install the project, or only a part of it, into a virtual environment. `make` calls this; it also runs alone.

terminal  every command that needs neither a window nor torch
window    those, and napari with Qt
all       those, torch for the CPU, transformers and the development tools
gpu       the same, with torch for NVIDIA cards

The variable TORCH_INDEX names another index to take torch from, such as a mirror or another release of CUDA.
"""

import argparse
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

try:
    import tomllib
except ModuleNotFoundError:
    sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")

ROOT = Path(__file__).parent
PARTS = ("terminal", "window", "all", "gpu")  # each includes those before it
ONLY_FOR_WINDOW = {"magicgui", "napari", "qtpy", "superqt"}
ONLY_WITH_TORCH = {"sentencepiece", "torch", "transformers"}
CPU_INDEX, GPU_INDEX = "https://download.pytorch.org/whl/cpu", "https://download.pytorch.org/whl/cu130"


def requirements(part: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    qt, dev = (project["optional-dependencies"][extra] for extra in ("qt", "dev"))
    left_out, extras = {
        "terminal": (ONLY_FOR_WINDOW | ONLY_WITH_TORCH, []),
        "window": (ONLY_WITH_TORCH, qt),
    }.get(part, (set(), qt + dev))
    return [one for one in project["dependencies"] if re.split(r"[^\w-]", one)[0] not in left_out] + extras


def pip_install(folder: Path, *arguments: str, silent: bool = False) -> bool:
    """Python compiles a module when it is first imported, so pip need not compile them all."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    options = ["--no-compile", "--no-warn-conflicts", "--constraint", ROOT / "constraints.txt"]
    command = [python, "-m", "pip", "install", *options, *arguments]
    return subprocess.run(command, capture_output=silent).returncode == 0


def install_torch(folder: Path, for_gpu: bool) -> None:
    """PyPI's torch is for CUDA on Linux, for the CPU on Windows, and for both the CPU and the GPU on macOS."""
    if sys.platform == "darwin" or (os.name == "nt" and not for_gpu):
        return
    if not for_gpu and pip_install(folder, "--no-deps", "--no-index", "torch", silent=True):
        return  # it is installed, perhaps for a GPU, or pip has its file on disk
    index = os.environ.get("TORCH_INDEX") or (GPU_INDEX if for_gpu else CPU_INDEX)
    # The extras `qwen` and `timm` need torchvision, which loads only beside the build of torch that it was made for.
    if not pip_install(folder, "--no-deps", "--force-reinstall", "--index-url", index, "torch", "torchvision"):
        sys.exit(f"torch could not be installed from {index}; set TORCH_INDEX to an index that has it.")


def install(part: str, folder: Path) -> None:
    included = PARTS[: PARTS.index(part) + 1]
    if not any(folder.glob("*/pip*")):
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    if "all" in included:
        install_torch(folder, for_gpu=part == "gpu")
    if not (pip_install(folder, *requirements(part)) and pip_install(folder, "--no-deps", "--editable", str(ROOT))):
        sys.exit("The install failed; pip has said why above.")
    for one in included:
        (folder / f"installed-{one}").touch()  # for make


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / ".venv", help="by default .venv")
    install(**vars(parser.parse_args()))
