"""A camera and a teacher for a node in a process of its own."""

from __future__ import annotations

import os
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import rclpy
from footage import frames, serialised
from lpart_msgs.msg import Prediction, Taught
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from lpart_ros.sensors.images import Size
from lpart_ros.sensors.stamps import SECOND, nanoseconds

BIN = Path(sys.executable).parent


def join_ros(stock: bool = False) -> None:
    """Start ROS, on this machine only. Unless it is to be `stock`, make room for large frames."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = "49"
    if not stock:
        profile = Path(__file__).parents[1] / "config" / "fastdds.xml"
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(profile)
    rclpy.init(args=[])


def node_command(**parameters: object) -> list[object]:
    """Return the command that starts our node, up to its ROS arguments' end."""
    parameters = {"state_dir": "temporary"} | parameters
    words = [word for item in parameters.items() for word in ("-p", "{}:={}".format(*item))]
    return [BIN / "camera_learner", "--ros-args", *words]


def resident(pid: int) -> float:
    """Return a process's resident megabytes."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def cpu_seconds(pid: int) -> float:
    """Return the CPU time that a process has used."""
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


class Rig:
    """Starts a node, and takes the time until it listens. Times are seconds."""

    def __init__(self, command: Sequence[object], form: str, size: Size) -> None:
        namespace = f"/bench_{time.time_ns()}"
        self._node, self._executor = (
            rclpy.create_node("rig", namespace=namespace),
            SingleThreadedExecutor(),
        )
        self._executor.add_node(self._node)
        self._node.create_subscription(Prediction, "camera_learner/prediction", self._note, 1000)
        self._taught: list[Taught] = []
        self._node.create_subscription(Taught, "camera_learner/taught", self._taught.append, 1000)
        self._camera = self._node.create_publisher(
            Image if form == "raw" else CompressedImage, "image", 5
        )
        self._teacher = self._node.create_publisher(String, "camera_learner/label", 10)
        self.learner = f"{namespace}/camera_learner"
        self._latencies: dict[int, float] = {}
        frame, start = serialised(next(frames(size))[0], form), time.perf_counter()
        words = [str(word) for word in (*command, "-r", f"__ns:={namespace}")]
        self._process = subprocess.Popen(words, stderr=subprocess.PIPE)
        next((line for line in self._process.stderr if b"listening" in line), None)
        self.start_time = time.perf_counter() - start
        threading.Thread(target=self._process.stderr.read, daemon=True).start()
        self.pid = self._process.pid
        while not self._latencies:
            if self._camera.get_subscription_count():
                self._send(frame)
            self.spin(0.05)
        self.spin(1)

    def show(self, frame: bytes, name: str | None = None) -> float:
        """Send a frame, and return how long its answer took. Then name it."""
        stamp = self._send(frame)
        while stamp not in self._latencies:
            self._step(1)
            if time.time_ns() > stamp + 5 * SECOND:
                print("a frame was lost, and is sent again", file=sys.stderr)
                stamp = self._send(frame)
        if name:
            self.label(name)
            self.spin(0.1)
        return self._latencies[stamp]

    def label(self, name: str) -> None:
        """Name the newest frame."""
        self._teacher.publish(String(data=name))

    def teach(self, name: str) -> float:
        """Name the newest frame, and return how long the acknowledgement took."""
        start, count = time.perf_counter(), len(self._taught)
        self.label(name)
        while len(self._taught) == count:
            self._step(1)
        if self._taught[-1].error:
            sys.exit(f"a label was refused: {self._taught[-1].error}")
        return time.perf_counter() - start

    def kill(self) -> set[str]:
        """Kill the node, and return the ids of the labels that it had acknowledged."""
        self._process.kill()
        for _ in range(20):
            self._executor.spin_once(timeout_sec=0.005)
        return {taught.id for taught in self._taught if taught.id}

    def stream(self, frames: Sequence[bytes], rate: float, rest: float = 0.5) -> list[float]:
        """Send frames at a steady rate, and return how long the answers took that came."""
        self._latencies.clear()
        start = time.perf_counter()
        for number, frame in enumerate(frames):
            self.spin(start + number / rate - time.perf_counter())
            self._send(frame)
        self.spin(rest)
        return list(self._latencies.values())

    def close(self) -> None:
        """End the node."""
        self._process.terminate()
        self._process.wait()
        self._node.destroy_node()

    def _send(self, frame: bytes) -> int:
        stamp = time.time_ns()
        self._camera.publish(
            b"".join(
                [frame[:4], struct.pack("<iI", *divmod(stamp, SECOND)), memoryview(frame)[12:]]
            )
        )
        return stamp

    def _note(self, answer: Prediction) -> None:
        stamp = nanoseconds(answer.header.stamp)
        self._latencies[stamp] = (time.time_ns() - stamp) / SECOND

    def spin(self, seconds: float) -> None:
        """Take answers for so long."""
        end = time.perf_counter() + seconds
        self._step(0)
        while (left := end - time.perf_counter()) > 0:
            self._step(left)

    def _step(self, timeout: float) -> None:
        if self._process.poll() is not None:
            sys.exit(f"the node has ended; run it to see why: {self._process.args}")
        self._executor.spin_once(timeout_sec=timeout)
