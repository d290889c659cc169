"""Every use of rclpy's private parts. Check this file against each new ROS distribution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities, Waitable


class RawMessage(NamedTuple):
    """A serialised message, with what the middleware knows of it. An unknown time is 0."""

    data: bytes
    sent: int
    """By the publisher's system clock."""
    received: int
    """By ours. Cyclone DDS gives 0 on Humble, and since then the time when it was taken."""
    number: int | None
    """Its publisher's count of it. Humble and Cyclone DDS give none."""


def take_all(subscription: Any) -> Iterator[RawMessage]:
    """Take the messages that wait in a subscription."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, True)
        if taken is None:
            return
        data, info = taken
        number = info.get("publication_sequence_number")
        yield RawMessage(data, info["source_timestamp"], info["received_timestamp"], number)


def parameter_overrides(node: Node) -> dict[str, Any]:
    """Return the values that a node was started with, declared or not."""
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


class SubscriptionsWaitable(Waitable):
    """Wakes an executor when any of some subscriptions has a message."""

    def subscriptions(self) -> Sequence[Any]:
        """Return the subscriptions to wait for."""
        raise NotImplementedError

    def get_num_entities(self) -> NumberOfEntities:
        """Tell the executor how much room to make."""
        return NumberOfEntities(num_subs=len(self.subscriptions()))

    def add_to_wait_set(self, wait_set: Any) -> None:
        """Have the executor wait for any of the topics."""
        self._indices = [wait_set.add_subscription(s.handle) for s in self.subscriptions()]

    def is_ready(self, wait_set: Any) -> bool:
        """Return whether anything has arrived."""
        return any(wait_set.is_ready("subscription", index) for index in self._indices)

    def __enter__(self) -> None:
        self._in_use = ExitStack()
        for subscription in self.subscriptions():
            self._in_use.enter_context(subscription.handle)

    def __exit__(self, *_: object) -> None:
        self._in_use.close()


class CheckedLifecycleNode(LifecycleNode):
    """A lifecycle node that tells its state, and survives a request for a wrong transition."""

    @property
    def lifecycle_state(self) -> str:
        """Such as `active`."""
        return str(self._state_machine.current_state[1])

    def _LifecycleNodeMixin__on_change_state(self, request: Any, response: Any) -> Any:  # noqa: N802
        """Refuse a transition that this state does not have. In rclpy, that ends the process."""
        possible = [transition[0] for transition in self._state_machine.available_transitions]
        if request.transition.label or request.transition.id in possible:
            return super()._LifecycleNodeMixin__on_change_state(request, response)
        return response
