"""Two robots each learn half of COIL-20, and their states are merged: `merging.py COIL`."""

from __future__ import annotations

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from lpart_ros import cli
from lpart_ros.encoders import load_encoder
from lpart_ros.learner import Learner
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import decode_file
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings, load_preset
from lpart_ros.stream.sampler import Sampler

Clip = list[tuple[Sample, str]]


def clips(folder: Path, sampler: Sampler) -> list[Clip]:
    """Return each object's views in their order, at ten a second, with a pause between two."""
    found = []
    for number, thing in enumerate(sorted(folder.iterdir()), 1):
        views = [decode_file(np.fromfile(path, np.uint8)) for path in sorted(thing.iterdir())]
        stamps = [(600 * number + view) * SECOND // 10 for view in range(len(views))]
        samples = map(sampler.encode, views, stamps)
        found.append([(sample, thing.name) for sample in samples])
    return found


def open_state(folder: Path, sampler: Sampler, settings: Settings) -> closing[Learner]:
    """Open a state."""
    return closing(Learner(sampler.encoder, settings, folder))


def trial(
    shares: dict[str, list[Clip]], named: set[Sample], test: Clip, *tools: Sampler | Settings
) -> list[float]:
    """Return the accuracy of each share's state and of their merger, and the seconds it took."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, share in shares.items():
            with open_state(Path(scratch, name), *tools) as learner:
                for sample, truth in (view for clip in share for view in clip):
                    learner.learn(sample)
                    if sample in named:
                        learner.teach([sample], truth)
        start = time.perf_counter()
        a, b, merged = (f"{scratch}/{name}" for name in ("a", "b", "merged"))
        cli.main(["state", "merge", a, b, "--out", merged])
        seconds, figures = time.perf_counter() - start, []
        for name in (*shares, "merged"):
            with open_state(Path(scratch, name), *tools) as learner:
                figures.append(100 * np.mean([learner.predict(x).label == y for x, y in test]))
    return [*figures, seconds]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil", type=Path, help="a folder of {train,test}/<object>/<view>")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--encoder")
    args = parser.parse_args()
    settings = load_preset(args.preset, {"encoder": args.encoder} if args.encoder else {})
    sampler = Sampler(load_encoder(settings, "image"), "camera")
    train = clips(args.coil / "train", sampler)
    test = [view for clip in clips(args.coil / "test", sampler) for view in clip]
    rows: dict[str, list[list[float]]] = {"Ten objects": [], "Half of each object's views": []}
    for seed in range(args.trials):
        rng = np.random.default_rng(seed)
        order = [train[index] for index in rng.permutation(len(train))]
        named = {clip[rng.integers(len(clip))][0] for clip in order}
        cuts = [(clip[: len(clip) // 2], clip[len(clip) // 2 :]) for clip in order]
        halves = (order[:10], order[10:]), zip(*cuts, strict=True)
        for figures, (a, b) in zip(rows.values(), halves, strict=True):
            figures.append(trial({"all": order, "a": a, "b": b}, named, test, sampler, settings))
    print("| Each learnt | One that learnt all | A | B | Merged | Seconds |\n" + "| --- " * 6 + "|")
    for name, figures in rows.items():
        print(f"| {name} | " + " | ".join(f"{x:.1f}" for x in np.mean(figures, 0)) + " |")


if __name__ == "__main__":
    main()
