"""A subscription that fits itself to the topic's publishers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from lpart_ros.nodes.messages import message_class

DEEP = 1000  # Answers are small, and none may be lost.
LABEL_DEPTH = 100_000  # Each label of a burst must get its answer. Room is only taken when used.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class _NeverExecuted(ReentrantCallbackGroup):
    """Keeps the executor away from a subscription, which a `MessageQueue` reads."""

    def can_execute(self, entity: Any) -> bool:
        return False


class AutoQosSubscription:
    """Takes its type and its reliability from the publishers, as `ros2 topic echo` does.

    A best-effort subscriber loses many large frames, and a reliable one gets nothing from a
    best-effort camera, so neither will do as a fixed choice.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        types: Sequence[str],
        depth: int,
        reliability: str = "auto",
        latched: bool = False,
        lazy: bool = False,
        quiet: bool = False,
    ) -> None:
        """Subscribe with the first type or, if `lazy`, once there is a publisher.

        If `latched`, get what a publisher has kept. If `quiet`, leave out rclpy's warnings about
        incompatible publishers, whose handlers slow every spin.
        """
        self._node, self._topic, self._types = node, topic, types
        self._depth, self._reliability, self._latched = depth, reliability, latched
        self.name: str = node.resolve_topic_name(topic)
        self.type, self.lazy = types[0], lazy
        self._events = SubscriptionEventCallbacks(use_default_callbacks=not quiet)
        self.publishers: list[Any] = []
        self.subscription: Any = None
        self._choice: tuple[str, Any, Any] | None = None
        self._unreadable: set[str] = set()
        self.follow()

    def follow(self) -> None:
        """Subscribe anew if the publishers have changed."""
        self.publishers = self._node.get_publishers_info_by_topic(self.name)
        offered = {p.topic_type for p in self.publishers}.intersection(self._types)
        if self.lazy and not offered:
            self._report_types()
        if (self._choice or self.lazy) and not offered:
            return
        if offered and self.type not in offered:
            self.type = max(offered)
        offers = [p.qos_profile for p in self.publishers if p.topic_type == self.type]
        # Only a best-effort subscriber hears a best-effort publisher, so one of those decides.
        lossy = any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
        lossy = lossy if self._reliability == "auto" else self._reliability == "best_effort"
        kept = {offer.durability for offer in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        choice = (
            self.type,
            ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
            DurabilityPolicy.TRANSIENT_LOCAL
            if kept and self._latched
            else DurabilityPolicy.VOLATILE,
        )
        if choice != self._choice:
            self._subscribe(choice)

    def close(self) -> None:
        """Unsubscribe."""
        if self.subscription:
            self._node.destroy_subscription(self.subscription)
            self.subscription = None

    def _report_types(self) -> None:
        """Say once for each type that the topic carries it, and that it cannot be read."""
        for other in {publisher.topic_type for publisher in self.publishers} - self._unreadable:
            self._unreadable.add(other)
            self._node.get_logger().error(
                f"{self.name} carries {other}, which is ignored; send {' or '.join(self._types)}"
            )

    def _subscribe(self, choice: tuple[str, Any, Any]) -> None:
        _, reliability, durability = choice
        is_first, self._choice = self._choice is None, choice
        self.close()
        try:
            self.subscription = self._node.create_subscription(
                message_class(self.type),
                self._topic,
                lambda _: None,
                QoSProfile(depth=self._depth, reliability=reliability, durability=durability),
                callback_group=_NeverExecuted(),
                event_callbacks=self._events,
            )
        except (ImportError, AttributeError):
            self._node.get_logger().error(
                f"{self.name} carries {self.type}, which is not installed here; install the "
                "publisher's own message package, source it, and start this node again"
            )
            return
        except RuntimeError:
            if is_first:
                raise
            # The executor still holds the old subscription, and a topic has only one type.
            self._choice = "", None, None
            return
        if not is_first:
            self._node.get_logger().info(f"now subscribed to {self.type}, {reliability.short_key}")
