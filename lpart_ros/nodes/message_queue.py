"""A node's subscriptions, read together in the order in which their messages were sent."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node

from lpart_ros.errors import InputError, one_line
from lpart_ros.messages.types import deserialise
from lpart_ros.nodes.rclpy_private import SubscriptionsWaitable, take_all
from lpart_ros.nodes.subscription import AutoQosSubscription
from lpart_ros.stream.arrivals import ArrivalEstimator, Delivery


class ReceivedMessage(NamedTuple):
    """A serialised message, as it was taken from a topic."""

    topic: str
    type: str
    data: bytes
    time: int
    """When it arrived, or would have if nothing had held it up, by `node_time`."""
    wall_time: int
    """And by the system's clock."""
    delivery: Delivery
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


def node_time(node: Node) -> int:
    """Return the node's time, or the system's while a simulated clock has not started."""
    return int(node.get_clock().now().nanoseconds) or time.time_ns()


class MessageQueue(SubscriptionsWaitable):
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
        self._node, self._subscribers, self._callback = node, subscribers, callback
        self._arrivals = ArrivalEstimator(time.time_ns())

    def subscriptions(self) -> list[Any]:
        """Return the subscriptions to wait for."""
        return [subscriber.subscription for subscriber in self._subscribers()]

    def take_data(self) -> Batch:
        """Take what has arrived. Labels are taken first, so that no older frame is left behind."""
        began = time.time_ns()
        taken = [(s, raw) for s in self._subscribers() for raw in take_all(s.subscription)]
        clock, wall_now, batch = self._node.get_clock(), time.time_ns(), []
        self._arrivals.look(began, wall_now)
        simulated = clock.now().nanoseconds if clock.ros_time_is_active else 0
        for subscriber, (data, sent, received, number) in taken:
            wall, delivery = self._arrivals.arrival(subscriber.name, sent, received)
            now = wall
            if simulated:
                now = simulated - (wall_now - wall if delivery is Delivery.DELAYED else 0)
            batch.append(
                ReceivedMessage(subscriber.name, subscriber.type, data, now, wall, delivery, number)
            )
        return sorted(batch, key=lambda message: message.wall_time)

    async def execute(self, taken_data: Batch) -> None:
        """Hand the batch over."""
        self._callback(taken_data)
