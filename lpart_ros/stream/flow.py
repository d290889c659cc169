"""Moves a thing's box from one frame to the next, by sparse optical flow."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from lpart_ros.arrays import Pixels
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.sensors.images import Region, Size

WIDTH = 640  # Wider frames are shrunk.
GRID = 7  # A box is followed by the points of such a grid that lie on its thing.
WINDOW = 15, 15
MAX_ERROR = 1.5  # Pixels by which a point may miss its start, when it is followed there and back.
MIN_POINTS, MIN_SHARE = 4, 0.35  # With fewer points that return, the flow has failed.
MAX_ZOOM = 1.15  # From one frame to the next.


@dataclass(frozen=True, eq=False)
class Grey:
    """A frame in grey, and how many of its pixels make one of the camera's."""

    pixels: Pixels
    scale: float

    @classmethod
    def of(cls, picture: Pixels, scene: Size) -> Grey:
        """Convert a picture of a scene that has this size in the camera's frame."""
        width, height = scene
        scale = min(WIDTH / max(width, height), 1)
        size = max(round(scale * width), 1), max(round(scale * height), 1)
        return cls(np.asarray(cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size)), scale)


def carry(mask: Mask, before: Grey, after: Grey) -> Mask | None:
    """Return a mask where its thing has gone, or None if that cannot be told.

    This is the median flow of Kalal et al. (2010), with its forward-backward check.
    """
    box = mask.region
    cells = np.argwhere(mask.within(box, (GRID, GRID)) > 0.5)[:, ::-1]
    if len(cells) < MIN_POINTS or before.pixels.shape != after.pixels.shape:
        return None
    corner, sides = np.array([box.x, box.y]), np.array([box.width, box.height])
    start = (before.scale * (corner + (cells + 0.5) / GRID * sides)).astype(np.float32)
    end, went, _ = cv2.calcOpticalFlowPyrLK(
        before.pixels, after.pixels, start, None, winSize=WINDOW
    )
    back, came, _ = cv2.calcOpticalFlowPyrLK(after.pixels, before.pixels, end, None, winSize=WINDOW)
    good = (went * came > 0).ravel() & (np.linalg.norm(back - start, axis=1) < MAX_ERROR)
    if good.sum() < max(MIN_POINTS, MIN_SHARE * len(start)):
        return None
    start, end = start[good] / before.scale, end[good] / before.scale
    zoom = np.clip(np.median(pdist(end) / pdist(start)), 1 / MAX_ZOOM, MAX_ZOOM)
    centre = np.median(end - zoom * (start - box.centre), axis=0)
    moved = Region.around(*centre.tolist(), *np.maximum(zoom * sides, 1).tolist())
    return Mask(moved, mask.flags)
