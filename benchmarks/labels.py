"""What a label costs and outlasts, with the default preset.

`acknowledge` times `~/taught` at 1080p. `kills` kills a node while it is being taught. `size`
stores many labels, and gives their size and the times to open and to rebuild them.
"""

from __future__ import annotations

import argparse
import logging
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from footage import frames, message, serialised
from rig import Rig, join_ros, node_command

from lpart_ros import cli
from lpart_ros.learner import open_learner
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import load_preset
from lpart_ros.state import LabelStore
from lpart_ros.stream.outcomes import Label
from lpart_ros.stream.pipeline import Pipeline

HD, VGA = (1920, 1080), (640, 480)


def acknowledge(folder: Path, count: int = 30) -> None:
    """Time each label from its sending to its answer."""
    join_ros()
    for form in ("raw", "JPEG"):
        with closing(Rig(node_command(state_dir=folder / form), form, HD)) as rig:
            times = []
            for pixels, name in islice(frames(HD), count):
                rig.show(serialised(pixels, form))
                rig.spin(0.5)
                times.append(1000 * rig.teach(name))
        print(f"{form}: median {np.median(times):.0f} ms, longest {max(times):.0f} ms")


def kills(folder: Path, count: int = 200) -> None:
    """Kill a node that saves without a break. Each start opens what the last one left."""
    join_ros()
    rng, footage = random.Random(0), frames(VGA)
    acknowledged: set[str] = set()
    torn = 0
    for _ in range(count):
        with closing(Rig(node_command(state_dir=folder, save_interval=0.01), "raw", VGA)) as rig:
            rig.teach("first")
            for pixels, name in islice(footage, rng.randrange(1, 5)):
                rig.stream([serialised(pixels, "raw")], 1, rest=0)
                rig.label(name)
                rig.spin(rng.uniform(0, 0.4))
            acknowledged |= rig.kill()
        torn += any("partial" in path.name or "journal" in path.name for path in folder.iterdir())
        with closing(LabelStore(folder, check=True)) as store:
            if lost := acknowledged - store.labels().keys():
                raise SystemExit(f"lost: {lost}")
    with closing(open_learner(load_preset("default"), "image", folder)) as learner:
        pictures = [learner.picture(label_id) for label_id in acknowledged]
    print(
        f"{count} kills, {torn} within a write; all {len(pictures)} acknowledged labels are whole"
    )


def size(folder: Path, count: int = 3000) -> None:
    """Teach one label for each 1080p frame."""
    settings = load_preset("default")
    logging.disable(logging.WARNING)  # The made-up classes look alike.
    with closing(open_learner(settings, "image", folder)) as learner:
        pipeline = Pipeline(learner, settings)
        for number, (pixels, name) in enumerate(islice(frames(HD), count), 1):
            pipeline.receive(message(pixels, "raw", now := number * SECOND).content, now)
            pipeline.label(Label(f"{name} {number % 100}"), now)
            list(pipeline.advance(now))
    sizes = [f"{path.name} {path.stat().st_size / 1e6:.0f} MB" for path in sorted(folder.iterdir())]
    print(f"{count} labels: {', '.join(sizes)}")
    _timed("to open", lambda: open_learner(settings, "image", folder).close())
    _timed("to rebuild", lambda: cli.main(["state", "relearn", str(folder), "--preset", "default"]))
    other = ["--preset", "default", "--set", "trunk.width=196"]
    _timed("for another encoder", lambda: cli.main(["state", "relearn", str(folder), *other]))


def _timed(what: str, job: Callable[[], object]) -> None:
    start = time.perf_counter()
    job()
    print(f"{what}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    tests = {test.__name__: test for test in (acknowledge, kills, size)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=tests)
    parser.add_argument("--count", type=int, help="of labels or kills (default: 30, 200 and 3000)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tests[args.test](Path(scratch, "state"), *([args.count] if args.count else []))
