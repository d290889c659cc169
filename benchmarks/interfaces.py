"""Times the whole path through the command line and through topics, on frames that all differ."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import rclpy
from lpart_msgs.msg import Prediction
from sensor_msgs.msg import Image
from std_msgs.msg import String

from lpart_ros.bags import write_bag
from lpart_ros.bags.staging import stage
from lpart_ros.datasets import Split
from lpart_ros.datasets.streams import draw_stream
from lpart_ros.sensors.sound import Sound

BIN = Path(sys.executable).parent
FRAMES, RATE = 300, 30
SIZES = [(640, 480), (1920, 1080)]


def frames(size: tuple[int, int], count: int) -> Split:
    """Return blurred noise in two classes."""

    def read(index: int) -> np.ndarray:
        return cv2.resize(
            np.random.default_rng(index).integers(256, size=(6, 8, 3), dtype=np.uint8), size
        )

    return Split(["a", "b"] * (count // 2), read)


def noises(count: int) -> Split:
    """Return sounds of 9 s, which with their pauses make 10 s of stream each."""

    def read(index: int) -> Sound:
        return Sound(
            np.random.default_rng(index).normal(0, 0.1, 9 * 48000).astype(np.float32), 48000
        )

    return Split(["a", "b"] * (count // 2), read)


def record(path: Path, kind: str, split: Split) -> Path:
    """Write a split as a bag."""
    scenes = stage(split, draw_stream(split.labels, 0.2, 0))
    write_bag(path, kind, (message for scene in scenes for message in scene.messages))
    return path


def lpart(*arguments: object) -> list[float]:
    """Run the command, and return when each line of its output came."""
    command = [str(word) for word in (BIN / "lpart", *arguments)]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as p:
        return [time.perf_counter() for _ in p.stdout]


def latencies(
    split: Split, parameters: dict[str, object], rate: float = RATE
) -> Iterator[tuple[float, int]]:
    """Be a camera. Yield the milliseconds from each frame to its answer, and the node's pid."""
    namespace = f"/bench_{time.time_ns()}"
    parameters = parameters | {"state_dir": "temporary"}
    words = [word for item in parameters.items() for word in ("-p", "{}:={}".format(*item))]
    command = [BIN / "camera_learner", "--ros-args", "-r", f"__ns:={namespace}", *words]
    learner = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    node, answers = rclpy.create_node("camera", namespace=namespace), []
    try:
        node.create_subscription(Prediction, "camera_learner/prediction", answers.append, 10)
        camera = node.create_publisher(Image, "image", 10)
        teacher = node.create_publisher(String, "camera_learner/label", 10)
        while not camera.get_subscription_count():
            if learner.poll() is not None:
                sys.exit(f"the node did not start; run it to see why: {command}")
            time.sleep(0.1)
        time.sleep(1)
        due = time.perf_counter()
        for index in range(len(split)):
            pixels = split.read(index)
            height, width, _ = pixels.shape
            message = Image(height=height, width=width, step=3 * width, encoding="rgb8")
            message.data.frombytes(pixels.tobytes())
            due += 1 / rate
            time.sleep(max(0, due - time.perf_counter()))
            start = time.perf_counter()
            camera.publish(message)
            while len(answers) <= index:
                rclpy.spin_once(node)
            yield 1000 * (time.perf_counter() - start), learner.pid
            if index % 10 == 0:
                teacher.publish(String(data=split.labels[index]))
    finally:
        learner.terminate()
        learner.wait()
        node.destroy_node()


def join_ros() -> None:
    """Start ROS, on this machine only."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = "49"
    rclpy.init(args=[])


def main(folder: Path, device: str) -> None:
    """Print the table."""
    quick = ["--set", "train.min_steps=10", "--set", "train.epochs=0.1", "--device", device]
    bags = {size: record(folder / str(size[0]), "image", frames(size, 130)) for size in SIZES}
    sound = record(folder / "sound", "sound", noises(20))
    lpart("train", bags[SIZES[0]], "--out", folder / "eye", *quick)
    lpart("train", sound, "--out", folder / "ear", *quick)

    print("| Preset | Input | `lpart run`, ms a sample | Topics, ms: p50, p99, worst |")
    print("| --- " * 4 + "|")
    for preset in ("default", "lpart", "arlet"):
        for size, bag in (*bags.items(), (None, sound)):
            settings = {"preset": preset, "device": device}
            if preset == "lpart":
                settings["encoder"] = folder / ("eye" if size else "ear")
            lines = lpart("run", bag, "--json", *(f"--{k}={v}" for k, v in settings.items()))
            offline = 1000 * (lines[-1] - lines[0]) / (len(lines) - 1)
            name, live = "Sound, 48 kHz", ""
            if size:
                name = "{}×{}".format(*size)
                times = np.percentile(
                    [ms for ms, _ in latencies(frames(size, FRAMES), settings)], [50, 99, 100]
                )
                live = ", ".join(f"{value:.1f}" for value in times)
            print(f"| {preset} | {name} | {offline:.1f} | {live} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    join_ros()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().device)
