"""Four robots share one learner, each in a network namespace of its own. Needs root and `ip`.

The namespaces hang on a bridge with no route out, and talk over UDP. Each robot is taught five
objects of COIL-20, one label each, and is shown new views of the other fifteen. Then all send their
recorded vectors, faster and faster.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from footage import message
from lpart_msgs.msg import Prediction, Taught, Vector
from rig import BIN, cpu_seconds, resident
from sensor_msgs.msg import Image
from std_msgs.msg import String

from lpart_ros.messages.types import VECTOR, Message, deserialise, header
from lpart_ros.sensors.images import decode_file
from lpart_ros.sensors.stamps import SECOND, nanoseconds

ROBOTS = 4
RATES, SECONDS = (10, 30, 45, 60, 90, 120, 180, 250), 8
NETWORK = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    "ROS_DOMAIN_ID": "49",
    "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",
}


def ip(words: str) -> None:
    """Run `ip`."""
    subprocess.run(["ip", *words.split()], check=True)


@contextmanager
def hosts(count: int) -> Iterator[list[str]]:
    """Make network namespaces. The first holds the bridge."""
    names = [f"lpart-{os.getpid()}-{number}" for number in range(count)]
    with ExitStack() as made:
        for number, name in enumerate(names):
            ip(f"netns add {name}")
            made.callback(ip, f"netns delete {name}")
            if number:
                ip(f"-n {names[0]} link add port{number} type veth peer name lan netns {name}")
                ip(f"-n {names[0]} link set port{number} master lan up")
            else:
                ip(f"-n {name} link add lan type bridge")
            ip(f"-n {name} address add 192.0.2.{number + 1}/24 dev lan")
            ip(f"-n {name} link set lan up")
            ip(f"-n {name} link set lo up")
            ip(f"-n {name} route add 224.0.0.0/4 dev lan")
        yield names


@contextmanager
def on(host: str, *command: object, **pipes: Any) -> Iterator[subprocess.Popen[str]]:
    """Run a command in a network namespace."""
    words = ["ip", "netns", "exec", host, *map(str, command)]
    with subprocess.Popen(words, env=os.environ | NETWORK, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


class Robot:
    """A camera and a teacher, which follow the orders on standard input."""

    def __init__(self, number: int, coil: Path) -> None:
        rclpy.init(args=[])
        self._node = node = rclpy.create_node("rig", namespace=f"r{number}")
        self._coil, self._answers, self._taught, self._vectors = coil, {}, [], []
        self._own = sorted(path.name for path in coil.glob("train/*"))[number::ROBOTS]
        self._camera = node.create_publisher(Image, "image", 5)
        self._teacher = node.create_publisher(String, "fleet/label", 10)
        node.create_subscription(Prediction, "fleet/prediction", self._note, 5000)
        node.create_subscription(Taught, "fleet/taught", self._taught.append, 10)

    def teach(self) -> None:
        """Turn each of this robot's objects round, and name one of its views."""
        for name in self._own:
            views = sorted(self._coil.glob(f"train/{name}/*"))
            for view in views:
                self._show(view)
                if view == views[len(views) // 2]:
                    self._teacher.publish(String(data=name))
                    while not (self._taught and self._taught[-1].label == name):
                        self._spin(0.01)

    def test(self) -> list[bool]:
        """Return whether each view of the other robots' things is named rightly."""
        recorder = self._node.create_subscription(
            Vector, "/vectors", self._vectors.append, 100, raw=True
        )
        views = sorted(self._coil.glob("test/*/*"))
        rights = [self._show(v) == v.parent.name for v in views if v.parent.name not in self._own]
        self._node.destroy_subscription(recorder)
        self._sender = self._node.create_publisher(Vector, "/vectors", 10)
        return rights

    def flood(self, rate: int) -> list[float]:
        """Send the recorded vectors, and return the latency of each answer."""
        vectors = [deserialise(data, VECTOR, ros1=False) for data in self._vectors]
        self._spin(1)
        self._answers.clear()
        start = time.perf_counter()
        for number in range(rate * SECONDS):
            self._spin(start + number / rate - time.perf_counter())
            vector = vectors[number % len(vectors)]
            vector.header = header(time.time_ns())
            self._sender.publish(Message(0, VECTOR, vector).serialise())
        self._spin(1)
        return [latency for _, latency in self._answers.values()]

    def _show(self, view: Path) -> str:
        pixels = decode_file(np.fromfile(view, np.uint8))
        while True:
            stamp = time.time_ns()
            self._camera.publish(message(pixels, "raw", stamp).serialise())
            while time.time_ns() < stamp + 2 * SECOND:
                rclpy.spin_once(self._node, timeout_sec=0.1)
                if stamp in self._answers:
                    return self._answers[stamp][0]

    def _note(self, answer: Prediction) -> None:
        stamp = nanoseconds(answer.header.stamp)
        self._answers[stamp] = answer.label, (time.time_ns() - stamp) / 1e6

    def _spin(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        rclpy.spin_once(self._node, timeout_sec=0)
        while (left := end - time.perf_counter()) > 0:
            rclpy.spin_once(self._node, timeout_sec=left)


def order(robots: list[subprocess.Popen[str]], *words: object) -> list[Any]:
    """Give some robots an order at once, and return their replies."""
    for robot in robots:
        print(json.dumps(words), file=robot.stdin, flush=True)
    return [json.loads(robot.stdout.readline()) for robot in robots]


def main(coil: Path, spot: bool) -> None:
    """Print the figures."""
    common = "--ros-args", "--log-level", "error", "-r", "vectors:=/vectors", "-p", f"spot:={spot}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with hosts(1 + ROBOTS) as (hub, *others), ExitStack() as running:
        options = "-r", "__node:=fleet", "-p", "state_dir:=temporary"
        learner = running.enter_context(on(hub, BIN / "vector_learner", *common, *options))
        robots = []
        for number, host in enumerate(others):
            running.enter_context(
                on(host, BIN / "camera_encoder", *common, "-r", f"__ns:=/r{number}")
            )
            rig = on(host, sys.executable, __file__, coil, "--robot", number, **pipes)
            robots.append(running.enter_context(rig))
        for robot in robots:
            order([robot], "teach")
        for number, robot in enumerate(robots):
            (rights,) = order([robot], "test")
            print(
                f"Robot {number} names {sum(rights)} of {len(rights)} views of the others' objects."
            )
        print("\n| Vectors sent a second | Answered | Latency, ms: p50, p99 | Learner's CPU | MB |")
        print("| --- " * 5 + "|")
        for rate in RATES:
            used = cpu_seconds(learner.pid)
            latencies = np.concatenate(order(robots, "flood", rate))
            p50, p99 = np.percentile(latencies, [50, 99])
            share = (cpu_seconds(learner.pid) - used) / SECONDS
            cells = f"{len(latencies) / SECONDS:.0f} | {p50:.0f}, {p99:.0f} | {share:.0%}"
            print(f"| {ROBOTS * rate} | {cells} | {resident(learner.pid):.0f} |", flush=True)
            if len(latencies) < 0.8 * ROBOTS * rate * SECONDS:
                break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil", type=Path, help="a folder of {train,test}/<object>/<view>")
    parser.add_argument("--no-spot", action="store_true", help="let the memory answer alone")
    parser.add_argument("--robot", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.robot is None:
        main(args.coil, not args.no_spot)
    else:
        robot = Robot(args.robot, args.coil)
        for name, *arguments in map(json.loads, sys.stdin):
            print(json.dumps(getattr(robot, name)(*arguments)), flush=True)
