"""`camera_encoder` and `sound_encoder`: a sensor's samples as vectors, for learners elsewhere."""

from __future__ import annotations

from contextlib import ExitStack

from lpart_msgs.msg import Vector

from lpart_ros.fleet import Sender
from lpart_ros.messages.types import LEARNERS
from lpart_ros.nodes.listener import VECTORS
from lpart_ros.nodes.managed import ManagedNode
from lpart_ros.nodes.message_queue import ReceivedMessage
from lpart_ros.stream.outcomes import Refused

DEPTHS = {"image": 10, "sound": 200}  # Vectors kept to be sent again after a network outage.


class EncoderNode(ManagedNode):
    """Publishes a vector for each sample. It has no state."""

    def __init__(self) -> None:
        super().__init__(LEARNERS[self.hears].replace("learner", "encoder"))
        self._arrival = 0

    def open(self, held: ExitStack) -> None:
        """Load the encoder."""
        self._sender = Sender(self.settings, self.hears, self.get_namespace())
        held.callback(delattr, self, "_sender")
        encoder = self._sender.pipeline.learner.encoder
        self._vectors = self.create_publisher(Vector, VECTORS, DEPTHS[self.hears])
        held.callback(self.destroy_publisher, self._vectors)
        self.get_logger().info(
            f"encoder {encoder.identity} runs on {encoder.hardware}, for {self._vectors.topic_name}"
        )

    def take(self, received: ReceivedMessage) -> None:
        """Take a message in."""
        self._arrival = received.wall_time
        self._sender.pipeline.receive(received.read(), received.time)

    def advance(self, now: int | None) -> None:
        """Encode what is due, and publish it."""
        with self.diagnostics.advancing(self._sender.pipeline):
            for outcome in self._sender.advance(now):
                if isinstance(outcome, Refused):
                    self.diagnostics.refuse(f"refused a message: {outcome.error}")
                    continue
                self._vectors.publish(outcome.serialise())
                if len(outcome.content.vector):
                    self.diagnostics.answered(self._arrival)

    def tune(self) -> None:
        """Follow a change of the settings."""
        self._sender.pipeline.tune(self.settings)

    def status(self) -> tuple[dict[str, object], str, str]:
        """Report the encoder, and how many learners subscribe to it."""
        learners = self._vectors.get_subscription_count()
        encoder = self._sender.pipeline.learner.encoder
        facts = {"device": encoder.hardware, "encoder": encoder.identity}
        warning = "" if learners else f"no learner listens to {self._vectors.topic_name}"
        return facts | {"learners": learners}, "", warning


class CameraEncoder(EncoderNode):
    """Encodes `image`."""

    hears = "image"


class SoundEncoder(EncoderNode):
    """Encodes `audio`."""

    hears = "sound"
