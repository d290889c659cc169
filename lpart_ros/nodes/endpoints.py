"""Publishers and services that come and go together."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks


class Endpoints:
    """Their names lie under one prefix."""

    def __init__(self, node: Node, prefix: str) -> None:
        self.node, self.prefix = node, prefix
        self._made = ExitStack()

    def publisher(self, kind: Any, name: str, qos: Any) -> Any:
        """Make a publisher, without rclpy's handlers for its events: each slows every spin."""
        events = PublisherEventCallbacks(use_default_callbacks=False)
        topic = f"{self.prefix}/{name}"
        publisher = self.node.create_publisher(kind, topic, qos, event_callbacks=events)
        self._made.callback(self.node.destroy_publisher, publisher)
        return publisher

    def service(self, kind: Any, name: str, answer: Callable[[Any, Any], Any]) -> None:
        """Offer a service."""
        service = self.node.create_service(kind, f"{self.prefix}/{name}", answer)
        self._made.callback(self.node.destroy_service, service)

    def close(self) -> None:
        """Take them all away."""
        self._made.close()
