"""A close look at a scene or a thing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from lpart_ros.arrays import Floats, Indices, Pixels, unit
from lpart_ros.encoders.protocol import Embedding
from lpart_ros.recognition.pictures.masks import resized

Codes = NDArray[np.int8]
"""Unit vectors, times `SCALE`."""

SCALE = 250
CENTRING = 0.7  # The share of a thing's mean patch that is taken off.
RIDGE = 1.5  # Holds the whitening back in directions that few patches have.
MIN_WEIGHT = 0.3  # A patch that the thing covers less of is left out.


@dataclass(frozen=True, eq=False)
class Look:
    """The patches of a scene, or those of a crop that are on a thing."""

    summary: Floats
    """Two unit rows: the encoder's vector, and the mean patch."""
    histogram: Floats
    """The roots of the colours' shares."""
    patches: Codes
    """Whitened within the look, so that a rare detail counts for more than a repeated texture."""
    weights: Floats
    places: Indices
    """Each patch's row and column."""
    colours: Floats
    """Each patch's a and b in Lab, scaled to one brightness, and a little of its lightness."""

    @classmethod
    def of(cls, embedding: Embedding, mask: NDArray[Any] | None = None) -> Look:
        """Return the look of a picture, or of the part of it that a mask covers."""
        grid = unit_patches(embedding)
        centring = 1 if mask is None else CENTRING  # A scene's mean says most about its light.
        mask = np.ones(grid.shape[:2]) if mask is None else mask
        weights = resized(mask, grid.shape) + 1e-4
        kept = weights >= min(MIN_WEIGHT, weights.max())
        mean = weights[kept] @ grid[kept] / weights[kept].sum()
        return cls(
            unit(np.array([embedding.vector, mean])),
            _histogram(embedding.picture, mask, grid.shape),
            encode(_whitened(unit(grid[kept] - centring * mean))),
            weights[kept],
            np.argwhere(kept),
            _chroma(_lab(embedding.picture, grid.shape)[kept]),
        )

    @property
    def saturation(self) -> float:
        """How colourful it is. Grey things agree in colour whatever they are."""
        chroma = np.linalg.norm(self.colours[:, :2], axis=1)
        return float(np.log(5 + np.average(chroma, weights=self.weights)))


def unit_patches(embedding: Embedding) -> Floats:
    """Return an embedding's patches with the length 1."""
    return unit(np.asarray(embedding.patches, np.float32))


def encode(vectors: Floats) -> Codes:
    """Return unit vectors in a quarter of the memory."""
    return np.clip(np.rint(SCALE * vectors), -127, 127).astype(np.int8)


def decode(codes: Codes) -> Floats:
    """Undo `encode`."""
    return np.asarray(codes * np.float32(1 / SCALE))


def _lab(picture: Pixels, shape: tuple[int, ...]) -> Floats:
    return np.asarray(cv2.cvtColor(resized(picture, shape) / 255, cv2.COLOR_RGB2Lab), np.float32)


def _histogram(picture: Pixels, mask: NDArray[Any], grid: tuple[int, ...]) -> Floats:
    shape = 4 * grid[0], 4 * grid[1]
    levels = ((_lab(picture, shape) + np.array([0, 80, 80])) / [25, 10, 10]).astype(int)
    bins = levels.clip(0, [3, 15, 15]) @ [16 * 16, 16, 1]
    counts = np.bincount(bins.ravel(), resized(mask, shape).ravel() + 1e-4, 4 * 16 * 16)
    counts = ndimage.gaussian_filter(counts.reshape(4, 16, 16), 0.6).ravel()
    return np.asarray(np.sqrt(counts / counts.sum()), np.float32)


def _chroma(lab: Floats) -> Floats:
    chroma = lab[:, 1:] * 70 / (lab[:, :1] + 20)
    # Cameras differ much in how vivid they make a colour, and little in its hue.
    chroma *= 50 / (30 + np.linalg.norm(chroma, axis=1, keepdims=True))
    return np.asarray(np.c_[chroma, 0.15 * lab[:, 0]], np.float32)


def _whitened(patches: Floats) -> Floats:
    variances, axes = np.linalg.eigh(patches @ patches.T)
    return unit((axes / np.sqrt(np.maximum(variances, 0) + RIDGE)) @ axes.T @ patches)
