"""Between the time at which a bag recorded a message and the sensor's own stamps.

A person reads times off the bag's timeline, and a sensor's clock may be months from that.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from lpart_ros.messages.types import Message, label_message
from lpart_ros.sensors.stamps import stamp_of
from lpart_ros.sources.label_files import Span
from lpart_ros.stream.clock import StreamClock
from lpart_ros.stream.matcher import MAX_SPAN
from lpart_ros.stream.outcomes import Event

RECENT = 1000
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
    """Follows a bag as it is played. Its times are nanoseconds from the bag's start."""

    def __init__(self, start: int) -> None:
        self._start = start
        self._times: dict[int, int] = {}
        self._stream, self._lead = StreamClock(), 0
        self._present: dict[tuple[str, int], tuple[int, int, int]] = {}
        self.first: int | None = None
        self.now = 0

    def follow(self, messages: Iterable[Message]) -> Iterator[Message]:
        """Pass the messages on."""
        for message in messages:
            if message.is_sensed:
                stamp = stamp_of(message.content) or message.time
                repaired = self._stream.advance(stamp, message.time) + self._stream.offset
                self.now, self._lead = message.time - self._start, repaired - message.time
                self.first = self.now if self.first is None else self.first
                self._times[stamp] = self.now
                if len(self._times) > 2 * RECENT:
                    self._times = dict(list(self._times.items())[RECENT:])
            yield message

    def sighting(self, event: Event) -> Sighting | None:
        """Take the next event. When it is an end, return all of it."""
        if event.began:
            self._present[event.label, event.id] = event.stamp, self.time(event.stamp), self.now
            return None
        stamp, first, announced = self._present.pop((event.label, event.id))
        is_frozen = event.stamp == stamp
        last = first + event.duration if is_frozen else self.time(event.stamp)
        return Sighting(event.label, event.confidence, first, announced, last)

    def time(self, stamp: int) -> int:
        """Return the time of a recent stamp."""
        return self._times.get(stamp, stamp - self._lead - self._start)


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
