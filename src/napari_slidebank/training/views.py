"""Views of a batch of tiles as another lab, scanner or file would give them, for the tissue network's fit.

Unlike the crops of augment.py, they are made on the fit's device, and what is computed on a view can be turned back
onto its tile. Images are channels first, from 0 to 1.
"""

import math
from typing import NamedTuple

import torch
from torch.nn import functional

from .labels import FIELD_PX, TILE_PX

SCALE_SPREAD = 0.17  # as a log; many scans state no pixel size, or a wrong one
STAINS = ((0.65, 0.70, 0.29), (0.07, 0.99, 0.11), (0.27, 0.57, 0.78))  # Ruifrok and Johnston 2001
YCBCR = ((0.299, 0.587, 0.114), (-0.1687, -0.3313, 0.5), (0.5, -0.4187, -0.0813))
UNMIX, FROM_YCBCR = (torch.tensor(rows).inverse().tolist() for rows in (STAINS, YCBCR))


class View(NamedTuple):
    pixels: torch.Tensor  # images x rows x columns x 3, from 0 to 255
    own: torch.Tensor  # 1 where the view shows its own tile
    from_tile: torch.Tensor  # affine maps from a place in the tile to that in the view

    def on_tile(self, values: torch.Tensor, side: int, outside: str = "border") -> torch.Tensor:
        """Turns what was computed on the view back to the tile's own frame."""
        grid = functional.affine_grid(self.from_tile, [len(values), 1, side, side], align_corners=False)
        return functional.grid_sample(values.float(), grid, padding_mode=outside, align_corners=False)


def _uniform(like: torch.Tensor, low: float, high: float, channels: int = 1) -> torch.Tensor:
    return low + (high - low) * torch.rand(len(like), channels, 1, 1, device=like.device)


def _factor(like: torch.Tensor, spread: float, channels: int = 1) -> torch.Tensor:
    return (spread * torch.randn(len(like), channels, 1, 1, device=like.device).clamp(-2.5, 2.5)).exp()


def _sometimes(chance: float, changed: torch.Tensor, images: torch.Tensor) -> torch.Tensor:
    return torch.where(_uniform(images, 0, 1) < chance, changed, images)


def _mix_channels(matrix: torch.Tensor, images: torch.Tensor) -> torch.Tensor:
    return (matrix[..., None, None] * images[:, None]).sum(dim=2)


def _turned(tiles: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    quarters = _uniform(tiles, 0, 4)
    angle = _sometimes(0.5, quarters, quarters.floor()).flatten() * math.pi / 2
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    stretch = (FIELD_PX / TILE_PX * _factor(tiles, SCALE_SPREAD) * _factor(tiles, 0.04, 2)).view(-1, 2, 1)
    stretch[:, 0] *= torch.where(_uniform(tiles, 0, 1) < 0.5, -1, 1).view(-1, 1)
    shift, back = _uniform(tiles, -0.1, 0.1, 2).view(-1, 2, 1), (turn / stretch).mT
    size = [len(tiles), 3, FIELD_PX, FIELD_PX]
    grid = functional.affine_grid(torch.cat([stretch * turn, shift], 2), size, align_corners=False)
    images = functional.grid_sample(tiles, grid, "bicubic", "reflection", align_corners=False)
    return images.clamp(0, 1), torch.cat([back, -back @ shift], 2)


def _restained(images: torch.Tensor) -> torch.Tensor:
    density = -(images * (255 / 245)).clamp(0.01, 1).log()
    tissue = density[:, 1:2] > 0.25
    depth = ((density * tissue).mean(dim=(2, 3), keepdim=True) + 0.02) / (tissue.float().mean((2, 3), True) + 0.04)
    density = _sometimes(0.4, density * (depth.roll(1, 0) / depth).clamp(0.45, 2.2) ** 0.75, density)
    stains, unmix = (images.new_tensor(rows) for rows in (STAINS, UNMIX))
    others = stains + 0.06 * torch.randn(len(images), 3, 3, device=images.device)
    strength = (_factor(images, 0.2, 3) * _factor(images, 0.2)).view(-1, 3, 1)
    density = _mix_channels((unmix @ (strength * others)).mT, density).clamp(min=0)
    stained = (-(density ** _factor(images, 0.12))).exp()
    grey = stained.mean(dim=1, keepdim=True)
    stained = torch.lerp(grey, stained, _uniform(images, 0.6, 1.3))
    stained = _sometimes(0.2, stained + (1 - stained) * _uniform(images, 0.05, 0.4), stained)
    white = _uniform(images, 0.88, 1.02) * _factor(images, 0.015, 3)
    return _sometimes(0.9, (stained * white).clamp(0, 1), images)


def _blurred(images: torch.Tensor, sigma: torch.Tensor) -> torch.Tensor:
    """By a Gaussian of each image's own width."""
    steps = torch.arange(-3, 4, device=images.device)
    kernel = (-0.5 * (steps / sigma.view(-1, 1)) ** 2).softmax(dim=1).repeat_interleave(3, 0)
    planes = functional.pad(images, (3, 3, 3, 3), "reflect").flatten(0, 1)[None]
    planes = functional.conv2d(planes, kernel[:, None, None], groups=len(kernel))
    return functional.conv2d(planes, kernel[:, None, :, None], groups=len(kernel)).reshape(images.shape)


def _compressed(images: torch.Tensor) -> torch.Tensor:
    """As JPEG does it: colors at half the resolution, and the cosines of each 8 x 8 block rounded."""
    steps = torch.arange(8, device=images.device)
    cosines = (math.pi / 8 * steps[:, None] * (steps + 0.5)).cos() * torch.where(steps > 0, 0.5, 8**-0.5)[:, None]
    basis = torch.kron(cosines, cosines)[..., None, None]
    step = (12 + 7 * (steps[:, None] + steps)).view(1, 64, 1, 1) / 255 * _uniform(images, 0.15, 1.5)

    def rounded(planes: torch.Tensor, step: torch.Tensor) -> torch.Tensor:
        blocks = functional.conv2d(functional.pixel_unshuffle(planes, 8), basis)
        return functional.pixel_shuffle(functional.conv2d((blocks / step).round() * step, basis.transpose(0, 1)), 8)

    forth, back = (images.new_tensor(rows) for rows in (YCBCR, FROM_YCBCR))
    luma, *colors = _mix_channels(forth, images).split(1, dim=1)
    colors = [rounded(functional.avg_pool2d(one, 2), 1.5 * step) for one in colors]
    color = functional.interpolate(torch.cat(colors, 1), scale_factor=2.0, mode="bilinear")
    return _mix_channels(back, torch.cat([rounded(luma, step), color], 1))


def _beyond_a_line(images: torch.Tensor) -> torch.Tensor:
    steps = torch.linspace(-0.5, 0.5, FIELD_PX, device=images.device)
    angle, rows, cols = _uniform(images, 0, 2 * math.pi), steps[:, None], steps
    across, along = rows * angle.cos() + cols * angle.sin(), cols * angle.cos() - rows * angle.sin()
    return across + 0.08 * (_uniform(images, 3, 14) * along).sin() > _uniform(images, 0.1, 0.4)


def view_of(tiles: torch.Tensor) -> View:
    """From RGB bytes of tiles x rows x columns x 3."""
    images, from_tile = _turned(tiles.permute(0, 3, 1, 2).contiguous() / 255)
    # Some views end at other tissue or at glass. In the data itself, mostly benign tissue ends at glass.
    covered = _beyond_a_line(images) & (_uniform(images, 0, 1) < 0.35)
    cover = _sometimes(0.4, _uniform(images, 0.92, 1).expand_as(images), images.roll(2, 0))
    images = _restained(torch.where(covered, cover, images))
    soft, draw = _blurred(images, _uniform(images, 0.4, 1.3)), _uniform(images, 0, 1)
    sharp = images + (images - soft) * _uniform(images, 0.3, 1.8)
    images = torch.where(draw < 0.35, soft, torch.where(draw > 0.65, sharp, images))
    noisy, compressed = (
        torch.randperm(len(images), device=tiles.device)[: round(share * len(images))] for share in (0.3, 0.4)
    )
    images[noisy] += torch.randn_like(images[noisy]) * _uniform(images[noisy], 0, 0.03)
    images[compressed] = _compressed(images[compressed].clamp(0, 1))
    return View((255 * images.clamp(0, 1)).permute(0, 2, 3, 1).contiguous(), (~covered).float(), from_tile)
