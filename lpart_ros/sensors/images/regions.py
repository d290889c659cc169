"""Parts of a frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError
from lpart_ros.sensors.images.sizes import Size


@dataclass(frozen=True)
class Region:
    """A box in a frame, in pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float, turn: float = 0) -> Region:
        """Return the upright box around a centre, or around a box there that is turned."""
        along, across = abs(math.cos(turn)), abs(math.sin(turn))
        width, height = along * width + across * height, across * width + along * height
        return cls(round(x - width / 2), round(y - height / 2), round(width), round(height))

    @classmethod
    def from_message(cls, box: Any) -> Region:
        """Read a `sensor_msgs` RegionOfInterest."""
        return cls(box.x_offset, box.y_offset, box.width, box.height)

    @property
    def centre(self) -> tuple[float, float]:
        """Its x and y."""
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> Size:
        """Its width and height."""
        return self.width, self.height

    @property
    def area(self) -> int:
        """Its number of pixels."""
        return self.width * self.height

    def shared(self, other: Region) -> int:
        """Return the number of pixels that lie in both."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(across, 0) * max(down, 0)

    def iou(self, other: Region) -> float:
        """Return the intersection over the union."""
        shared = self.shared(other)
        return shared / max(self.area + other.area - shared, 1)

    def holds(self, x: float, y: float) -> bool:
        """Return whether a point lies in it."""
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def meets(self, size: Size) -> bool:
        """Return whether any of it lies in a frame."""
        sides = (self.x, self.width, size[0]), (self.y, self.height, size[1])
        return all(max(start, 0) < min(start + length, end) for start, length, end in sides)

    def within(self, size: Size) -> Region:
        """Return the part of it that lies in a frame."""
        if not self.meets(size):
            raise InputError(
                f"the {self.width}×{self.height} region at ({self.x}, {self.y}) has no pixel in "
                f"the {size[0]}×{size[1]} frame"
            )
        x, y = max(self.x, 0), max(self.y, 0)
        right, bottom = min(self.x + self.width, size[0]), min(self.y + self.height, size[1])
        return Region(x, y, right - x, bottom - y)

    def mapped(self, old: Region, new: Region) -> Region:
        """Return the region that is to `new` as this one is to `old`."""
        across, down = new.width / old.width, new.height / old.height
        x, y = new.x + across * (self.x - old.x), new.y + down * (self.y - old.y)
        width, height = max(1, round(across * self.width)), max(1, round(down * self.height))
        return Region(round(x), round(y), width, height)

    def cut(self, frame: Pixels) -> Pixels:
        """Return its pixels. Where it leaves the frame, they are grey."""
        inside = self.within(size_of(frame))
        part = frame[inside.y : inside.y + inside.height, inside.x : inside.x + inside.width]
        top, left = inside.y - self.y, inside.x - self.x
        bottom, right = self.height - inside.height - top, self.width - inside.width - left
        margins = top, bottom, left, right
        padded = cv2.copyMakeBorder(part, *margins, cv2.BORDER_CONSTANT, value=(128,) * 3)
        return np.asarray(padded, np.uint8)


def size_of(frame: Pixels) -> Size:
    """Return a frame's width and height."""
    return frame.shape[1], frame.shape[0]
