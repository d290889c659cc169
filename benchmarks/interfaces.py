"""Times the whole path through topics, the command line and Python, beside the plain node."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from urllib.request import urlopen

import direct
import numpy as np
import plain
from footage import LESSON, frames, message, serialised
from rig import BIN, Rig, cpu_seconds, join_ros, node_command, resident

from lpart_ros.messages.types import label_message
from lpart_ros.sensors.images import Size
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import load_preset
from lpart_ros.sources.bags import Message, write_bag
from lpart_ros.sources.bags.staging import FIRST_STAMP, FRAME_PERIOD, sound_messages

INPUTS = [(size, form) for size in ((640, 480), (1920, 1080)) for form in ("raw", "JPEG")]
FRAMES, PEER_FRAMES = 200, 60
SOUND = 120  # Seconds.


def row(*cells: object) -> None:
    """Print a line of a table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*heads: str) -> None:
    """Begin a table."""
    print()
    row(*heads)
    row(*["---"] * len(heads))


def milliseconds(times: list[float]) -> str:
    """Return the median and the 99th percentile."""
    return "{:.0f}, {:.0f}".format(*1000 * np.percentile(times, [50, 99]))


def name(size: Size, form: str) -> str:
    """Name an input."""
    return f"{size[0]}×{size[1]} {form}"


def measure(command: list[object], size: Size, form: str, count: int, flood: bool) -> dict:
    """Send each frame when the last is answered; and with `flood`, three times as fast."""
    footage = [(serialised(p, form), y) for p, y in islice(frames(size), LESSON + count)]
    with closing(Rig(command, form, size)) as rig:
        for frame, label in footage[:LESSON]:
            rig.show(frame, label)
        stream, used = [frame for frame, _ in footage[LESSON:]], cpu_seconds(rig.pid)
        times = [rig.show(frame) for frame in stream]
        figures = {"times": times, "rate": count / sum(times), "start": rig.start_time}
        figures |= {"cpu": (cpu_seconds(rig.pid) - used) / count, "resident": resident(rig.pid)}
        if flood:
            figures["flood"] = rig.stream(stream * 2, 3 * figures["rate"])
            used = cpu_seconds(rig.pid)
            rig.stream(stream[:1] * 90, 30)
            figures["still"] = (cpu_seconds(rig.pid) - used) / 3
    return figures


def topics(folder: Path, device: str, inputs: list[tuple[Size, str]]) -> None:
    """Print the nodes' table."""
    script, onnx = Path(__file__).with_name("plain_node.py"), plain.export(folder / "plain.onnx")
    table(
        "Input",
        "Node",
        "Frames a second",
        "Ours is",
        "Latency, ms: p50, p99",
        "CPU ms a frame",
        "Resident MB",
        "Start, s",
    )
    for size, form in inputs:
        is_first = (size, form) == inputs[0]
        ours = measure(node_command(device=device), size, form, FRAMES, flood=is_first)
        nodes = {"ours": ours}
        for peer, model in (("plain", ""), ("plain on ONNX", onnx)):
            command = [sys.executable, script, form, model, "--ros-args"]
            nodes[peer] = measure(command, size, form, PEER_FRAMES, flood=False)
        for node, f in nodes.items():
            ratio = "" if f is ours else f"{ours['rate'] / f['rate']:.1f}×"
            costs = f"{1000 * f['cpu']:.0f}", f"{f['resident']:.0f}", f"{f['start']:.1f}"
            row(name(size, form), node, f"{f['rate']:.1f}", ratio, milliseconds(f["times"]), *costs)
        if is_first:
            first = ours
    works = np.percentile(first["flood"], [50, 99, 100]) * first["rate"]
    print(
        "\nAt 3× that rate, in frames' work: p50 {:.1f}, p99 {:.1f}, worst {:.1f}.".format(*works)
    )
    print(f"A still view at 30 frames a second takes {first['still']:.0%} of one core.")


def console(folder: Path, device: str, inputs: list[tuple[Size, str]]) -> None:
    """Print the frame rate with a console's page open and closed, in turns."""
    size, form = inputs[0]
    footage = [(serialised(p, form), y) for p, y in islice(frames(size), LESSON + FRAMES // 2)]
    rates = defaultdict(list)
    with (
        closing(Rig(node_command(device=device), form, size)) as rig,
        page_for(rig.learner) as page,
    ):
        for frame, label in footage[:LESSON]:
            rig.show(frame, label)
        stream = [frame for frame, _ in footage[LESSON:]] * 4
        rate = 1.5 / np.median([rig.show(frame) for frame in stream[:50]])
        for is_open in (False, True, True, False) * 2:
            page.set() if is_open else page.clear()
            rig.stream([], 1, rest=1 if is_open else 5)  # A console unsubscribes after 3 s.
            rates[is_open].append(len(rig.stream(stream, rate)) * rate / len(stream))
    closed, opened = np.mean(rates[False]), np.mean(rates[True])
    print(
        f"\nFrames a second from a faster camera: {closed:.1f}; with a console open, {opened:.1f}."
    )


@contextmanager
def page_for(learner: str) -> Iterator[threading.Event]:
    """Start a console. While the event is set, ask it for views as its page does."""
    command = [BIN / "console", "--ros-args", "-p", "port:=0"]
    is_open, is_over = threading.Event(), threading.Event()

    def poll(address: str) -> None:
        version = -1
        while not is_over.is_set():
            if is_open.wait(0.2):
                with urlopen(f"{address}api/view?learner={learner}&after={version}") as reply:
                    version = json.load(reply)["version"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        address = next(line for line in process.stderr if "open http" in line).split()[-1]
        (page := threading.Thread(target=poll, args=[address])).start()
        try:
            yield is_open
        finally:
            is_over.set()
            page.join()
            process.terminate()


def lpart(*arguments: object) -> list[float]:
    """Run the command, and return when each line of its output came."""
    command = [str(word) for word in (BIN / "lpart", *arguments)]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as p:
        return [time.perf_counter() for _ in p.stdout]


def lesson(size: Size, form: str) -> Iterator[Message]:
    """Yield the frames of a bag, the first of them named."""
    for number, (pixels, label) in enumerate(islice(frames(size), LESSON + FRAMES)):
        stamp = FIRST_STAMP + number * FRAME_PERIOD
        yield message(pixels, form, stamp)
        if number < LESSON:
            yield label_message(label, stamp, 0, stamp)


def noises() -> Iterator[Message]:
    """Yield named bursts of noise, so that nearly every window is encoded."""
    rng, stamp = np.random.default_rng(0), FIRST_STAMP
    for number in range(SOUND // 10):
        burst = Sound(rng.normal(0, 0.1, 9 * 48000).astype(np.float32), 48000)
        chunks, length = sound_messages(burst, stamp)
        yield from (*chunks, label_message("ab"[number % 2], stamp, SECOND, chunks[-1].time))
        stamp += length


def offline(folder: Path, device: str, inputs: list[tuple[Size, str]]) -> None:
    """Print the table of the command line and Python."""
    quick = ["--set", "train.min_steps=10", "--set", "train.epochs=0.1", "--device", device]
    bags = {one: folder / name(*one) for one in inputs} | {None: folder / "sound"}
    for one, bag in bags.items():
        write_bag(bag, "image" if one else "sound", lesson(*one) if one else noises())
    lpart("train", bags[inputs[0]], "--out", folder / "eye", *quick)
    lpart("train", bags[None], "--out", folder / "ear", *quick)
    table("Preset", "Input", "`lpart run`, ms a sample", "Python, ms a sample")
    for preset in ("default", "lpart", "arlet"):
        for one, bag in bags.items():
            changes = {"device": device}
            if preset == "lpart":
                changes["encoder"] = str(folder / ("eye" if one else "ear"))
            options = (f"--{key}={value}" for key, value in changes.items())
            lines = lpart("run", bag, "--json", "--preset", preset, *options)
            # From and to the end of a batch, and before the work that is done ahead runs out.
            each = (lines[-44] - lines[12]) / (len(lines) - 56)
            if one:
                times = direct.ours(load_preset(preset, changes), *one, FRAMES // 2)
                row(preset, name(*one), f"{1000 * each:.1f}", f"{1000 * np.mean(times, 0)[1]:.1f}")
            else:
                row(
                    preset, "Sound, 48 kHz", f"{1000 * each:.1f} ({0.25 / each:.0f}× real time)", ""
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--quick", action="store_true", help="only 640×480, raw")
    parser.add_argument("--only", choices=("topics", "console", "offline"))
    args = parser.parse_args()
    join_ros()
    lpart("download", "--device", args.device)
    with tempfile.TemporaryDirectory() as scratch:
        for part in (topics, console, offline):
            if args.only in (None, part.__name__):
                part(Path(scratch), args.device, INPUTS[:1] if args.quick else INPUTS)
