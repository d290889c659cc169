"""Times a full concept graph beside the encoder, with its refits and its saves."""

from __future__ import annotations

import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from footage import frames

from lpart_ros.learner import open_learner
from lpart_ros.process import settle
from lpart_ros.settings import load_preset
from lpart_ros.stream.sampler import Sampler

CASES = [(1000, 100), (10, 10), (1000, 1000), (10_000, 100)]  # Labels and classes.
FRAMES = 1100  # Time for a refit, and several saves.


def run(labels: int, classes: int, folder: Path) -> None:
    """Encode real frames, so that the cores are as busy as in a node. The vectors are made up."""
    rng, settings = np.random.default_rng(0), load_preset("default", {"save_interval": 8})
    learner = open_learner(replace(settings, spot=False), "image", folder)
    sampler = Sampler(learner.encoder)
    centres = rng.normal(0, 1, (max(classes, 300), 384))

    def views(picks: np.ndarray) -> np.ndarray:
        return (centres[picks] + rng.normal(0, 0.6, (len(picks), 384))).astype(np.float32)

    with closing(learner):
        learner.memory.learn_many(views(rng.integers(len(centres), size=4000)))
        named = np.arange(labels) % classes
        learner.memory.learn_many(views(named), named.astype(str).tolist())
        learner.memory.learn_many(views(rng.integers(len(centres), size=600)))
        pictures = [pixels for pixels, _ in islice(frames((182, 140)), 50)]
        settle()
        clocks = []
        for number, vector in enumerate(views(rng.integers(len(centres), size=FRAMES))):
            start = time.perf_counter()
            sample = replace(sampler.encode(pictures[number % 50], number), vector=vector)
            encoded = time.perf_counter()
            learner.predict(sample)
            learner.learn(sample)
            learner.tick()
            clocks.append((encoded - start, time.perf_counter() - encoded))
        # Once more with no encoder, to count the threads that refit as well.
        alone = time.process_time()
        for vector in views(rng.integers(len(centres), size=3 * FRAMES)):
            learner.predict(sample := replace(sample, vector=vector))
            learner.learn(sample)
        alone = 1000 * (time.process_time() - alone) / (3 * FRAMES)
    encoding, memory = 1000 * np.transpose(clocks)
    usual, work = np.median(encoding), np.median(encoding + memory)
    cells = [f"{cost:.1f} ({cost / usual:.0%})" for cost in (memory.mean(), alone)]
    for times in (memory, encoding + memory):
        wait = times.max() - np.median(times)
        cells.append(f"{wait:.0f} ({wait / work:.1f})")
    print(f"| {labels} | {classes} | {len(learner.memory)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("Milliseconds a frame (of the encoder's), and the longest waits (in frames' work).\n")
    heads = "Between frames | CPU with refits | Wait in the memory | Delay of a whole frame"
    print(f"| Labels | Classes | Nodes | {heads} |\n" + "| --- " * 7 + "|")
    for case in CASES[:1] if "--quick" in sys.argv else CASES:
        with tempfile.TemporaryDirectory() as scratch:
            run(*case, Path(scratch))
