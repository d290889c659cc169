"""`console`: the teaching page, for the learners that it finds."""

from __future__ import annotations

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from lpart_ros.console.server import serving
from lpart_ros.errors import InputError
from lpart_ros.nodes.learner_client import LearnerClient
from lpart_ros.nodes.parameters import declare
from lpart_ros.nodes.running import Spin
from lpart_ros.settings import ConsoleSettings

LOOK = 0.2  # Seconds between two looks at the graph.


class Console(Node):
    """A learner is whatever publishes a View. Clients are made and changed in the node's thread."""

    def __init__(self) -> None:
        super().__init__("console")
        self._settings = declare(self, ConsoleSettings())
        self._learners: dict[str, LearnerClient] = {}

    def run(self, spin: Spin) -> None:
        """Serve until the process is stopped."""
        with serving(self._settings, self) as address:
            self.get_logger().info(f"open {address}")
            self.create_timer(LOOK, self._look, clock=Clock(clock_type=ClockType.STEADY_TIME))
            while True:
                spin(LOOK)

    def names(self) -> list[str]:
        """Return the learners that are running. In a fleet, the robots come first."""
        running = [name for name, client in self._learners.items() if client.is_running]
        return sorted(running, key=lambda name: (sum(n.endswith(name) for n in running), name))

    def get(self, name: str) -> LearnerClient:
        """Return the client of one."""
        if not (client := self._learners.get(name)) or not client.is_running:
            raise InputError(f"{name[:100]} is not running")
        return client

    def _look(self) -> None:
        for topic, types in self.get_topic_names_and_types():
            name = topic.removesuffix("/view")
            if "lpart_msgs/msg/View" in types and name not in (topic, "", *self._learners):
                self._learners = self._learners | {name: LearnerClient(self, name)}
        for client in self._learners.values():
            client.maintain()
