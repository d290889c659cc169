"""When a message would have arrived, had neither a stalled node nor the network held it up.

The middleware gives two times. That of receipt is late after a stall, and Cyclone DDS has none.
That of sending is never late, but it is on the publisher's clock. So the usual difference between
the two, the lag, is learnt for each topic.
"""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum, auto

from lpart_ros.sensors.stamps import SECOND

JITTER = SECOND // 2  # Lags that differ by less are the same.
STALL = SECOND  # A node that does not look for messages for so long is stalled.
RESEND = 10 * SECOND  # What was sent during a stall may come so long after it.
SETTLE = SECOND  # A new lag that comes again after so long is a difference between the clocks.


class Delivery(Enum):
    """How a message came."""

    PROMPT = auto()
    DELAYED = auto()
    UNKNOWN = auto()
    """It may have been held up, for a time that cannot be told."""


@dataclass
class _Topic:
    lag: int | None = None
    new_lag: int = 0
    new_since: int | None = None
    arrival: int = 0


class ArrivalEstimator:
    """For all the topics of a node. Times are the system's."""

    def __init__(self, now: int) -> None:
        self._topics: dict[str, _Topic] = defaultdict(_Topic)
        self._stalls: deque[tuple[int, int]] = deque()
        self._began = self._looked = now

    def look(self, began: int, ended: int) -> None:
        """Take note that the node took the messages that waited, between these times."""
        if ended - self._began > STALL:
            self._stalls.append((self._began, ended))
        while self._stalls and ended - self._stalls[0][1] > RESEND:
            self._stalls.popleft()
        self._began, self._looked = began, ended

    def arrival(self, name: str, sent: int, received: int) -> tuple[int, Delivery]:
        """Return the time of a topic's next message, and how it came. An unknown time is 0."""
        topic, has_receipt = self._topics[name], 0 < received < self._began
        received = received if has_receipt else self._looked
        delivery = self._judge(topic, sent, received)
        if delivery is Delivery.DELAYED or (delivery is Delivery.PROMPT and not has_receipt):
            received = min(sent + (topic.lag or 0), received)
        # A topic's messages stay in order, unless the system's clock has been set back.
        topic.arrival = max(received, topic.arrival if topic.arrival <= self._looked else 0)
        return topic.arrival, delivery

    def _judge(self, topic: _Topic, sent: int, received: int) -> Delivery:
        lag, due = received - sent, sent + (topic.lag or 0)
        if abs(received - due) <= JITTER:
            topic.lag, topic.new_since = topic.lag or 0, None
            return Delivery.PROMPT
        if due < received and any(start - JITTER <= due <= end for start, end in self._stalls):
            return Delivery.DELAYED
        if topic.new_since is None or abs(lag - topic.new_lag) > JITTER:
            topic.new_lag, topic.new_since = lag, received
        was_stalled = any(start < received <= end + STALL for start, end in self._stalls)
        is_slower = topic.lag is not None and received - due > STALL
        if (was_stalled or is_slower) and received - topic.new_since < SETTLE:
            return Delivery.UNKNOWN
        if topic.lag is None or abs(received - due) > STALL:
            topic.lag = lag if abs(lag) > JITTER else 0
        return Delivery.PROMPT
