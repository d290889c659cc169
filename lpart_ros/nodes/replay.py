"""`replay`: a data set or a bag as a live stream, with its labels."""

from __future__ import annotations

from collections.abc import Iterable

from lpart_msgs.msg import Prediction
from rclpy.node import Node

from lpart_ros.errors import SettingError
from lpart_ros.evaluation.live_accuracy import LiveAccuracy
from lpart_ros.messages.types import AUDIO, IMAGE, LEARNERS
from lpart_ros.nodes.parameters import declare
from lpart_ros.nodes.player import DEPTH, Player
from lpart_ros.nodes.running import Spin
from lpart_ros.sensors.stamps import nanoseconds
from lpart_ros.settings import ReplaySettings
from lpart_ros.sources.bags import Bag, is_bag
from lpart_ros.sources.bags.staging import Scene, stage
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.streams import draw_stream

REPORTS = 12


class Replay(Node):
    """Plays its source once. For a data set it also reports how often the learner is right."""

    def __init__(self) -> None:
        super().__init__("replay")
        self._settings = declare(self, ReplaySettings())
        self._accuracy = LiveAccuracy()

    def run(self, spin: Spin) -> None:
        """Play, and return at the end."""
        if is_bag(self._settings.source):
            self._play_bag(spin)
        else:
            self._play_dataset(spin)
        self.get_logger().info("finished")

    def _play_bag(self, spin: Spin) -> None:
        s = self._settings
        if s.test:
            raise SettingError("a bag has no test split; set test to false, or use `lpart eval`")
        bag = Bag(s.source, s.topic, s.label_topic, s.label_file, s.audio)
        player = Player(self, spin, bag.type, s.learner or LEARNERS[bag.kind])
        player.connect(needs_learner=not s.speed)
        for message in bag.as_recorded():
            player.send(message, s.speed)
        player.finish()

    def _play_dataset(self, spin: Spin) -> None:
        s = self._settings
        dataset = open_dataset(s.source, s.root)
        dataset = dataset.with_test() if s.test else dataset
        learner = s.learner or LEARNERS[dataset.kind]
        self.create_subscription(Prediction, f"{learner}/prediction", self._record, DEPTH)
        player = Player(self, spin, IMAGE if dataset.kind == "image" else AUDIO, learner)
        player.connect(needs_learner=s.test or not s.speed)

        stream = draw_stream(dataset.train.labels, s.labels, s.seed, s.order)
        scenes = stage(dataset.train, stream, self.get_clock().now().nanoseconds)
        end = self._stream(player, scenes, s.speed, every=-(-len(dataset.train) // REPORTS))
        if s.test:
            first, total = len(self._accuracy), len(dataset.test)
            scenes = stage(dataset.test, draw_stream(dataset.test.labels, 0, s.seed), end)
            with player.learning_off():
                self._stream(player, scenes, speed=0, every=total + 1)
            right, _ = self._accuracy.count(first)
            self.get_logger().info(
                f"test accuracy {right / total:.1%} on {total} samples that were not learnt, "
                f"after {stream.label_count} stream labels"
            )

    def _stream(self, player: Player, scenes: Iterable[Scene], speed: float, every: int) -> int:
        """Play the scenes, with a report after `every` so many, and return the stamp of the end."""
        labels = end = 0
        for number, scene in enumerate(scenes, 1):
            self._accuracy.expect(scene.messages[0].time, scene.truth)
            for message in scene.messages:
                player.send(message, speed)
            labels, end = labels + scene.messages[-1].is_label, scene.end
            if number % every == 0:
                right, answered = self._accuracy.count(len(self._accuracy) - every)
                share = right / max(answered, 1)
                self.get_logger().info(
                    f"{number:6} samples {labels:5} labels  {share:4.0%} right of the last "
                    f"{answered:<5} {'#' * round(30 * share)}"
                )
        player.finish()
        return end

    def _record(self, message: Prediction) -> None:
        self._accuracy.record(nanoseconds(message.header.stamp), message.label, message.confidence)
