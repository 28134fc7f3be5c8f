"""A section's own copy as the next cut might lie, with the true place of every point."""

import cv2
import numpy as np

from napari_slidebank.slide.stains import DAB, HEMATOXYLIN

GLASS = 243


class Warped:
    """Turned, stretched by 6% and bent by 1% of its size. `shrink` makes its pixels that much wider."""

    def __init__(self, pixels, degrees, mirrored=False, shrink=1.0):
        self._size, turn = np.array(pixels.shape[1::-1], float), np.radians(degrees)
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        self._linear = shrink * np.diag([-1.03 if mirrored else 1.03, 0.97]) @ rotation
        self._own = np.ceil(1.1 * np.abs(np.linalg.inv(self._linear)) @ self._size).astype(int)
        places = np.dstack(np.meshgrid(*map(np.arange, self._own))) + 0.5
        lookup = (self.to_original(places) - 0.5).astype(np.float32)
        smooth = cv2.GaussianBlur(pixels, (0, 0), shrink / 2)
        self.pixels = cv2.remap(smooth, lookup[..., 0], lookup[..., 1], cv2.INTER_LINEAR, borderValue=(GLASS,) * 3)

    def to_original(self, points):
        plain = (points - self._own / 2) @ self._linear.T
        return plain + self._size / 2 + 0.01 * self._size.max() * np.sin(6 * plain[..., ::-1] / self._size.max())

    def from_original(self, points):
        found = np.zeros(np.shape(points))
        for _ in range(20):
            found += (points - self.to_original(found)) @ np.linalg.inv(self._linear).T
        return found


def as_immunostain(pixels, brown=0.0):
    """A pale counterstain without the eosin. In the share `brown` of each pixel, nuclei take DAB."""
    brown = np.asarray(brown, np.float32)
    density = np.log10((GLASS + 1) / (pixels.astype(np.float32) + 1)).clip(0)
    nuclei = (density[..., 0] - 0.25 * density[..., 1]).clip(0)
    blue, dab = 0.05 * np.tanh(density[..., 1] * 10) + nuclei * (1 - brown / 2), 5 * (nuclei - 0.1).clip(0) * brown
    return (GLASS * 10 ** -(blue[..., None] * HEMATOXYLIN + dab[..., None] * DAB)).astype(np.uint8)


def beside(left, right, gap=100):
    height = max(len(left), len(right))
    pads = (((0, height - len(one)), (0, gap), (0, 0)) for one in (left, right))
    return np.hstack([np.pad(one, pad, constant_values=GLASS) for one, pad in zip((left, right), pads, strict=True)])


def cut_out(pixels, shape="disc"):
    """As the core of a tissue microarray, a bent needle core or a lobed piece, on glass."""
    y, x = np.mgrid[-1 : 1 : len(pixels) * 1j, -1 : 1 : pixels.shape[1] * 1j]
    turn = np.arctan2(y, x)
    inside = {
        "disc": np.hypot(x, y) < 0.9,
        "needle": (np.abs(y - 0.3 * x**2) < 0.17) & (np.abs(x) < 0.92),
        "lobed": np.hypot(x, y) < 0.72 + 0.1 * np.sin(2 * turn) + 0.08 * np.cos(3 * turn + 1),
    }[shape]
    return np.where(inside[..., None], pixels, np.uint8(GLASS))
