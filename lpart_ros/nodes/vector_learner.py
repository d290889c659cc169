"""`vector_learner`: one memory for the vectors of any number of robots."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from lpart_ros.errors import InputError
from lpart_ros.fleet import Receiver, shared_encoder
from lpart_ros.messages.types import VECTOR
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.learner import LearnerNode
from lpart_ros.nodes.listener import Listener
from lpart_ros.nodes.message_queue import ReceivedMessage
from lpart_ros.nodes.subscription import AutoQosSubscription
from lpart_ros.nodes.topics import LearnerTopics
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.pipeline import Pipeline

MAX_ROBOTS, MAX_NAME = 64, 120
BEHIND = SECOND // 5  # Of the frames that have waited longer, only a robot's newest is answered.
GONE = 60 * SECOND  # A robot that has been silent for so long loses its topics.


@dataclass
class _Robot:
    """One robot of the fleet. Times are the system's."""

    heard: int
    run: int = 0
    """Identifies the encoder process whose vectors are accepted."""
    number: int = 0
    taken: int = 0
    subscribers: list[AutoQosSubscription] = field(default_factory=list)


class VectorLearner(LearnerNode):
    """Each robot gets topics in its namespace, under this node's name, at its first vector.

    Those in the node's own namespace are always there.
    """

    hears = "vector"

    def __init__(self) -> None:
        super().__init__("vector_learner")

    def open(self, held: ExitStack) -> None:
        """Load the memory, and the encoder, which checks vectors and rebuilds labels."""
        kind = self.settings.kind
        self._receiver = Receiver(shared_encoder(self.settings, kind))
        held.callback(delattr, self, "_receiver")
        self.open_state(held, kind, self._receiver.encoder)
        self._robots: dict[str, _Robot] = {}
        self._add_robot(self.get_namespace(), 0)

    def listen(self, listener: Listener) -> None:
        """Subscribe to the labels of the robots that it knows."""
        for name, robot in self._robots.items():
            robot.run = robot.taken = 0  # Vectors sent while inactive do not count as lost.
            self._follow(name)

    def take(self, received: ReceivedMessage) -> None:
        """Pass a vector or a label to its robot's topics."""
        if received.type != VECTOR:
            for name, robot in self._robots.items():
                if any(subscriber.name == received.topic for subscriber in robot.subscribers):
                    self.topics[name].take(received)
            return
        message = received.read()
        if message.robot not in self.topics:
            self._admit_robot(message.robot, received.wall_time)
        self._admit(message, received.wall_time)
        self.topics[message.robot].take(received, message)
        if time.time_ns() - received.wall_time < BEHIND:
            self.topics[message.robot].advance(received.time)

    def tick(self) -> None:
        """Clear the topics of robots that have gone."""
        super().tick()
        for name in set(self._robots).difference(self._present(), [self.get_namespace()]):
            for subscriber in self._robots.pop(name).subscribers:
                subscriber.close()
            self.topics[name].advance(None)
            self.topics.pop(name).endpoints.close()
            self.get_logger().info(f"the robot {name} has gone")

    def status(self) -> tuple[dict[str, object], str, str]:
        """Add the robots to the status."""
        facts, error, warning = super().status()
        return facts | {"robots": " ".join(sorted(self._present()))}, error, warning

    def _present(self) -> list[str]:
        since = time.time_ns() - GONE
        return [name for name, robot in self._robots.items() if robot.heard > since]

    def _admit(self, message: Any, arrival: int) -> None:
        """Keep two encoders in one namespace from passing as one stream."""
        robot = self._robots[message.robot]
        robot.heard = arrival
        if message.run == robot.run:
            self.diagnostics.lost += max(message.number - robot.number - 1, 0)
        elif arrival - robot.taken < self.topics[message.robot].pipeline.feed.patience:
            raise InputError(
                f"the vectors of a second encoder in {message.robot!r}; unless the first has just "
                "been restarted, give each its own namespace"
            )
        if message.encoder == self._receiver.encoder.identity:
            robot.run, robot.number, robot.taken = message.run, message.number, arrival

    def _admit_robot(self, name: str, arrival: int) -> None:
        if len(name) > MAX_NAME:
            raise InputError(f"a vector from a namespace of over {MAX_NAME} characters")
        try:
            validate_namespace(name)
        except (InvalidNamespaceException, ValueError):
            raise InputError(f"a vector from {name!r}, which is no namespace") from None
        if len(self.topics) > MAX_ROBOTS:
            raise InputError(f"the vectors of one more robot; the limit is {MAX_ROBOTS}")
        self._add_robot(name, arrival)
        self._follow(name)
        self.get_logger().info(
            f"answering the robot {name} under {self.topics[name].endpoints.prefix}"
        )

    def _add_robot(self, name: str, arrival: int) -> None:
        guest = "" if name == self.get_namespace() else name
        pipeline = Pipeline(self.learner, self.settings, name, self._receiver.feed(), guest)
        endpoints = Endpoints(self, f"{name.rstrip('/')}/{self.get_name()}")
        self.topics[name] = LearnerTopics(endpoints, pipeline, self.diagnostics, guest)
        self._robots[name] = _Robot(arrival)

    def _follow(self, name: str) -> None:
        if self.listener:
            self._robots[name].subscribers = self.topics[name].subscribers()
            self.listener.others = [f for robot in self._robots.values() for f in robot.subscribers]
