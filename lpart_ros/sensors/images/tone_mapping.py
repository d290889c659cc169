"""Frames of more than 8 bits as frames of 8: depth on its fixed scale, and the rest exposed."""

from __future__ import annotations

import logging
from typing import Any

from numpy.typing import NDArray

from lpart_ros.arrays import Pixels
from lpart_ros.sensors.images.depth import DEPTH_ENCODINGS, looks_like_depth, shade
from lpart_ros.sensors.images.exposure import AutoExposure, Window
from lpart_ros.settings import ImageSettings

BY_CHANNELS = {1: "mono8", 2: "8UC2", 3: "bgr8", 4: "bgra8"}

log = logging.getLogger(__name__)


class ToneMapper:
    """Maps the frames of one camera alike, so it takes them in order."""

    def __init__(self, settings: ImageSettings | None = None) -> None:
        self._settings = settings or ImageSettings()
        self._exposure = AutoExposure()
        self._is_depth = {"depth": True, "intensity": False}.get(self._settings.content)

    def map(self, values: NDArray[Any], encoding: str, frame_id: str = "") -> tuple[Pixels, str]:
        """Return a frame in 8 bits, and its new encoding."""
        values = values.reshape(*values.shape[:2], -1)
        may_be_depth = encoding in DEPTH_ENCODINGS or (encoding == "mono16" and self._is_depth)
        if may_be_depth and self._holds_depth(values, frame_id):
            return shade(values), "mono8"
        if encoding.startswith(("rgb", "bayer")):
            encoding = encoding.replace("16", "8")
        else:
            encoding = BY_CHANNELS[values.shape[2]]
        window = Window(self._settings.black, self._settings.white)
        if not window.width:
            window = self._exposure.update(values[..., :3])
        return window.apply(values), encoding

    def _holds_depth(self, values: NDArray[Any], frame_id: str) -> bool:
        """Decide once, at the first frame that shows anything."""
        if self._is_depth is None:
            self._is_depth = looks_like_depth(values[..., 0], frame_id)
            if self._is_depth is False:
                log.warning("the frames look thermal or infrared; for depth, set image.content")
        return self._is_depth is not False
