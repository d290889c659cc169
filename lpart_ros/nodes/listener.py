"""A node's subscriptions, and its warnings about input that is missing or lost."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.node import Node

from lpart_ros.messages.types import AUDIO_INFO, BYTE_AUDIO, INPUT_TOPICS, KINDS, VECTOR
from lpart_ros.nodes.diagnostics import Diagnostics
from lpart_ros.nodes.message_queue import Batch, MessageQueue, ReceivedMessage
from lpart_ros.nodes.subscription import DEEP, AutoQosSubscription
from lpart_ros.nodes.transport import loss_advice
from lpart_ros.stream.arrivals import Delivery

VECTORS = "vectors"
TOPICS, TYPES = INPUT_TOPICS | {"vector": VECTORS}, KINDS | {VECTOR: "vector"}
# For a camera, the frames that come while one is encoded. They are skipped, but labels find them.
DEPTHS = {"image": 64, "sound": 5000, "vector": DEEP}
SILENCE, REMINDER = 5.0, 60.0  # Seconds with no input until a warning, and until each next one.
SAMPLE, MAX_LOSS = 100, 0.2  # Of so many messages, this share may be lost with no warning.
INFO_PERIOD = 6.0  # audio_capture states its format every 5 s.


class Listener:
    """Subscribes to a node's input, and hands over its messages with those of `others`."""

    def __init__(
        self,
        node: Node,
        kind: str,
        reliability: str,
        callback: Callable[[Batch], None],
        diagnostics: Diagnostics,
    ) -> None:
        self._node, self._kind = node, kind
        self._callback, self._diagnostics = callback, diagnostics
        self._types = [message_type for message_type in TYPES if TYPES[message_type] == kind]
        self._sensor = AutoQosSubscription(
            node, TOPICS[kind], self._types, DEPTHS[kind], reliability
        )
        self.others: list[AutoQosSubscription] = []
        self._info: AutoQosSubscription | None = None
        self._stated = b""
        self._held: Batch = []
        self._numbers: list[int] = []
        self._has_advised = self._is_behind = False
        self._heard = time.monotonic()
        self._warn_at, self._hold_until = self._heard + SILENCE, 0.0
        self._queue = MessageQueue(node, self._subscribers, self._deliver)
        node.add_waitable(self._queue)

    @property
    def topic(self) -> str:
        """The input's name."""
        return self._sensor.name

    @property
    def silence(self) -> str:
        """Why there is no input, if there has been none for a while."""
        if (seconds := time.monotonic() - self._heard) < SILENCE:
            return ""
        return f"nothing has come on {self.topic} for {seconds:.0f} s, {self._diagnosis()}"

    def close(self) -> None:
        """Unsubscribe, and hand over what was held back."""
        self._node.remove_waitable(self._queue)
        for subscriber in self._subscribers():
            subscriber.close()
        self._callback(self._held)

    def tick(self) -> None:
        """Deliver waiting messages, follow the publishers, and warn if there is no input."""
        self._deliver(self._queue.take_data())
        self._sensor.follow()
        for subscriber in self.others:
            if subscriber.lazy:
                subscriber.follow()
        if self._info:
            self._info.follow()
        elif self._sensor.type in BYTE_AUDIO and self._sensor.subscription:
            self._info = AutoQosSubscription(
                self._node, self._info_topic(), [AUDIO_INFO], 1, latched=True
            )
            self._hold_until = time.monotonic() + INFO_PERIOD
        if (now := time.monotonic()) >= self._warn_at:
            self._warn_at = now + REMINDER
            self._diagnostics.warn(
                f"{self.silence}; the {self._kind} topics in sight are: {self._visible_topics()}"
            )

    def _subscribers(self) -> list[AutoQosSubscription]:
        return [s for s in (*self.others, self._info, self._sensor) if s and s.subscription]

    def _deliver(self, batch: Batch) -> None:
        """Hold all messages back while the sound's `audio_info` is awaited."""
        for received in batch:
            if received.type == AUDIO_INFO:
                if received.data != self._stated:
                    self._held.insert(len(self._held) if self._stated else 0, received)
                self._stated = received.data
                continue
            if received.type in TYPES:
                self._hear(received)
            elif self._is_behind and received.delivery is Delivery.PROMPT:
                # The newest frame is older than what this message's sender sees.
                received = received._replace(delivery=Delivery.DELAYED)
            self._held.append(received)
        expects_info = self._info and self._info.publishers and not self._stated
        if not (expects_info and time.monotonic() < self._hold_until):
            batch, self._held = self._held, []
            self._callback(batch)

    def _hear(self, received: ReceivedMessage) -> None:
        self._heard = time.monotonic()
        self._warn_at = self._heard + SILENCE
        self._diagnostics.received += 1
        if self._kind == "vector":  # They come from many publishers, and have their own numbers.
            return
        self._is_behind = received.delivery is Delivery.DELAYED
        self._count_losses(received.number)

    def _count_losses(self, number: int | None) -> None:
        if number is None or len(self._sensor.publishers) != 1 or [number] <= self._numbers[-1:]:
            self._numbers = []
            return
        self._diagnostics.lost += number - self._numbers[-1] - 1 if self._numbers else 0
        self._numbers.append(number)
        if (sent := number - self._numbers[0] + 1) < SAMPLE:
            return
        lost, self._numbers = 1 - len(self._numbers) / sent, [number]
        if lost <= MAX_LOSS:
            return
        text = f"{lost:.0%} of the messages on {self.topic} are lost on the way; {loss_advice()}"
        self._diagnostics.show(text)
        if not self._has_advised:
            self._has_advised = True
            self._diagnostics.warn(text)

    def _info_topic(self) -> str:
        """Return `audio_info` beside the sound's topic, unless that name is remapped."""
        resolve = self._node.resolve_topic_name
        if resolve("audio_info") != resolve("audio_info", only_expand=True):
            return "audio_info"
        return f"{self._sensor.name.rpartition('/')[0]}/audio_info"

    def _diagnosis(self) -> str:
        offered = {publisher.topic_type for publisher in self._sensor.publishers}
        if offered.intersection(self._types):
            return "though it has a publisher"
        return f"which carries {min(offered)}" if offered else "and nobody publishes there"

    def _visible_topics(self) -> str:
        names = [
            name
            for name, types in sorted(self._node.get_topic_names_and_types())
            if set(types).intersection(self._types) and self._node.count_publishers(name)
        ]
        return ", ".join(names) or "none (is ROS_DOMAIN_ID the same?)"
