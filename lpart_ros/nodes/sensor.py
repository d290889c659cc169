"""A subscription that follows its publishers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy


class SensorSubscription:
    """Takes its type and its reliability from whoever publishes on the topic.

    A best-effort subscriber loses most large frames, and a reliable one gets nothing from a
    best-effort camera, so neither will do as a fixed choice. Messages are left serialised.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        types: Mapping[str, type],
        depth: int,
        callback: Callable[[bytes], None],
    ) -> None:
        self._node, self._topic, self._types = node, topic, types
        self._depth, self._callback = depth, callback
        self._choice = (next(iter(types)), ReliabilityPolicy.RELIABLE)
        self.subscription = self._subscribe()

    def follow(self) -> None:
        """Subscribe anew if the publishers need another type or reliability."""
        publishers = self._node.get_publishers_info_by_topic(self.subscription.topic_name)
        offers = [(p.topic_type, p.qos_profile.reliability) for p in publishers]
        offers = [offer for offer in offers if offer[0] in self._types]
        # Best effort hears every publisher, so one that offers no more decides.
        choice = max(
            offers, key=lambda o: (o[1] == ReliabilityPolicy.BEST_EFFORT, o[0]), default=None
        )
        if choice and choice != self._choice:
            self._node.destroy_subscription(self.subscription)
            self._choice = choice
            self.subscription = self._subscribe()
            self._node.get_logger().info(f"now subscribed to {choice[0]}, {choice[1].short_key}")

    def waiting(self) -> Iterator[bytes]:
        """Take the messages that have arrived, without going back to the executor."""
        for _ in range(self._depth):
            with self.subscription.handle:
                taken = self.subscription.handle.take_message(self.subscription.msg_type, True)
            if taken is None:
                return
            yield taken[0]

    def _subscribe(self) -> Any:
        type_name, reliability = self._choice
        qos = QoSProfile(depth=self._depth, reliability=reliability)
        return self._node.create_subscription(
            self._types[type_name], self._topic, self._callback, qos, raw=True
        )
