"""Gives a matched label to the learner, with its frames or its sound at the sensor's quality."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

from lpart_ros.errors import InputError
from lpart_ros.learner import Learner
from lpart_ros.recognition.records import Capture, Sample, diverse
from lpart_ros.sensors.images import Region
from lpart_ros.stream.feeds import NO_FRAME, Observation
from lpart_ros.stream.frame_buffer import FrameBuffer
from lpart_ros.stream.matcher import Match
from lpart_ros.stream.outcomes import Taught
from lpart_ros.stream.sampler import Sampler
from lpart_ros.stream.sound_buffer import SoundBuffer

FRAMES_PER_BOX = 3  # Of a label that has a box and a duration.


class LabelTeacher:
    """Teaches the labels of one stream."""

    def __init__(
        self,
        learner: Learner,
        sampler: Sampler,
        buffer: FrameBuffer | SoundBuffer,
        encode: Callable[[Observation], Sample],
        robot: str = "",
    ) -> None:
        """`encode` gives the sample of an observation that was skipped."""
        self._learner, self._sampler, self._buffer = learner, sampler, buffer
        self._encode, self._robot = encode, robot
        self._candidate: Observation | None = None
        self._asked: WeakKeyDictionary[Sample, Capture] = WeakKeyDictionary()

    def hold(self, observation: Observation) -> None:
        """Keep the frame that the next question may ask about."""
        self._candidate = copy(observation)

    def ask(self, sample: Sample) -> None:
        """Keep the capture of that question, for as long as the question is open."""
        if self._candidate and sample in self._candidate.samples:
            (self._asked[sample],) = self._buffer.captures({sample: self._candidate})
        self._candidate = None

    def teach(
        self, match: Match, references: Callable[[Sample], Sequence[Capture]] | None = None
    ) -> Taught:
        """Store a label, and return the answer to it.

        For a label with no box, `references` gives the frames to compare its sample with.
        """
        label, observations = match.label, match.observations
        if match.error:
            return Taught(label.text, label.stamp, error=match.error)
        asked = self._asked.get(observations[0].samples[0]) if observations[0].samples else None
        try:
            if label.region:
                named = self._boxes(label.region, observations, asked)
            else:
                named = self._samples(observations)
            is_answer = asked and len(observations) == 1 and not label.region
            captures = [asked] if asked and is_answer else self._buffer.captures(named)
            samples = list(named)
            if references and not label.region:
                captures += references(diverse(samples, 1)[0])
            label_id = self._learner.teach(samples, label.text, captures, self._robot)
        except InputError as error:
            return Taught(label.text, label.stamp, error=str(error))
        first, duration = samples[0], samples[-1].time - samples[0].time
        return Taught(
            label.text, first.stamp, first.frame_id, label_id, duration=duration, time=first.time
        )

    def _samples(self, observations: Sequence[Observation]) -> dict[Sample, Observation]:
        """Return the observations' samples. If all were skipped, one is encoded and learnt now."""
        if named := {sample: one for one in observations for sample in one.samples}:
            return named
        kept = [observation for observation in observations if observation.read] or observations
        try:
            sample = self._encode(middle := kept[len(kept) // 2])
        except InputError as error:
            noun = "frame" if isinstance(self._buffer, FrameBuffer) else "sound"
            raise InputError(f"that {noun} cannot be taught: {error}") from None
        self._learner.learn(sample)
        return {sample: middle}

    def _boxes(
        self, box: Region, observations: Sequence[Observation], asked: Capture | None
    ) -> dict[Sample, Observation]:
        """Return a box's samples, in a few of its frames. It is cut off at the scene's edge."""
        if not isinstance(self._buffer, FrameBuffer):
            raise InputError("a sound has no regions; leave the label's empty")
        if asked:
            observations[0].frame = asked.frame
        kept = [one for one in observations if one.has_frame] or observations[-1:]
        named = {}
        for observation in kept[:: -(-len(kept) // FRAMES_PER_BOX)]:
            if not (frame := self._buffer.frame(observation)):
                raise InputError(observation.fault or NO_FRAME)
            inside = _inside(box.within(frame.size), frame.scene)
            observation = replace(observation, frame=frame)
            (sample,) = self._sampler.cut(observation, observation.whole(), [inside])
            named[sample] = observation
        return named


def _inside(box: Region, scene: Region) -> Region:
    shifted, size = replace(box, x=box.x - scene.x, y=box.y - scene.y), (scene.width, scene.height)
    if not shifted.meets(size):
        raise InputError("the label's region lies outside roi, and nothing outside roi is stored")
    part = shifted.within(size)
    return replace(part, x=part.x + scene.x, y=part.y + scene.y)
