"""Joins a perceiver to a learner."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.learning.learner import Learner, Pupil
from lpart_ros.learning.perceiver import Perceiver, feed_for
from lpart_ros.learning.records import Event, Label, Outcome, Refused, Sample, Seen, Taught
from lpart_ros.learning.seeking import seek
from lpart_ros.sensors.images import FrameReader
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import ARLET, Settings
from lpart_ros.stream.box_mapping import BoxMapper
from lpart_ros.stream.camera_feed import CameraFeed
from lpart_ros.stream.detections import Detections, DetectionSynchronizer, learn_box, name_boxes
from lpart_ros.stream.events import Debouncer
from lpart_ros.stream.feeds import GRACE, Feed, Observation
from lpart_ros.stream.matcher import LabelMatcher, Match
from lpart_ros.stream.questions import QuestionSelector


class Pipeline:
    """`receive` and `label` only take input in, which is quick. `advance` does the work.

    A driver that advances after every message has each frame predicted. One that has fallen behind
    receives all that waits first, and only the newest frame is encoded.
    """

    def __init__(
        self, perceiver: Perceiver, learner: Pupil, settings: Settings, feed: Feed | None = None
    ) -> None:
        """Without a `feed`, take the messages of the sensor that suits the encoder."""
        self.perceiver = perceiver
        self.learner = learner
        self.feed = feed = feed or feed_for(perceiver.encoder.input, settings)
        self._matcher, is_moving = LabelMatcher(feed, settings), settings.encoder == ARLET
        self.decoder = feed.decoder if isinstance(feed, CameraFeed) else None
        self.can_prefetch = bool(self.decoder) and not (settings.max_rate or is_moving)
        """Whether it takes frames that were encoded ahead: it needs all, by a fixed encoder."""
        self.seeker: Learner | None = None
        """While this is set, its things are looked for in each frame."""
        self.latest: tuple[Observation, Seen] | None = None
        self._frames = FrameReader(settings.image)
        self._detections, self._mapper = DetectionSynchronizer(), BoxMapper(settings.detector)
        self._slot: int | None = None
        self._refusals: list[Refused] = []
        self._debouncer, self._questions = Debouncer(), QuestionSelector()
        self._newest: Observation | None = None
        self.skipped = 0
        """How many observations were passed over."""
        self.tune(settings)

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self._interval = SECOND / settings.max_rate if settings.max_rate else 0
        # A window of sound is long enough as it is, and a clap fills only one.
        self._debouncer.hold = round(settings.events.hold * SECOND) if self.feed.skips else 0
        self._debouncer.release = round(settings.events.release * SECOND)
        self._questions.interval = round(settings.question_interval * SECOND)

    def receive(self, message: Any, now: int) -> None:
        """Take an image or sound message that arrived at `now`."""
        try:
            for given in self._frames.read(message) if self.decoder else [message]:
                self._matcher.receive(given, now)
        except InputError as error:
            self._refusals.append(Refused(str(error)))

    def detect(self, detections: Detections) -> None:
        """Take a detector's boxes for one of the frames."""
        self._detections.add(detections)

    def label(self, label: Label, now: int) -> None:
        """Take a label that arrived at `now`. `advance` answers it, at once or later."""
        self._matcher.submit(label, now, self._questions.find(label.sample_id))

    def advance(self, now: int | None) -> Iterator[Outcome]:
        """Yield what happens next. A `now` of None says that the stream has ended."""
        while self._refusals:
            yield self._refusals.pop(0)
        feed, fresh = self.feed, self._matcher.fresh(now)
        due = [observation for observation in fresh if self._within_rate(observation.stamp)]
        chosen = set(due[-1:] if feed.skips else due)
        self.skipped += len(fresh) - len(chosen)
        for observation in fresh:
            yield from self._reach(observation.start)
            self._newest = observation
            if observation in chosen:
                yield from self._see(observation)
        yield from (
            self._debouncer.end() if self._matcher.has_stopped(now) else self._reach(feed.position)
        )
        yield from self._name_boxes()
        for match in self._matcher.settle(now):
            yield self._teach(match)
        if self.learner.learns and feed.position:
            yield from self._questions.reach(feed.position)

    def _see(self, observation: Observation) -> Iterator[Outcome]:
        try:
            for sample in self._perceive(observation):
                seen = Seen(sample, self.learner.predict(sample))
                self.latest = observation, seen
                yield seen
                yield from self._debouncer.see(seen)
                if self.learner.learns:
                    self._questions.see(seen, self.learner.influence)
                self.learner.learn(sample)
                if self.seeker and self.decoder:
                    yield seek(observation, seen, self.decoder, self.perceiver, self.seeker)
        except InputError as error:
            yield Refused(str(error))
            yield from self._debouncer.miss(observation.stamp)

    def _name_boxes(self) -> Iterator[Outcome]:
        try:
            if due := self._detections.take(self.feed.position, self._matcher.history):
                yield from name_boxes(*due, self._mapper, self.perceiver, self.learner)
        except InputError as error:
            yield Refused(str(error))

    def _reach(self, stamp: int) -> list[Event]:
        """Tell the debouncer of any jump back or silence since the newest observation."""
        gap = stamp - self._newest.stamp if self._newest else 0
        if gap < -GRACE:
            return self._debouncer.end()
        return [] if self.feed.skips else self._debouncer.pause(gap)

    def _within_rate(self, stamp: int) -> bool:
        """Admit one observation in each slot of 1/max_rate. Stamps decide, so a bag runs alike."""
        if not self._interval:
            return True
        slot, last = int(stamp // self._interval), self._slot
        self._slot = slot
        return slot != last

    def _perceive(self, observation: Observation) -> tuple[Sample, ...]:
        try:
            observation.samples = self.perceiver.perceive(observation)
        except InputError as error:
            self._matcher.history.release(observation, str(error))
            raise
        self._matcher.history.retire(observation)
        return observation.samples

    def _teach(self, match: Match) -> Taught:
        label = match.label
        if match.error:
            return Taught(label.text, label.stamp, error=match.error)
        try:
            if label.region:
                if not self.decoder:
                    raise InputError("a vector has no frame to cut a box from; name all of it")
                samples = learn_box(label.region, match.observations, self.perceiver, self.learner)
            else:
                samples = self._samples(match.observations)
            label_id = self.learner.teach(samples, label.text)
        except InputError as error:
            return Taught(label.text, label.stamp, error=str(error))
        self._questions.reconsider()
        first, duration = samples[0], samples[-1].stamp - samples[0].stamp
        return Taught(label.text, first.stamp, first.frame_id, label_id, duration=duration)

    def _samples(self, observations: Sequence[Observation]) -> list[Sample]:
        """Return the observations' samples. If all were skipped, one is encoded and learnt now."""
        if samples := [sample for observation in observations for sample in observation.samples]:
            return samples
        kept = [observation for observation in observations if observation.read] or observations
        try:
            samples = list(self._perceive(kept[len(kept) // 2]))
        except InputError as error:
            raise InputError(f"that {self.feed.noun} cannot be taught: {error}") from None
        for sample in samples:
            self.learner.learn(sample)
        return samples
