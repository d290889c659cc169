"""Flickering predictions to things that begin and end."""

from __future__ import annotations

from dataclasses import dataclass

from lpart_ros.stream.outcomes import Event, Seen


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
        stamp, duration = self.first_stamp if began else self.last_stamp, self.last - self.first
        return Event(self.label, began, stamp, self.frame_id, self.confidence, duration)


class Debouncer:
    """At most one thing is present at a time.

    A thing begins when most samples over `hold` nanoseconds were certain of it. It ends when
    another begins, or when none has been for `release` nanoseconds.
    """

    def __init__(self, hold: int = 0, release: int = 0) -> None:
        self.hold, self.release = hold, release
        self._present: _Run | None = None
        self._rival: _Run | None = None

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

    def pause(self, length: int) -> list[Event]:
        """Take note that the stream has gone on for so long with nothing in it."""
        return self.end() if length >= self.release else []

    def end(self) -> list[Event]:
        """End what is present."""
        present, self._present, self._rival = self._present, None, None
        return [present.event(began=False)] if present else []
