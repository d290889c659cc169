"""From the pixels in which a detector gives its boxes to those of the frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lpart_ros.errors import InputError
from lpart_ros.sensors.images import Region, Size
from lpart_ros.settings import DetectorSettings

OVERHANG = 1.1  # A box may end so far out, as a multiple of the frame's width or height.
PATIENCE = 5  # Messages with boxes, after which a doubt about their pixels is reported.
ADVICE = (
    "set detector.resize to letterbox, pad or stretch, with detector.width and detector.height; "
    "or to none, if the boxes are in the frame's pixels"
)


class MappedBoxes(NamedTuple):
    """Boxes in the frame's pixels."""

    regions: list[Region]
    is_trusted: bool = True
    """Whether their crops may be learnt."""
    warning: str = ""


class BoxMapper:
    """No message says which pixels its boxes are in. The settings do, or else the boxes must."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self._has_left_frame = self._has_left_network = False
        self._count = 0

    def map(self, boxes: Sequence[Region], frame: Size, is_isaac: bool) -> MappedBoxes:
        """Take the boxes of the next message."""
        if self._settings.resize == "none" or not boxes:
            return MappedBoxes(list(boxes))
        if self._settings.resize != "auto":
            return MappedBoxes([self._undo_resize(box, frame) for box in boxes])
        if is_isaac and frame != (self._settings.width, self._settings.height):
            raise InputError(f"Isaac ROS gives boxes in its network's pixels; {ADVICE}")
        return MappedBoxes(list(boxes), *self._check(boxes, frame))

    def _undo_resize(self, box: Region, frame: Size) -> Region:
        settings, (x, y) = self._settings, box.centre
        across, down = frame[0] / settings.width, frame[1] / settings.height
        if settings.resize != "stretch":
            across = down = max(across, down)
        x, y = x * across, y * down
        if settings.resize == "letterbox":
            x -= (settings.width * across - frame[0]) / 2
            y -= (settings.height * down - frame[1]) / 2
        return Region.around(x, y, box.width * across, box.height * down)

    def _check(self, boxes: Sequence[Region], frame: Size) -> tuple[bool, str]:
        """Trust boxes that stay in the frame, once they have been where no network's could be."""
        ends = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
        network = self._settings.width, self._settings.height
        self._count += 1
        if _exceeds(ends, frame):
            self._has_left_frame = True
            cause = f"one ends outside the {frame[0]}×{frame[1]} frame"
            return False, f"the boxes are named but no longer learnt, since {cause}; {ADVICE}"
        self._has_left_network |= _exceeds(ends, network)
        if self._has_left_network or not _exceeds(frame, network):
            return not self._has_left_frame, ""
        cause = f"all lie in the top left {network[0]}×{network[1]} of the frame"
        warning = f"the boxes are named but not yet learnt, since {cause}; {ADVICE}"
        return False, warning if self._count == PATIENCE else ""


def _exceeds(size: Size, limit: Size) -> bool:
    return size[0] > OVERHANG * limit[0] or size[1] > OVERHANG * limit[1]
