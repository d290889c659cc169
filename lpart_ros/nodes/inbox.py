"""A learner's subscriptions, read together in the order of arrival."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.waitable import NumberOfEntities, Waitable

DEEP = 1000  # Labels and answers are small, and none may be lost.

Mail = list[tuple[type, bytes]]
"""Serialised messages with their classes, oldest first."""


class _LeftAlone(ReentrantCallbackGroup):
    """Keeps the executor away from a subscription."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox(Waitable):
    """Hands over everything that waits on the sensor's topic and the label topics, at once.

    An executor takes one message from each topic in turn. After a slow encoding, that would work
    through stale frames, and put a label among frames that came long before or after it.
    """

    def __init__(
        self,
        node: Node,
        sensor: tuple[str, Mapping[str, type], int],
        labels: Mapping[str, type],
        callback: Callable[[Mail], None],
    ) -> None:
        super().__init__(node.default_callback_group)
        self._node, self._callback = node, callback
        self._topic, self._types, self._depth = sensor
        self._choice = (next(iter(self._types)), ReliabilityPolicy.RELIABLE)
        self._labels = [self._subscribe(kind, topic, DEEP) for topic, kind in labels.items()]
        self.sensor = self._subscribe_sensor()
        self._indices: list[int] = []
        node.add_waitable(self)

    def close(self) -> None:
        """Unsubscribe."""
        self._node.remove_waitable(self)
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._labels, self.sensor = [], None

    def follow(self) -> None:
        """Take the sensor's type and reliability from its publishers.

        A best-effort subscriber loses most large frames, and a reliable one gets nothing from a
        best-effort camera, so neither will do as a fixed choice.
        """
        publishers = self._node.get_publishers_info_by_topic(self.sensor.topic_name)
        offers = [(p.topic_type, p.qos_profile.reliability) for p in publishers]
        # Best effort hears every publisher, so one that offers no more decides.
        choice = max(
            (offer for offer in offers if offer[0] in self._types),
            key=lambda offer: (offer[1] == ReliabilityPolicy.BEST_EFFORT, offer[0]),
            default=self._choice,
        )
        if choice != self._choice:
            self._node.destroy_subscription(self.sensor)
            self._choice = choice
            self.sensor = self._subscribe_sensor()
            self._node.get_logger().info(f"now subscribed to {choice[0]}, {choice[1].short_key}")

    def take_data(self) -> Mail:
        """Take what has arrived: labels first, so that no frame older than one is left behind."""
        taken = []
        for subscription in self._subscriptions:
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    letter = subscription.handle.take_message(subscription.msg_type, True)
                if letter is None:
                    break
                data, info = letter
                arrival = info["received_timestamp"] or info["source_timestamp"]
                taken.append((arrival, subscription.msg_type, data))
        return [(kind, data) for _, kind, data in sorted(taken, key=lambda letter: letter[0])]

    async def execute(self, taken_data: Mail) -> None:
        """Hand the mail over."""
        self._callback(taken_data)

    def get_num_entities(self) -> NumberOfEntities:
        """Tell the executor how much room to make."""
        return NumberOfEntities(num_subs=len(self._subscriptions))

    def add_to_wait_set(self, wait_set: Any) -> None:
        """Have the executor wait for any of the topics."""
        self._indices = [wait_set.add_subscription(s.handle) for s in self._subscriptions]

    def is_ready(self, wait_set: Any) -> bool:
        """Return whether anything has arrived."""
        return any(wait_set.is_ready("subscription", index) for index in self._indices)

    def __enter__(self) -> None:
        self._in_use = ExitStack()
        for subscription in self._subscriptions:
            self._in_use.enter_context(subscription.handle)

    def __exit__(self, *_: object) -> None:
        self._in_use.close()

    @property
    def _subscriptions(self) -> list[Any]:
        return [*self._labels, self.sensor] if self.sensor else []

    def _subscribe_sensor(self) -> Any:
        name, reliability = self._choice
        qos = QoSProfile(depth=self._depth, reliability=reliability)
        return self._subscribe(self._types[name], self._topic, qos)

    def _subscribe(self, kind: type, topic: str, qos: Any) -> Any:
        return self._node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=_LeftAlone()
        )
