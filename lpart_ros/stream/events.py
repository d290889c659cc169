"""Flickering predictions to things that begin and end."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from lpart_ros.memory import Prediction
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import EventSettings
from lpart_ros.stream.outcomes import Current, Event, Seen, Thing


@dataclass
class _Run:
    """The certain predictions of one label."""

    label: str
    frame_id: str
    first: int
    last: int
    """Those are stream times. The stamps of the same two samples are for the events."""
    first_stamp: int
    last_stamp: int = 0
    confidence: float = 0.0
    votes: int = 0
    """The samples for it, less those against."""

    def add(self, seen: Seen) -> None:
        self.last, self.last_stamp = max(self.last, seen.sample.time), seen.sample.stamp
        self.votes += 1
        self.confidence = max(self.confidence, seen.prediction.confidence)

    def event(self, began: bool) -> Event:
        stamp, time = (self.first_stamp, self.first) if began else (self.last_stamp, self.last)
        duration = self.last - self.first
        return Event(self.label, began, stamp, self.frame_id, self.confidence, duration, time=time)


class Debouncer:
    """At most one thing is present at a time.

    A thing begins when most samples over `hold` nanoseconds were certain of it. It ends when
    another begins, or when none has been for `release` nanoseconds.
    """

    def __init__(self, hold: int = 0, release: int = 0) -> None:
        self.hold, self.release = hold, release
        self._present: _Run | None = None
        self._rival: _Run | None = None

    def tune(self, settings: EventSettings) -> None:
        """Take new settings."""
        self.hold, self.release = round(settings.hold * SECOND), round(settings.release * SECOND)

    @property
    def is_present(self) -> bool:
        """Whether something has begun, and not ended."""
        return self._present is not None

    def see(self, seen: Seen) -> list[Event]:
        """Take the next prediction."""
        label = seen.prediction.label if seen.prediction.certain else None
        time = seen.sample.time
        if self._present and self._present.label == label:
            self._present.add(seen)
            label = None
        events = self.miss(time)

        if self._rival and self._rival.label != label:
            self._rival.votes -= 1
            if not self._rival.votes:
                self._rival = None
        if label and not self._rival:
            self._rival = _Run(label, seen.sample.frame_id, time, time, seen.sample.stamp)
        rival = self._rival
        if rival and rival.label == label:
            rival.add(seen)
            # One sample is enough to begin with no hold, but never enough to interrupt.
            if time - rival.first >= self.hold and rival.votes > bool(self._present):
                events += [*self.end(), rival.event(began=True)]
                self._present = rival
        return events

    def miss(self, time: int) -> list[Event]:
        """End what is present if, at this time, it has not been seen for too long."""
        if not self._present or time - self._present.last < self.release:
            return []
        present, self._present = self._present, None
        return [present.event(began=False)]

    def end(self) -> list[Event]:
        """End what is present."""
        present, self._present, self._rival = self._present, None, None
        return [present.event(began=False)] if present else []


class CameraEvents:
    """The events of the scene and of each tracked thing, and changes of the frame's answer."""

    def __init__(self) -> None:
        self._current, self._scene = Debouncer(), Debouncer()
        self._things: dict[int, tuple[Debouncer, Region]] = {}
        self._release = 0

    def tune(self, settings: EventSettings, search_period: int) -> None:
        """Take new settings. A thing in view was last confirmed up to two searches ago."""
        self._current.tune(settings)
        self._scene.tune(settings)
        self._release = max(self._scene.release, 3 * search_period)
        for debouncer, _ in self._things.values():
            debouncer.hold, debouncer.release = self._scene.hold, self._release

    def see(
        self, seen: Seen, scene: Prediction, things: Sequence[Thing], searched: Sample | None
    ) -> Iterator[Event | Current]:
        """Take a frame's answers, and the sample of a search that has just confirmed its things.

        Only searches count towards `hold`, so that one mistaken search gives no event.
        """
        yield from self._scene.see(Seen(seen.sample, scene))
        sure = {thing.id: thing for thing in things if thing.prediction.certain}
        for number in sorted(self._things.keys() | sure.keys()):
            if thing := sure.get(number):
                new = Debouncer(self._scene.hold, self._release), thing.region
                debouncer = self._things.get(number, new)[0]
                self._things[number] = debouncer, thing.region
                events = debouncer.see(Seen(searched, thing.prediction)) if searched else []
                yield from self._placed(number, events)
                continue
            debouncer = self._things[number][0]
            yield from self._placed(number, debouncer.miss(seen.sample.time))
            if searched and not debouncer.is_present:
                del self._things[number]
        yield from map(Current, self._current.see(seen))

    def miss(self, time: int) -> Iterator[Event | Current]:
        """End what has not been seen for too long."""
        return self._each(lambda debouncer: debouncer.miss(time))

    def end(self) -> Iterator[Event | Current]:
        """End all that is present."""
        return self._each(Debouncer.end)

    def _each(self, step: Callable[[Debouncer], list[Event]]) -> Iterator[Event | Current]:
        yield from step(self._scene)
        for number, (debouncer, _) in self._things.items():
            yield from self._placed(number, step(debouncer))
        yield from map(Current, step(self._current))

    def _placed(self, number: int, events: list[Event]) -> list[Event]:
        return [replace(event, id=number, region=self._things[number][1]) for event in events]
