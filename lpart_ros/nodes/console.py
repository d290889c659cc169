"""`console`: the teaching page, for the learners that it finds."""

from __future__ import annotations

import time

from rclpy.node import Node

from lpart_ros.console.server import serving
from lpart_ros.errors import InputError
from lpart_ros.nodes.learner_client import LearnerClient
from lpart_ros.nodes.parameters import declare
from lpart_ros.nodes.running import Spin
from lpart_ros.settings import ConsoleSettings

LOOK = 0.2  # Seconds between two looks at the graph.


class Console(Node):
    """A learner is whatever publishes a View. Links are made and changed in the node's thread."""

    def __init__(self) -> None:
        super().__init__("console")
        self._settings = declare(self, ConsoleSettings())
        self._links: dict[str, LearnerClient] = {}

    def run(self, spin: Spin) -> None:
        """Serve until the process is stopped."""
        with serving(self._settings, self) as address:
            self.get_logger().info(f"open {address}")
            due = 0.0
            while True:
                spin(LOOK)
                if time.monotonic() >= due:
                    due = time.monotonic() + LOOK
                    self._look()

    def names(self) -> list[str]:
        """Return the learners that are there now. A fleet's own topics follows its robots'."""
        there = [name for name, link in self._links.items() if link.is_there]
        return sorted(there, key=lambda name: (sum(n.endswith(name) for n in there), name))

    def get(self, name: str) -> LearnerClient:
        """Return the link to one."""
        if not (link := self._links.get(name)) or not link.is_there:
            raise InputError(f"{name[:100]} is not running")
        return link

    def _look(self) -> None:
        for topic, types in self.get_topic_names_and_types():
            name = topic.removesuffix("/view")
            if "lpart_msgs/msg/View" in types and name not in (topic, "", *self._links):
                self._links = self._links | {name: LearnerClient(self, name)}
        for link in self._links.values():
            link.maintain()
