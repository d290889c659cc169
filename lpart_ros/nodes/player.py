"""Publishes a replay's messages, in step with its learner."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Empty

from lpart_ros.errors import LpartError
from lpart_ros.messages import types as messages
from lpart_ros.messages.types import Message
from lpart_ros.nodes.messages import message_class
from lpart_ros.nodes.running import Spin
from lpart_ros.sensors.stamps import SECOND

DEPTH = 1000
QUIET_TIME = 1.0
ANSWER_TIME = 60.0  # Seconds after which a learner counts as gone.
DISCOVERY_TIME = 2.0  # Seconds from the discovery of a node's first topic to that of its last.


class Player:
    """Sends messages at their own pace, or each one when the learner has handled the last."""

    def __init__(self, node: Node, spin: Spin, sensor_type: str, learner: str) -> None:
        self._node, self._spin, self._learner = node, spin, learner
        self._sensor_type = sensor_type
        self._handled = 0
        self._origin: tuple[float, int] | None = None
        node.create_subscription(Empty, f"{learner}/handled", self._count, DEPTH)
        self._get = node.create_client(GetParameters, f"{learner}/get_parameters")
        self._set = node.create_client(SetParameters, f"{learner}/set_parameters")
        topics = {kind: f"{learner}/{name}" for kind, name in messages.LABEL_TOPICS.items()}
        topics[sensor_type] = messages.INPUT_TOPICS[messages.KINDS[sensor_type]]
        self._publishers = {
            kind: node.create_publisher(
                message_class(kind), topic, DEPTH if kind != messages.IMAGE else 64
            )
            for kind, topic in topics.items()
        }

    def connect(self, needs_learner: bool) -> None:
        """Wait for subscribers, since what is published before discovery is lost."""
        sensor = self._publishers[self._sensor_type]
        listener = self._learner if needs_learner else "a subscriber"
        self._node.get_logger().info(f"waiting for {listener} on {sensor.topic_name}")
        self.wait(sensor.get_subscription_count, float("inf"))
        self.wait(
            lambda: all(
                publisher.get_subscription_count() for publisher in self._publishers.values()
            ),
            float("inf") if needs_learner else DISCOVERY_TIME,
        )
        self.wait(
            lambda: False, DISCOVERY_TIME / 4
        )  # The subscriber may discover us a little later.

    def send(self, message: Message, speed: float) -> None:
        """Publish at `speed` times real time. At 0, return when the learner has handled it."""
        if speed:
            self._origin = start, first = self._origin or (time.monotonic(), message.time)
            self.wait(
                lambda: False, start + (message.time - first) / SECOND / speed - time.monotonic()
            )
        before = self._handled
        self._publishers[message.type].publish(message.serialise())
        if not speed and not self.wait(lambda: self._handled > before, ANSWER_TIME):
            raise LpartError(f"{self._learner} has stopped answering; see its log")

    def finish(self) -> None:
        """Spin until the learner has been quiet for a moment."""
        handled = -1
        while handled != self._handled:
            handled = self._handled
            self.wait(lambda: False, QUIET_TIME)

    @contextmanager
    def learning_off(self) -> Iterator[None]:
        """Set the learner's parameter `learn` to false, and afterwards to what it was."""
        reply = self._call(self._get, GetParameters.Request(names=["learn"]))
        self._set_learning(False)
        try:
            yield
        finally:
            self._set_learning(reply.values[0].bool_value)

    def _set_learning(self, learn: bool) -> None:
        parameter = Parameter("learn", value=learn).to_parameter_msg()
        self._call(self._set, SetParameters.Request(parameters=[parameter]))

    def _call(self, client: Any, request: Any) -> Any:
        if self.wait(client.service_is_ready, DISCOVERY_TIME):
            reply = client.call_async(request)
            if self.wait(reply.done, ANSWER_TIME):
                return reply.result()
        raise LpartError(f"{client.srv_name} does not answer; see the learner's log")

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        """Spin until the condition holds, or the time is up, and return whether it holds."""
        deadline = time.monotonic() + seconds
        while not condition():
            left = deadline - time.monotonic()
            self._spin(min(max(left, 0), 0.05))
            if left <= 0:
                return bool(condition())
        return True

    def _count(self, _: Empty) -> None:
        self._handled += 1
