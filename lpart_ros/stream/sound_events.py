"""A microphone's windows to sounds that begin and end."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lpart_ros.recognition.records import Sample
from lpart_ros.recognition.sounds.features import describe
from lpart_ros.recognition.sounds.segments import Segmenter
from lpart_ros.settings import SoundSettings
from lpart_ros.stream.feeds import Feed
from lpart_ros.stream.outcomes import Event, Seen
from lpart_ros.stream.sound_feed import SoundFeed

LASTING = 0.25  # The confidence that keeps a sound present, once it has begun.


@dataclass
class _Presence:
    """A sound that has begun. `first` and `last` are stream times."""

    label: str
    frame_id: str
    first: int
    last: int
    stamp: int
    confidence: float
    segment: int
    """The start of the segment in which it was last heard."""

    def event(self, began: bool) -> Event:
        duration = self.last - self.first
        return Event(
            self.label, began, self.stamp, self.frame_id, self.confidence, duration, time=self.last
        )


class SoundEvents:
    """A sound begins with its first certain window, and lasts while it stays a fair guess.

    It ends after `release` nanoseconds with no such window, or when another sound begins. Only a
    steady sound goes on behind another.
    """

    def __init__(self, settings: SoundSettings, feed: Feed | None = None) -> None:
        """A microphone's own `feed` is told to keep what is present out of its noise floor."""
        self.release = 0
        self._segmenter = Segmenter(settings.hop, settings.margin)
        self._feed = feed if isinstance(feed, SoundFeed) else None
        self._present: dict[str, _Presence] = {}
        self._previous: str | None = None

    def gather(self, sample: Sample) -> Sample:
        """Return the next window with its segment. Any other sample stays as it is."""
        if sample.sound is None:
            return sample
        features = describe(sample.vector, sample.picture)
        return replace(sample, segment=self._segmenter.add(sample.time, features, sample.sound))

    def see(self, seen: Seen) -> list[Event]:
        """Take the prediction for a window that `gather` returned."""
        sample, answer, segment = seen.sample, seen.prediction, seen.sample.segment
        assert segment
        time, behind, is_over_named = sample.time, segment.background, False
        for sound in self._present.values():
            if behind and behind.start == sound.segment and not segment.is_steady:
                is_over_named = True
            elif sound.label == answer.label and (answer.certain or answer.confidence >= LASTING):
                sound.confidence = max(sound.confidence, answer.confidence)
                sound.segment = segment.start
            else:
                continue
            sound.last, sound.stamp = time, sample.stamp
        over = [one.label for one in self._present.values() if time - one.last >= self.release]
        events = [self._present.pop(label).event(began=False) for label in over]

        label = answer.label if answer.certain else None
        # One window is enough to begin, but not to interrupt.
        may_begin = not self._present or is_over_named or label == self._previous
        if label and label not in self._present and may_begin:
            if not (is_over_named or segment.is_steady):
                events += self.end()
            self._present[label] = sound = _Presence(
                label, sample.frame_id, time, time, sample.stamp, answer.confidence, segment.start
            )
            events.append(sound.event(began=True))
        self._previous = label
        if self._present and self._feed:
            self._feed.exempt(time)
        return events

    def end(self) -> list[Event]:
        """End all that is present, the latest first."""
        present, self._present, self._previous = self._present, {}, None
        return [sound.event(began=False) for sound in reversed(present.values())]
