"""LazySlide's quick start, as a baseline for speed.py: find the tissue, tile it at 20x and run ResNet-50 on each tile.

It needs an environment of its own, with `pip install lazyslide`.
"""

import json
import sys
import time

import lazyslide

TILE_PX = 256

path, store, slide_mpp = sys.argv[1], sys.argv[2], float(sys.argv[3])
mpp = max(0.5, slide_mpp)  # it does not enlarge
slide = lazyslide.open_wsi(path, store=store)
lazyslide.pp.find_tissues(slide)
lazyslide.pp.tile_tissues(slide, TILE_PX, mpp=mpp, slide_mpp=slide_mpp)
tiled = time.perf_counter()
lazyslide.tl.feature_extraction(slide, "resnet50", device="cpu", pbar=False)
mm2 = len(slide["tiles"]) * (TILE_PX * mpp / 1000) ** 2
print(json.dumps({"version": lazyslide.__version__, "tiled_mm2": mm2, "features_s": time.perf_counter() - tiled}))
