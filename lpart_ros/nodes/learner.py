"""`camera_learner` and `sound_learner`: a state on disk, and the topics of one sensor."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from lpart_ros.encoders import Encoder
from lpart_ros.files import expand
from lpart_ros.learner import open_learner
from lpart_ros.messages.types import LEARNERS
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.listener import Listener
from lpart_ros.nodes.managed import ManagedNode
from lpart_ros.nodes.message_queue import ReceivedMessage
from lpart_ros.nodes.topics import LearnerTopics
from lpart_ros.settings import TEMPORARY
from lpart_ros.stream.pipeline import Pipeline


class LearnerNode(ManagedNode):
    """One memory, which answers any number of streams."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.topics: dict[str, LearnerTopics] = {}

    def open_state(self, held: ExitStack, kind: str, encoder: Encoder | None = None) -> None:
        """Load the encoder and the memory."""
        settings, folder = self.settings, self._state_folder()
        held.callback(self._close_topics)  # After the save, which gives their last messages time.
        self.learner = held.enter_context(closing(open_learner(settings, kind, folder, encoder)))
        held.callback(delattr, self, "learner")
        encoder = self.learner.encoder
        self.get_logger().info(
            f"encoder {encoder.identity} runs on {encoder.hardware}; memory: {settings.memory}; "
            f"{len(self.learner.labels)} labels in {folder}"
        )

    def advance(self, now: int | None) -> None:
        """Do the work that is due for each stream."""
        for topics in self.topics.values():
            topics.advance(now)

    def tune(self) -> None:
        """Follow a change of the settings."""
        self.learner.tune(self.settings)
        for topics in self.topics.values():
            topics.pipeline.tune(self.settings)

    def tick(self) -> None:
        """Save, if that is due."""
        self.learner.tick()

    def status(self) -> tuple[dict[str, object], str, str]:
        """Report the encoder and the state."""
        learner, saved = self.learner, "never"
        if version := learner.store.snapshot_version():
            saved = time.strftime("%FT%TZ", time.gmtime(version[1] / 1e9))
        facts = {
            "device": learner.encoder.hardware,
            "encoder": learner.encoder.identity,
            "learning": str(learner.learns).lower(),
            "nodes": len(learner.memory),
            "classes": len(learner.classes),
            "labels": len(learner.labels),
            "state": learner.store.folder,
            "last save": saved,
        }
        return facts, learner.fault, ""

    @cached_property
    def _temporary(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="lpart_ros-")

    def _state_folder(self) -> Path:
        if (setting := self.settings.state_dir) == TEMPORARY:
            return Path(self._temporary.name)
        home = os.environ.get("ROS_HOME") or "~/.ros"
        return expand(setting or f"{home}/lpart_ros{self.get_fully_qualified_name()}").absolute()

    def _close_topics(self) -> None:
        while self.topics:
            self.topics.popitem()[1].endpoints.close()


class SensorLearner(LearnerNode):
    """Encodes its own input, and answers under its own name."""

    def __init__(self) -> None:
        super().__init__(LEARNERS[self.hears])

    def open(self, held: ExitStack) -> None:
        """Load the encoder and the memory, and open the topics."""
        self.open_state(held, self.hears)
        pipeline = Pipeline(self.learner, self.settings, self.get_fully_qualified_name())
        self.topics["~"] = LearnerTopics(Endpoints(self, "~"), pipeline, self.diagnostics)

    def listen(self, listener: Listener) -> None:
        """Subscribe to the labels."""
        listener.others += self.topics["~"].subscribers()

    def take(self, received: ReceivedMessage) -> None:
        """Take a message in."""
        self.topics["~"].take(received)


class CameraLearner(SensorLearner):
    """Learns from `image`."""

    hears = "image"


class SoundLearner(SensorLearner):
    """Learns from `audio`."""

    hears = "sound"
