"""The one path from messages to answers, which nodes, bag runs and evaluations all drive."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from lpart_ros.encoders.inputs import Input, SoundInput
from lpart_ros.errors import InputError, one_line
from lpart_ros.learner import Learner
from lpart_ros.recognition.records import Sample, diverse
from lpart_ros.sensors.images import FrameDecoder, FrameReader, Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import ARLET, Settings
from lpart_ros.stream.answerers import answerer_for
from lpart_ros.stream.arrivals import Delivery
from lpart_ros.stream.box_mapping import BoxMapper
from lpart_ros.stream.camera_feed import CameraFeed
from lpart_ros.stream.detections import Detections, DetectionSynchronizer, name_boxes
from lpart_ros.stream.feeds import Feed, Observation
from lpart_ros.stream.following import references_before
from lpart_ros.stream.frame_buffer import FrameBuffer
from lpart_ros.stream.matcher import LabelMatcher, Match
from lpart_ros.stream.outcomes import (
    Label,
    Outcome,
    Refused,
    Seen,
    Taught,
    Understood,
)
from lpart_ros.stream.questions import QuestionSelector
from lpart_ros.stream.sampler import Sampler
from lpart_ros.stream.sound_buffer import SoundBuffer
from lpart_ros.stream.sound_feed import SoundFeed
from lpart_ros.stream.teaching import LabelTeacher
from lpart_ros.stream.watcher import Watcher


class Pipeline:
    """`receive` and `label` only take input in, which is quick. `advance` does the work.

    A driver that advances after every message has each frame predicted. One that has fallen behind
    receives all that waits first, and only the newest frame is encoded.
    """

    def __init__(
        self,
        learner: Learner,
        settings: Settings,
        source: str = "",
        feed: Feed | None = None,
        robot: str = "",
    ) -> None:
        """Without a `feed`, take the messages of the sensor that suits the encoder.

        `source` names the stream. In a fleet, `robot` is the owner of its labels.
        """
        self.learner, self.sampler = learner, Sampler(learner.encoder, source)
        self.feed = feed = feed or feed_for(learner.encoder.input, settings)
        self.matcher, is_moving = LabelMatcher(feed, settings), settings.encoder == ARLET
        self.decoder = feed.decoder if isinstance(feed, CameraFeed) else None
        self.can_prefetch = bool(self.decoder) and not (settings.max_rate or is_moving)
        """Whether it takes frames that were encoded ahead: it needs all, by a fixed encoder."""
        self.has_frames = learner.encoder.input.kind == "image"
        self.frames = FrameBuffer(self.decoder, bool(learner.encoder.patch))
        sounds = feed.buffer if isinstance(feed, SoundFeed) else SoundBuffer()
        buffer = self.frames if self.has_frames else sounds
        self._teacher = LabelTeacher(learner, self.sampler, buffer, self._encode, robot)
        self._robot = robot
        self._answerer = answerer_for(learner, settings, feed, self.decoder)
        self.watcher = self._answerer if isinstance(self._answerer, Watcher) else None
        """Finds and tracks things, if the encoder has patches."""
        self.latest: tuple[Observation, Seen] | None = None
        self._frames = FrameReader(settings.image)
        self._detections, self._mapper = DetectionSynchronizer(), BoxMapper(settings.detector)
        self._slot: int | None = None
        self._refusals: list[Refused] = []
        self._questions = QuestionSelector()
        self._newest: Observation | None = None
        self.skipped = 0
        """How many observations were passed over."""
        self.tune(settings)

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self._interval = SECOND / settings.max_rate if settings.max_rate else 0
        self._questions.interval = round(settings.question_interval * SECOND)
        self._answerer.tune(settings)

    def receive(self, message: Any, now: int) -> None:
        """Take an image or sound message that arrived at `now`."""
        try:
            for given in self._frames.read(message) if self.decoder else [message]:
                self.matcher.receive(given, now)
        except InputError as error:
            self._refusals.append(Refused(str(error)))

    def detect(self, detections: Detections) -> None:
        """Take a detector's boxes for one of the frames."""
        self._detections.add(detections)

    def label(self, label: Label, now: int, delivery: Delivery = Delivery.PROMPT) -> None:
        """Take a label that arrived at `now`. `advance` answers it, at once or later."""
        self.matcher.submit(label, now, self._questions.find(label.sample_id), delivery)

    def advance(self, now: int | None) -> Iterator[Outcome]:
        """Yield what happens next. A `now` of None says that the stream has ended."""
        while self._refusals:
            yield self._refusals.pop(0)
        feed, fresh = self.feed, self.matcher.fresh(now)
        due = [observation for observation in fresh if self._within_rate(observation.time)]
        chosen = set(due[-1:] if feed.skips else due)
        self.skipped += len(fresh) - len(chosen)
        for observation in fresh:
            yield from self._reach(observation.start)
            self._newest = observation
            if observation in chosen:
                yield from self._see(observation)
        if self.matcher.has_stopped(now):
            yield from self._answerer.end()
        yield from self._reach(feed.position)
        yield from self._name_boxes()
        for match in self.matcher.settle(now):
            try:
                taught = self._teach(match)
            except Exception as error:  # Even a fault of ours leaves no label without an answer.
                yield Taught(match.label.text, match.label.stamp, error=one_line(error))
                raise
            yield taught
            if taught.id:
                self._questions.reconsider()
                yield from self._understand()  # The slow part of teaching, within its turn.
        yield from self._understand()
        if self.learner.learns and feed.position:
            for question in self._questions.reach(feed.position):
                self._teacher.ask(question.sample)
                yield question

    def _teach(self, match: Match) -> Taught:
        """Store a label. One with no box also keeps a frame that shows what has changed."""
        if not (self.watcher and (shot := self.watcher.shot)):
            return self._teacher.teach(match)
        history = self.matcher.history
        taught = self._teacher.teach(match, lambda named: references_before(named, history, shot))
        if taught.id:
            # A box on a skipped frame leaves that frame with no sample, and needs none.
            samples = [sample for one in match.observations for sample in one.samples]
            self.watcher.follower.begin(taught.id, diverse(samples or [shot.sample])[0], shot.time)
        return taught

    def _understand(self) -> Iterator[Understood]:
        for label in self.learner.understand(self._robot):
            yield Understood(label.id, label.name, label.stamp, label.frame_id, label.region)

    def _see(self, observation: Observation) -> Iterator[Outcome]:
        try:
            seen, outcomes = self._answerer.see(observation, self._encode(observation))
            observation.samples = (seen.sample,)
            self.latest = observation, seen
            yield seen
            yield from outcomes
            if self.learner.learns and self._questions.see(seen, self.learner.influence):
                self._teacher.hold(observation)
            self.learner.learn(seen.sample)
        except InputError as error:
            yield Refused(str(error))
            yield from self._answerer.miss(observation.time)

    def _name_boxes(self) -> Iterator[Outcome]:
        stamp = self._newest.stamp if self._newest else 0
        try:
            if due := self._detections.take(stamp, self.matcher.history):
                yield from name_boxes(*due, self._mapper, self.sampler, self.learner)
        except InputError as error:
            yield Refused(str(error))

    def _reach(self, time: int) -> Iterable[Outcome]:
        """Tell of a microphone's silence. A camera has no such thing."""
        return [] if self.has_frames else self._answerer.miss(time)

    def _within_rate(self, time: int) -> bool:
        """Admit one observation in each slot of 1/max_rate of stream time, live or in a bag."""
        if not self._interval:
            return True
        slot, last = int(time // self._interval), self._slot
        self._slot = slot
        return slot != last

    def _encode(self, observation: Observation) -> Sample:
        try:
            sample = self.sampler.sample(observation)
        except InputError as error:
            self.matcher.history.release(observation, str(error))
            raise
        observation.samples = (sample,)
        self.matcher.history.retire(observation)
        self.frames.add(observation, self.learner.learning)
        return sample


def feed_for(preprocessing: Input, settings: Settings) -> Feed:
    """Return the feed whose observations suit this preprocessing."""
    if isinstance(preprocessing, SoundInput):
        return SoundFeed(preprocessing.window, settings)
    region = Region(**vars(settings.roi))
    return CameraFeed(
        FrameDecoder(preprocessing.shape[1::-1], region if any(vars(region).values()) else None)
    )
