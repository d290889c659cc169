"""A learner's subscriptions, read together in the order of arrival."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.waitable import NumberOfEntities, Waitable

from lpart_ros.errors import InputError, one_line
from lpart_ros.messages.types import deserialise
from lpart_ros.nodes.subscription import AutoQosSubscription


class ReceivedMessage(NamedTuple):
    """A serialised message, as it was taken from a topic."""

    topic: str
    type: str
    data: bytes
    time: int
    """When it arrived, by the node's clock."""
    wall_time: int
    """And by the system's."""
    number: int | None
    """Its publisher's count of it, where that is known."""

    def read(self) -> Any:
        """Return the message. Unlike rclpy, this does not copy a frame, which may be skipped."""
        try:
            return deserialise(self.data, self.type, ros1=False)
        except Exception as error:  # The generated code has no one error.
            name = self.type.rpartition("/")[2]
            raise InputError(f"a damaged {name}: {one_line(error)}") from None


Batch = list[ReceivedMessage]
"""Oldest first."""


class MessageQueue(Waitable):
    """Hands over everything that waits on the sensor's topic and the label topics, at once.

    An executor takes one message from each topic in turn. After a slow encoding, that would work
    through stale frames, and put a label among frames that came long before or after it.
    """

    def __init__(
        self,
        node: Node,
        subscribers: Callable[[], list[AutoQosSubscription]],
        callback: Callable[[Batch], None],
    ) -> None:
        super().__init__(node.default_callback_group)
        self._subscribers, self._callback, self._clock = subscribers, callback, node.get_clock()
        self._indices: list[int] = []

    def take_data(self) -> Batch:
        """Take what has arrived: with labels first, no frame older than one is left behind."""
        taken = []
        for subscriber in self._subscribers():
            subscription = subscriber.subscription
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    received = subscription.handle.take_message(subscription.msg_type, True)
                if received is None:
                    break
                data, info = received
                arrival = info["received_timestamp"] or info["source_timestamp"]
                taken.append((arrival, subscriber, data, info))
        now, wall_now, batch = self._clock.now().nanoseconds, time.time_ns(), []
        for _, subscriber, data, info in sorted(taken, key=lambda entry: entry[0]):
            wall = min(info["received_timestamp"] or wall_now, wall_now)
            times = now if self._clock.ros_time_is_active else min(wall, now), wall
            number = info.get("publication_sequence_number")
            batch.append(ReceivedMessage(subscriber.name, subscriber.type, data, *times, number))
        return batch

    async def execute(self, taken_data: Batch) -> None:
        """Hand the batch over."""
        self._callback(taken_data)

    def get_num_entities(self) -> NumberOfEntities:
        """Tell the executor how much room to make."""
        return NumberOfEntities(num_subs=len(self._subscribers()))

    def add_to_wait_set(self, wait_set: Any) -> None:
        """Have the executor wait for any of the topics."""
        self._indices = [
            wait_set.add_subscription(f.subscription.handle) for f in self._subscribers()
        ]

    def is_ready(self, wait_set: Any) -> bool:
        """Return whether anything has arrived."""
        return any(wait_set.is_ready("subscription", index) for index in self._indices)

    def __enter__(self) -> None:
        self._in_use = ExitStack()
        for subscriber in self._subscribers():
            self._in_use.enter_context(subscriber.subscription.handle)

    def __exit__(self, *_: object) -> None:
        self._in_use.close()
