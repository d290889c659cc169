"""Shows a default node videos from a 1280x720 camera at 30 Hz, best-effort and then reliable.

The camera has the middleware's stock settings. Each thing is taught by one box in each of the first
three loops. FOLDER holds a folder of pictures for each video, and a boxes.csv with the columns
image, label, x, y, w and h. A picture may have several rows, or none.
"""

from __future__ import annotations

import argparse
import csv
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rclpy
from lpart_msgs import msg
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rig import join_ros, node_command, resident
from sensor_msgs.msg import Image
from std_msgs.msg import Empty

from lpart_ros.messages.types import frame_message, label_message
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import nanoseconds

SIZE, RATE = (1280, 720), 30
LESSONS = 3
MIN_OVERLAP = 0.5
READINGS = 10  # Of the memory.
RELIABILITIES = {
    "best_effort": ReliabilityPolicy.BEST_EFFORT,
    "reliable": ReliabilityPolicy.RELIABLE,
}


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture's file, and its things' boxes at the camera's size."""

    file: bytes
    boxes: dict[str, Region]

    def pixels(self) -> np.ndarray:
        """Return it as the camera gives it."""
        picture = cv2.imdecode(np.frombuffer(self.file, np.uint8), cv2.IMREAD_COLOR)
        return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), SIZE)


def read_frames(folder: Path) -> list[Frame]:
    """Return the videos' frames, one video after the other."""
    rows = defaultdict(list)
    with (folder / "boxes.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            rows[folder / row["image"]].append(row)
    frames = []
    for video in sorted({path.parent for path in rows}):
        paths = [
            p for p in sorted(video.iterdir()) if p.suffix.lower() in (".jpg", ".jpeg", ".png")
        ]
        scale = np.tile(np.divide(SIZE, cv2.imread(str(paths[0])).shape[1::-1]), 2)
        for path in paths:
            sides = {row["label"]: [max(float(row[k]), 0) for k in "xywh"] for row in rows[path]}
            boxes = {name: Region(*map(round, box * scale)) for name, box in sides.items()}
            frames.append(Frame(path.read_bytes(), boxes))
    return frames


def plan_lessons(frames: list[Frame]) -> dict[int, list[str]]:
    """Return the names to teach, by the number of the frame in the looped stream."""
    lessons = defaultdict(list)
    for name in sorted({name for frame in frames for name in frame.boxes}):
        places = [place for place, frame in enumerate(frames) if name in frame.boxes]
        for loop in range(LESSONS):
            lessons[loop * len(frames) + places[loop * len(places) // LESSONS]].append(name)
    return lessons


class Trial:
    """One node, one camera, and counts of what the node reports."""

    def __init__(self, reliability: str) -> None:
        self._namespace = f"/bench_{time.time_ns()}"
        self._node = node = rclpy.create_node("camera", namespace=self._namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        qos = QoSProfile(depth=5, reliability=RELIABILITIES[reliability])
        self._camera = node.create_publisher(Image, "image", qos)
        self._teacher = node.create_publisher(msg.Label, "camera_learner/label_stamped", 100)
        self._sent: dict[int, Frame] = {}
        self._counts: Counter[str] = Counter()
        self._things: dict[str, Counter[str]] = defaultdict(Counter)
        self._memory: list[float] = []
        self._listen(Empty, "handled", lambda _: self._counts.update(["handled"]))
        self._listen(msg.Prediction, "prediction", lambda _: self._counts.update(["answered"]))
        self._listen(msg.Taught, "taught", self._note_taught)
        self._listen(msg.Event, "event", self._note_event)
        self._listen(msg.Objects, "found", self._note_found)

    def run(self, frames: list[Frame], count: int) -> None:
        """Start the node, show it so many frames, and print the results."""
        command = [*node_command(), "-r", f"__ns:={self._namespace}"]
        self._process = subprocess.Popen([str(word) for word in command])
        try:
            while not (self._counts["answered"] and self._teacher.get_subscription_count()):
                self._show(Frame(frames[0].file, {}))
                self._spin_until(time.monotonic() + 1)
            self._wait_for_quiet()
            self._counts.clear()
            rate = self._stream(frames, count)
            self._wait_for_quiet()
        finally:
            self._process.terminate()
            self._process.wait()
            self._node.destroy_node()
        self._print(count, rate)

    def _stream(self, frames: list[Frame], count: int) -> float:
        lessons, start = plan_lessons(frames), time.monotonic()
        for number in range(count):
            stamp = self._show(frame := frames[number % len(frames)])
            for name in lessons.get(number, ()):
                label = label_message(name, stamp, 0, 0, frame.boxes[name])
                self._teacher.publish(label.serialise())
                self._counts["labels"] += 1
            self._spin_until(start + (number + 1) / RATE)
            if (number + 1) * READINGS // count > len(self._memory):
                self._memory.append(resident(self._process.pid))
        return count / (time.monotonic() - start)

    def _print(self, count: int, rate: float) -> None:
        counts = self._counts
        received = (counts["handled"] - counts["labels"]) / count
        print(f"{count} frames at {rate:.1f} Hz: {received:.1%} received,", end=" ")
        print(f"{counts['answered'] / count:.1%} answered")
        print(f"{counts['taught']} of {counts['labels']} labels taught")
        print("resident MB:", *(f"{megabytes:.0f}" for megabytes in self._memory))
        print("| Thing | Events begun | In view when searched | Found | Found in a wrong place |")
        print("| --- | --- | --- | --- | --- |")
        for name, n in sorted(self._things.items()):
            print(f"| {name} | {n['began']} | {n['in view']} | {n['right']} | {n['wrong']} |")

    def _listen(self, kind: Any, topic: str, callback: Callable[[Any], None]) -> None:
        self._node.create_subscription(kind, f"camera_learner/{topic}", callback, 1000)

    def _show(self, frame: Frame) -> int:
        self._sent[stamp := time.time_ns()] = frame
        self._camera.publish(frame_message(frame.pixels(), stamp, "camera").serialise())
        return stamp

    def _spin_until(self, end: float) -> None:
        if self._process.poll() is not None:
            sys.exit("the node has ended")
        for _ in range(10):  # Answers are read even when the camera is behind.
            self._executor.spin_once(timeout_sec=0)
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _wait_for_quiet(self) -> None:
        before = None
        while before != self._counts:
            before = self._counts.copy()
            self._spin_until(time.monotonic() + 3)

    def _note_taught(self, taught: msg.Taught) -> None:
        self._counts["taught"] += not taught.error

    def _note_event(self, event: msg.Event) -> None:
        self._things[event.label]["began"] += event.began

    def _note_found(self, found: msg.Objects) -> None:
        boxes = self._sent[nanoseconds(found.header.stamp)].boxes
        for name in boxes:
            self._things[name]["in view"] += 1
        for thing in (thing for thing in found.objects if thing.prediction.certain):
            name, region = thing.prediction.label, Region.from_message(thing.region)
            is_right = name in boxes and region.iou(boxes[name]) >= MIN_OVERLAP
            self._things[name]["right" if is_right else "wrong"] += 1


def main() -> None:
    """Run the trials."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--minutes", type=float, default=10, help="for each camera")
    parser.add_argument("--reliability", choices=RELIABILITIES, help="try only this camera")
    args = parser.parse_args()
    frames = read_frames(args.folder)
    join_ros(stock=True)
    for reliability in [args.reliability] if args.reliability else RELIABILITIES:
        print(f"\n## {reliability}", flush=True)
        Trial(reliability).run(frames, round(60 * args.minutes * RATE))


if __name__ == "__main__":
    main()
