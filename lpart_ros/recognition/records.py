"""What a recognition is given: samples from the stream, and the records of labels.

Stamps are nanoseconds. Regions are in the pixels of the camera's frame.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders.inputs import Input, Signal, SoundInput
from lpart_ros.errors import InputError
from lpart_ros.recognition.media import Clip, Frame
from lpart_ros.recognition.sounds.segments import Segment
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND

SAMPLES_PER_LABEL = 8

Role = Literal["named", "reference", "followed"]
"""Why a label keeps a capture.

- `named`: the teacher gave the name to it.
- `reference`: a frame with no label from which the region is inferred, such as the view before
  the thing appeared.
- `followed`: a later view of the thing, from tracking.
"""


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame, a box in a frame, or a window of sound, with what the encoder made of it."""

    id: str
    source: str
    stamp: int
    frame_id: str
    vector: Floats
    encoder: str
    """The identity of the encoder that made `vector`."""
    picture: Pixels
    """The encoder's input."""
    region: Region | None = None
    sound: Sound | None = None
    segment: Segment | None = None
    """For a window of a stream: the sound that it is part of, so far."""
    offset: int = 0
    """Its stamp minus its `time`."""

    @property
    def time(self) -> int:
        """Its stream time, which is steady even where the sensor's stamps are not."""
        return self.stamp - self.offset


@dataclass(frozen=True, eq=False)
class Capture:
    """One frame or one sound that a label keeps, at the sensor's quality."""

    role: Role
    stamp: int
    """The frame's stamp, or that of the clip's start."""
    media: Frame | Clip
    region: Region | None = None
    """Where the thing is, if that is known. `frame.to_picture` gives it in the stored picture."""

    @classmethod
    def of(cls, sample: Sample) -> Capture:
        """Return a named capture of a sample, when there is nothing of better quality."""
        if sample.sound:
            length = len(sample.sound.samples) * SECOND // sample.sound.rate
            return cls("named", sample.stamp - length, Clip.of(sample.sound))
        if sample.region:
            raise ValueError("a label of a box needs a capture of its frame")
        return cls("named", sample.stamp, Frame.of(sample.picture))

    @property
    def frame(self) -> Frame:
        """The media of a camera's capture."""
        if not isinstance(self.media, Frame):
            raise InputError("this label is of a sound, not of an image")
        return self.media

    @property
    def clip(self) -> Clip:
        """The media of a microphone's capture."""
        if not isinstance(self.media, Clip):
            raise InputError("this label is of an image, not of a sound")
        return self.media


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelInfo:
    """A label without its captures."""

    id: str
    name: str
    time: float = 0.0
    """When it was given, in seconds since 1970."""
    robot: str = ""
    """In a fleet, the robot that gave it."""
    stamp: int = 0
    frame_id: str = ""
    """The header of the first named capture."""
    region: Region | None = None
    """The thing that it names, in the first named capture. None for the scene, or a sound."""
    region_given: bool = False
    """Whether the teacher said that. If not, it is the recognition's last report."""
    capture_count: int = 0

    @property
    def is_boxed(self) -> bool:
        """Whether the teacher drew a box around a thing."""
        return self.region_given and self.region is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelRecord(LabelInfo):
    """All that a label holds. What it taught can be rebuilt from this, with any encoder."""

    captures: tuple[Capture, ...] = ()
    """The most typical named one is first. A label that was recovered from a memory has none."""
    vectors: Floats | None = None
    """A cache: the vector of each of its `signals`."""
    encoder: str = ""
    """The identity of the encoder that made `vectors`."""

    @classmethod
    def of(
        cls,
        samples: Sequence[Sample],
        captures: Sequence[Capture],
        label_id: str,
        name: str,
        robot: str,
    ) -> LabelRecord:
        """Return the record of a label that is given now. See `Learner.teach`."""
        chosen = diverse(samples)
        named = [one for one in captures if one.role == "named"] or list(map(Capture.of, chosen))
        first, others = named[0], [one for one in captures if one.role != "named"]
        if first.region and first.region == first.frame.scene:  # It names the scene.
            named = [replace(one, region=None) for one in named]
        return cls(
            id=label_id,
            name=name,
            time=time.time(),
            robot=robot,
            stamp=chosen[0].stamp,
            frame_id=chosen[0].frame_id,
            region=named[0].region,
            region_given=first.region is not None,
            capture_count=len(named) + len(others),
            captures=(*named, *others),
            vectors=np.array([sample.vector for sample in chosen], np.float32),
            encoder=chosen[0].encoder,
        )

    @property
    def info(self) -> LabelInfo:
        """The label without its captures."""
        return LabelInfo(**{field.name: getattr(self, field.name) for field in fields(LabelInfo)})

    def with_role(self, role: Role) -> list[Capture]:
        """Return some of its captures."""
        return [capture for capture in self.captures if capture.role == role]

    def signals(self, preprocessing: Input) -> list[Signal]:
        """Return what was named: each scene, the inside of each given box, or each window."""
        named = self.with_role("named")
        if isinstance(preprocessing, SoundInput):
            return [sound for one in named for sound in one.clip.cut(preprocessing.window)]
        return [
            one.frame.to_picture(one.region).cut(one.frame.decode())
            if self.is_boxed and one.region
            else one.frame.decode()
            for one in named
        ]


def diverse(samples: Sequence[Sample], count: int = SAMPLES_PER_LABEL) -> list[Sample]:
    """Pick the most typical sample, and then each time the one farthest from those picked."""
    vectors = np.array([sample.vector for sample in samples])
    picked = [int(np.linalg.norm(vectors - vectors.mean(0), axis=1).argmin())]
    distances = np.full(len(samples), np.inf)
    while len(picked) < count:
        distances = np.minimum(distances, np.linalg.norm(vectors - vectors[picked[-1]], axis=1))
        if not distances.any():
            break
        picked.append(int(distances.argmax()))
    return [samples[index] for index in picked]
