"""Finds what stands out in a picture, whatever it is."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from lpart_ros.arrays import Floats, Pixels, unit
from lpart_ros.encoders import Encoder
from lpart_ros.recognition.calibration import Calibration
from lpart_ros.recognition.pictures.masks import Flags, resized

FITTED_MODEL = "facebook/dinov2-small"  # `objectness` has a weight for each axis of its patches.
REACH = 0.08  # A step to a patch that is less similar by this much is e times rarer.
PERSISTENCE = 0.97  # The chance that a walk goes on.
EXTENT = 0.65  # A blob reaches as far as this share of its peak salience.
MIN_PATCHES = 3
CHANGE = 12.0  # The grey levels by which a patch's pixels must differ, on average, to have changed.
NOISE = 4.0  # If most patches differ by more, it is the camera that has moved.


@dataclass(frozen=True, eq=False)
class Blob:
    """Connected patches that stand out."""

    flags: Flags
    features: dict[str, float]
    """How it lies in the picture."""
    mean: Floats
    """Its mean patch."""

    def log_odds(self, encoder: Encoder) -> float:
        """Return the log odds that the picture was taken of this blob, and not of a place."""
        layout = Calibration.load("blob layout").log_odds(self.features)
        return layout + float(objectness(self.mean, encoder))


def objectness(patches: Floats, encoder: Encoder) -> Floats:
    """Return the log odds that patches show a nearby thing, and not a place or a hand."""
    if encoder.name != FITTED_MODEL:
        return np.zeros(patches.shape[:-1], np.float32)
    model = Calibration.load("objectness")
    return np.asarray(patches @ np.array(list(model.weights.values()), np.float32) + model.bias)


def border(shape: tuple[int, ...]) -> Flags:
    """Return the outermost patches of a grid."""
    return np.pad(np.zeros((shape[0] - 2, shape[1] - 2), bool), 1, constant_values=True)


def salience(grid: Floats, background: Flags) -> Floats:
    """Return, for each patch, the chance that a random walk from it never reaches the background.

    The walk steps between similar patches. It stays long on a thing that is held up, but soon
    leaves the hand, which reaches the picture's border.
    """
    patches = grid.reshape(-1, grid.shape[-1])
    patches = unit(patches - 0.5 * patches.mean(0))
    steps = np.exp((patches @ patches.T - 1) / REACH)
    np.fill_diagonal(steps, 0)
    free = ~background.ravel()
    steps = (steps / steps.sum(1, keepdims=True))[np.ix_(free, free)]
    chances = np.zeros(len(patches), np.float32)
    system = np.eye(len(steps)) - PERSISTENCE * steps
    chances[free] = np.linalg.solve(system, np.full(len(steps), 1 - PERSISTENCE))
    return chances.reshape(background.shape)


def blobs(grid: Floats, background: Flags, most: int, prior: Floats | float = 1) -> list[Blob]:
    """Return the blobs that stand out. Large and central ones come first."""
    chances = salience(grid, background)
    offsets = (np.indices(chances.shape) + 0.5) / np.array(chances.shape)[:, None, None] - 0.5
    weighed = chances * prior
    peak = np.sort(weighed.ravel())[-int(np.clip((~background).sum() // 12, 2, 8))]
    pieces, count = ndimage.label(weighed > EXTENT * peak)
    merit = weighed * np.exp(-np.square(offsets).sum(0) / 0.12)
    found = []
    for piece in np.argsort(-np.bincount(pieces.ravel(), merit.ravel(), count + 1)[1:])[:most] + 1:
        flags = pieces == piece
        around = ~ndimage.binary_dilation(flags)
        if flags.sum() >= MIN_PATCHES:
            mean = unit(grid[flags].mean(0))
            features = {
                "salience": -np.log(1.05 - chances[flags].mean()),
                "clutter": chances[around].mean(),
                "likeness to surroundings": mean @ unit(grid[around].mean(0)),
                "offset": np.linalg.norm(offsets[:, flags].mean(1)),
            }
            found.append(Blob(flags, {name: float(x) for name, x in features.items()}, mean))
    return found


def changed_patches(picture: Pixels, other: Pixels, shape: tuple[int, ...]) -> Flags | None:
    """Return where two pictures differ, if they are from a camera that has not moved."""
    size = 7 * shape[0], 7 * shape[1]
    ours, theirs = (cv2.blur(resized(one, size), (3, 3)) for one in (picture, other))
    exposure = np.median((ours.sum(2) + 30) / (theirs.sum(2) + 30))
    differences = resized(abs(ours - exposure * theirs).max(2), shape)
    changed = differences > CHANGE
    is_usable = changed.sum() >= MIN_PATCHES and np.median(differences) <= NOISE
    return np.asarray(ndimage.binary_fill_holes(changed)) if is_usable else None
