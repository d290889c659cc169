"""`camera_learner` and `sound_learner`: a state on disk, and a topics for the sensor."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from lpart_ros.encoders import Encoder
from lpart_ros.files import expand
from lpart_ros.learning import Perceiver
from lpart_ros.learning.assembly import build_learner
from lpart_ros.messages.types import LEARNERS
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.listener import Listener
from lpart_ros.nodes.managed import ManagedNode
from lpart_ros.nodes.message_queue import ReceivedMessage
from lpart_ros.nodes.topics import LearnerTopics
from lpart_ros.settings import TEMPORARY
from lpart_ros.state import Keeper
from lpart_ros.stream.pipeline import Pipeline


class LearnerNode(ManagedNode):
    """One memory, which answers at any number of topics."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.topics: dict[str, LearnerTopics] = {}

    def open_state(self, held: ExitStack, kind: str, encoder: Encoder | None = None) -> Perceiver:
        """Load the encoder and the memory."""
        settings, folder = self.settings, self._state_folder()
        perceiver, learner = build_learner(settings, kind, self.get_fully_qualified_name(), encoder)
        held.callback(self._close_topics)  # After the save, which gives their last messages time.
        self.keeper = held.enter_context(closing(Keeper(learner, perceiver, folder, settings)))
        held.callback(delattr, self, "keeper")
        encoder = perceiver.encoder
        self.get_logger().info(
            f"encoder {encoder.identity} runs on {encoder.hardware}; memory: {settings.memory}; "
            f"{len(self.keeper.labels)} labels in {folder}"
        )
        return perceiver

    def advance(self, now: int | None) -> None:
        """Do the work that is due at each topics."""
        for topics in self.topics.values():
            topics.advance(now)

    def tune(self) -> None:
        """Follow a change of the settings."""
        self.keeper.tune(self.settings)
        for topics in self.topics.values():
            topics.pipeline.tune(self.settings)

    def tick(self) -> None:
        """Save, if that is due."""
        self.keeper.tick()

    def status(self) -> tuple[dict[str, object], str, str]:
        """Tell of the encoder and the state."""
        keeper, saved = self.keeper, "never"
        if version := keeper.store.snapshot_version():
            saved = time.strftime("%FT%TZ", time.gmtime(version[1] / 1e9))
        facts = {
            "device": keeper.perceiver.encoder.hardware,
            "encoder": keeper.perceiver.encoder.identity,
            "learning": str(keeper.learns).lower(),
            "nodes": len(keeper.learner.memory),
            "classes": len(keeper.classes),
            "labels": len(keeper.labels),
            "state": keeper.store.folder,
            "last save": saved,
        }
        return facts, keeper.fault, ""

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
        pipeline = Pipeline(self.open_state(held, self.hears), self.keeper, self.settings)
        self.topics["~"] = LearnerTopics(
            Endpoints(self, "~"), pipeline, self.keeper, self.diagnostics
        )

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
