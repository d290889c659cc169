"""Turns a stream's samples into answers and events, in the way that suits its recognition."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from lpart_ros.learner import Learner
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import FrameDecoder
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.stream.events import Debouncer
from lpart_ros.stream.feeds import Feed, Observation
from lpart_ros.stream.outcomes import Outcome, Seen
from lpart_ros.stream.sound_events import SoundEvents
from lpart_ros.stream.watcher import Watcher


class Answerer(Protocol):
    """Keeps what is present in one stream."""

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""

    def see(self, observation: Observation, sample: Sample) -> tuple[Seen, Iterable[Outcome]]:
        """Return a sample's answer and, to be taken after it, what follows from it."""

    def miss(self, time: int) -> Iterable[Outcome]:
        """Take note that the stream has come to this time with no sample."""

    def end(self) -> Iterable[Outcome]:
        """End all that is present."""


class FrameAnswerer:
    """The memory alone answers for each frame."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._debouncer = learner, Debouncer()
        self.miss, self.end = self._debouncer.miss, self._debouncer.end

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self._debouncer.tune(settings.events)

    def see(self, observation: Observation, sample: Sample) -> tuple[Seen, Iterable[Outcome]]:
        """Return a frame's answer, and its events."""
        seen = Seen(sample, self._learner.predict(sample))
        return seen, self._debouncer.see(seen)


class SoundAnswerer:
    """Each window is answered together with the sound so far."""

    def __init__(self, learner: Learner, settings: Settings, feed: Feed) -> None:
        self._learner, self._events = learner, SoundEvents(settings.sound, feed)
        self.end = self._events.end
        self._newest = 0

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self._events.release = round(settings.events.release * SECOND)

    def see(self, observation: Observation, sample: Sample) -> tuple[Seen, Iterable[Outcome]]:
        """Return a window's answer, and its events."""
        sample, self._newest = self._events.gather(sample), observation.time
        seen = Seen(sample, self._learner.predict(sample))
        return seen, self._events.see(seen)

    def miss(self, time: int) -> Iterable[Outcome]:
        """End all sounds, if the silence since the newest window is long enough."""
        return self.end() if time - self._newest >= self._events.release else []


def answerer_for(
    learner: Learner, settings: Settings, feed: Feed, decoder: FrameDecoder | None
) -> Answerer:
    """Return the answerer for one more stream."""
    if learner.encoder.input.kind == "sound":
        return SoundAnswerer(learner, settings, feed)
    if isinstance(learner.recognition, PictureRecognition):
        return Watcher(learner, learner.recognition, decoder)
    return FrameAnswerer(learner)
