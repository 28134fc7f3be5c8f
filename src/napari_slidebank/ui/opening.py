"""What opening a file gives: a slide with any bank it has, or a bank with its slide if that can be found."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..bank.files import SUFFIX, find_bank
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..slide import Slide, open_slide, open_where, slide_path
from .frame import Frame, LayerData
from .layer_data import slide_data, thumbnail_data


@dataclass(frozen=True)
class Opened:
    frame: Frame
    slide: Slide | None
    bank: Bank | None

    def base_layer(self) -> LayerData:
        if self.slide:
            return slide_data(self.frame, self.slide)
        assert self.bank
        return thumbnail_data(self.frame, self.bank.view)


def is_bank_path(path: Path) -> bool:
    return SUFFIX in (suffix.lower() for suffix in path.suffixes[-2:])


def open_file(path: Path, mpp: float | None = None, scene: int | None = None) -> Opened:
    """Scene 0 is all of them. Without one, a scene that has a bank comes before all of them without."""
    path, slide, bank = slide_path(path), None, None
    if is_bank_path(path):
        bank = Bank(path)
        with suppress(SlideBankError):  # a bank can be browsed without its slide
            slide = bank.open_slide()
    else:
        slide = open_slide(path, mpp=mpp, scene=scene or None)
        if scene is None and len(slide.scenes) > 1 and (with_bank := open_where(path, find_bank, mpp=mpp)):
            slide.close()
            slide = with_bank
        if found := find_bank(slide):
            bank = Bank(found)
            bank.remember_slide(slide)
    if bank and not (slide and mpp and slide.mpp != bank.view.settings.mpp):
        return Opened(Frame(path, bank.view.settings.mpp, bank.view.slide.offset), slide, bank)
    assert slide  # a bank built at another pixel size is left aside until it is rebuilt
    return Opened(Frame(path, slide.mpp, slide.offset), slide, None)
