"""A camera's frame as searches and tracks see it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from lpart_ros.arrays import Floats, Pixels, unit
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import FrameDecoder, Region, Size, frame_size, size_of
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.clock import MAX_CLOCKS
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.flow import Grey

MAX_GAP = SECOND  # After a longer gap, a frame has nothing to do with the one before.
MIN_COSINE = 0.7  # Between the vectors of two frames of one take,
MIN_CORRELATION = 0.5  # and between their thumbnails.
THUMBNAIL = 16, 12


@dataclass(frozen=True, eq=False)
class Shot:
    """The scene of one frame. Regions in it count from the scene's corner."""

    observation: Observation
    sample: Sample
    scene: Region
    size: Size
    """Of the camera's frame."""
    is_remote: bool
    """Whether it is a fleet's, of which only some bring more than the encoder's small picture."""
    clocks: tuple[int, ...]
    """The latest different offsets of the stream's stamps, up to this frame's."""

    @classmethod
    def of(
        cls,
        observation: Observation,
        sample: Sample,
        decoder: FrameDecoder | None,
        last: Shot | None,
    ) -> Shot:
        """Return the shot that follows another."""
        if decoder and observation.message is not None:
            scene = decoder.field(size := frame_size(observation.message))
        elif place := observation.frame or last:
            scene, size = place.scene, place.size
        else:
            scene = Region(0, 0, *(size := size_of(sample.picture)))
        clocks = tuple(dict.fromkeys((sample.offset, *(last.clocks if last else ()))))
        # A copy keeps the frame for a search, whatever becomes of the observation.
        return cls(replace(observation), sample, scene, size, not decoder, clocks[:MAX_CLOCKS])

    @property
    def time(self) -> int:
        """Its stream time."""
        return self.observation.time

    @cached_property
    def pixels(self) -> Pixels:
        """The scene, at the camera's resolution."""
        if not self.observation.has_frame:
            return np.asarray(cv2.resize(self.sample.picture, self.scene.size), np.uint8)
        whole = self.observation.whole()
        return whole if self.scene.size == self.size else self.scene.cut(whole)

    @cached_property
    def grey(self) -> Grey:
        """The scene, for optical flow."""
        return Grey.of(self.sample.picture if self.is_remote else self.pixels, self.scene.size)

    def gap_after(self, other: Shot) -> int:
        """Return the time since an earlier shot. A leap to a new clock may be a real gap."""
        is_known = self.sample.offset in other.clocks
        leap = 0 if is_known else self.sample.offset - other.sample.offset
        return self.time - other.time + max(leap, 0)

    def follows(self, other: Shot) -> bool:
        """Return whether no cut lies between an earlier shot and this one."""
        if self.time - other.time > MAX_GAP or self.scene != other.scene:
            return False
        cosine = unit(self.sample.vector) @ unit(other.sample.vector)
        ours, theirs = _thumbnail(self.sample.picture), _thumbnail(other.sample.picture)
        # The added 1 keeps two flat pictures from being compared by their noise.
        correlation = (np.mean(ours * theirs) + 1) / (ours.std() * theirs.std() + 1)
        return bool(cosine >= MIN_COSINE and correlation >= MIN_CORRELATION)

    def repeats(self, other: Shot) -> bool:
        """Return whether it shows just what another shot does, and in no more detail."""
        is_sharper = self.observation.has_frame and not other.observation.has_frame
        is_same = np.array_equal(self.sample.vector, other.sample.vector)
        return is_same and self.scene == other.scene and not is_sharper

    def to_frame(self, region: Region) -> Region:
        """Return the part of a region that lies in the scene, in the camera's pixels."""
        part = region.within(self.scene.size)
        return replace(part, x=part.x + self.scene.x, y=part.y + self.scene.y)


def _thumbnail(picture: Pixels) -> Floats:
    small = cv2.resize(picture, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(small - small.mean((0, 1)))
