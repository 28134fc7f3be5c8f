"""Slide files to pixels and microns."""

from .formats import is_slide_path, open_slide, open_where, slide_path
from .sample import LUNG_CREDIT, lung_sample, sample_slide
from .slide import Slide

__all__ = [
    "LUNG_CREDIT",
    "Slide",
    "is_slide_path",
    "lung_sample",
    "open_slide",
    "open_where",
    "sample_slide",
    "slide_path",
]
