"""Between the time at which a bag recorded a message and the sensor's own stamps.

A person reads times off the bag's timeline, and a sensor's clock may be months from that.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from lpart_ros.messages.types import Message, label_message
from lpart_ros.sensors.stamps import stamp_of
from lpart_ros.sources.label_files import Span
from lpart_ros.stream.clock import StreamClock
from lpart_ros.stream.matcher import MAX_SPAN
from lpart_ros.stream.outcomes import Event

RECENT = 10_000  # Messages.
MAX_PARTS = 1000  # Of one span, whose stream time may leap by years.


@dataclass(frozen=True)
class Sighting:
    """An event, with the times of its first sample, its announcement and its last sample."""

    label: str
    confidence: float
    first: int
    announced: int
    last: int


class Clock:
    """Turns stream times into times in a bag that is being played: nanoseconds from its start."""

    def __init__(self, start: int) -> None:
        self._start = start
        self._recent: deque[tuple[int, int]] = deque(maxlen=RECENT)
        self._present: dict[tuple[str, int], tuple[int, int]] = {}
        self.first: int | None = None
        self.now = 0

    def note(self, recorded: int, stream_time: int) -> None:
        """Take the time at which a sensor's message was recorded, and the stream's after it."""
        self.now = recorded - self._start
        self.first = self.now if self.first is None else self.first
        if not self._recent or stream_time > self._recent[-1][0]:
            self._recent.append((stream_time, self.now))

    def sighting(self, event: Event) -> Sighting | None:
        """Take the next event. When it is an end, return all of it."""
        if event.began:
            self._present[event.label, event.id] = self.time(event.time), self.now
            return None
        first, announced = self._present.pop((event.label, event.id))
        return Sighting(event.label, event.confidence, first, announced, self.time(event.time))

    def time(self, stream_time: int) -> int:
        """Return the time in the bag of a recent stream time."""
        earlier = (pair for pair in reversed(self._recent) if pair[0] <= stream_time)
        known, in_bag = next(earlier, self._recent[0])
        return in_bag + stream_time - known


def label_messages(spans: Iterable[Span], sensor: Iterable[Message], start: int) -> list[Message]:
    """Return a Label for each span, to be sent with the first message that it may name.

    Both ends are looked up, since a simulator's clock runs at a rate of its own.
    """
    clock, times, leads, offsets = StreamClock(), array("q"), array("q"), array("q")
    for message in sensor:
        times.append(message.time)
        leads.append(clock.advance(stamp_of(message.content), message.time) - message.time)
        offsets.append(clock.offset)

    def find(time: int) -> tuple[int, int]:
        """Return the stream time of a time, and the index of the next message."""
        after = min(bisect_left(times, time), len(times) - 1)
        lead = leads[after]
        if after and times[after - 1] < time < times[after]:
            share = Fraction(times[after] - time, times[after] - times[after - 1])
            lead -= int(share * (lead - leads[after - 1]))
        return time + lead, after

    labels = []
    for span in spans if times else ():
        (first, index), (end, _) = find(start + span.start), find(start + span.end)
        for part in range(first, max(end, first + 1), MAX_SPAN)[:MAX_PARTS]:
            # It stops short of its end, where the next span may begin.
            duration = max(min(end - part, MAX_SPAN) - 1, 0)
            delay = (span.end - span.start) * (part - first) // max(end - first, 1)
            stamp, sent = max(part + offsets[index], 1), times[index] + delay
            labels.append(label_message(span.label, stamp, duration, sent, span.region))
    return sorted(labels, key=lambda label: label.time)
