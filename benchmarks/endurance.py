"""Shows that memory and time level off: over a million samples, or in a node over half an hour."""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from footage import frames, serialised
from rig import Rig, join_ros, node_command, resident

from lpart_ros.cli import options
from lpart_ros.learner import open_learner
from lpart_ros.recognition.records import Sample
from lpart_ros.settings import Settings
from lpart_ros.stream.sampler import Sampler

CLASSES, ROUNDS, LABELS, SAMPLES = 1000, 100, 100, 10_000  # The last two are a round's.
TIMED = 512  # A whole interval between refits.
SOAK_RATE = 5


def million(settings: Settings, length: int, folder: Path) -> None:
    """Each round brings ten new classes, with ten labels each. The vectors are made up."""
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 1, (CLASSES, length))
    learner = open_learner(replace(settings, spot=False), "image", folder)
    sampler = Sampler(learner.encoder)
    model = sampler.encode(next(frames((640, 480)))[0], 0)

    def views(classes: np.ndarray) -> np.ndarray:
        return (centres[classes] + rng.normal(0, 0.05, (len(classes), length))).astype(np.float32)

    def samples(vectors: np.ndarray) -> list[Sample]:
        return [replace(model, vector=vector) for vector in vectors]

    print("| Samples | Labels | Nodes | ms a sample | Resident MB | State MB | First class known |")
    with closing(learner):
        for done in range(1, ROUNDS + 1):
            known = done * CLASSES // ROUNDS
            learner.memory.learn_many(views(rng.integers(known, size=SAMPLES - LABELS)))
            new = known - 1 - np.arange(LABELS) % (CLASSES // ROUNDS)
            for sample, number in zip(samples(views(new)), new, strict=True):
                learner.learn(sample)
                learner.teach([sample], str(number))
            if done % 10:
                continue
            learner.save()
            start = time.process_time()
            for sample in samples(views(rng.integers(known, size=TIMED))):
                learner.predict(sample)
                learner.learn(sample)
            cost = 1000 * (time.process_time() - start) / TIMED
            first = np.mean([learner.predict(s).label == "0" for s in samples(views([0] * 50))])
            print(
                f"| {done * SAMPLES} | {done * LABELS} | {len(learner.memory)} | {cost:.1f} | "
                f"{resident(os.getpid()):.0f} | {learner.store.size() / 1e6:.0f} | {first:.0%} |",
                flush=True,
            )


def soak(preset: str, minutes: int) -> None:
    """Show a node frames that all differ, with a label for every tenth."""
    join_ros()
    command = node_command(preset=preset, save_interval=60, **{"trunk.threads": 1})
    with closing(Rig(command, "raw", (640, 480))) as rig:
        sizes = []
        for number, (pixels, name) in enumerate(
            islice(frames((640, 480)), 60 * minutes * SOAK_RATE), 1
        ):
            waited = rig.show(serialised(pixels, "raw"), name if number % 10 == 0 else None)
            time.sleep(max(1 / SOAK_RATE - waited, 0))
            sizes.append(resident(rig.pid))
            if number % (180 * SOAK_RATE) == 0:
                low, high = min(sizes), max(sizes)
                print(
                    f"minute {number // (60 * SOAK_RATE)}: {low:.0f} to {high:.0f} MB", flush=True
                )
                sizes.clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=("million", "soak"))
    parser.add_argument("--length", type=int, default=384, help="of the million's vectors")
    parser.add_argument("--minutes", type=int, default=30)
    options.add_settings(parser)
    args = parser.parse_args()
    if args.test == "soak":
        soak(args.preset, args.minutes)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            million(options.read_settings(args), args.length, Path(scratch))
