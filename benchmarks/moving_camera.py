"""Names five COIL-20 objects in one panning video, and looks for them in another.

The second video has other views, other photographs and the 15 unnamed objects too. Four trials
name each object once. 1-NN is given the threshold that suits the test best.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scenes import pan
from watching import EventMetrics, Span, judge, nearest_neighbour, watch

from lpart_ros.cli import options
from lpart_ros.messages.types import Message, frame_message, label_message
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.staging import FIRST_STAMP

PERIOD = SECOND // 10
STEP = 36  # Pixels a frame.
NAMED, LABELS, APPEARANCES = 5, 3, 4
AIM = 160  # A label comes when its object is within so many pixels of the middle.


def trial(coil: Path, photos: list[Path], settings: Settings, seed: int) -> dict[str, EventMetrics]:
    """Run one trial."""
    objects = sorted(folder.name for folder in (coil / "train").iterdir())
    groups = np.random.default_rng(seed // 4).permutation(objects).reshape(-1, NAMED).tolist()
    named, rng = groups[seed % 4], np.random.default_rng(seed)
    photos = list(rng.permutation(photos))
    taught: list[Span] = []
    stamps: dict[tuple[str, int, str], list[int]] = {}

    def messages() -> Iterator[Message]:
        stamp = FIRST_STAMP
        second = named * (APPEARANCES - 1) + objects
        for split, cast, wall in (
            ("train", named * LABELS, photos[::2]),
            ("test", second, photos[1::2]),
        ):
            names = rng.permutation(cast).tolist()
            views = [rng.choice(sorted((coil / split / name).iterdir())) for name in names]
            for frame in pan(wall, views, STEP, rng):
                stamp += PERIOD
                yield frame_message(frame.pixels, stamp)
                if frame.appearance is None:
                    continue
                name = names[frame.appearance]
                stamps.setdefault((split, frame.appearance, name), []).append(stamp)
                due = split == "train" and len(taught) == frame.appearance and frame.offset < AIM
                if due and (rng.random() < 0.25 or frame.offset < STEP):
                    taught.append(Span(name, stamp, stamp))
                    yield label_message(name, stamp, 0, stamp)

    seen = watch(messages(), "image", settings)
    start = max(times[-1] for (split, _, _), times in stamps.items() if split == "train")
    test = [one for one in seen if one.sample.stamp > start + 2 * SECOND]
    truth = [
        Span(name, times[0], times[-1])
        for (split, _, name), times in stamps.items()
        if split == "test" and name in named
    ]
    timing = settings.events.hold, settings.events.release
    rivals = [judge(answers, truth, *timing) for answers in nearest_neighbour(seen, taught, test)]
    allowed = [verdict for verdict in rivals if verdict.false_samples <= 0.05]
    best = max(allowed, key=lambda verdict: (verdict.recall, -verdict.false_samples))
    return {"default": judge(test, truth, *timing), "1-NN": best}


def main() -> None:
    """Print a line for each trial, and the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil", type=Path, help="COIL-20 as {train,test}/<object>/<view>")
    parser.add_argument("photographs", type=Path, help="a folder of at least six")
    parser.add_argument("--trials", type=int, default=4)
    options.add_seed(parser)
    options.add_settings(parser)
    args = parser.parse_args()
    photos, settings = sorted(args.photographs.iterdir()), options.read_settings(args)
    runs = []
    for seed in range(args.seed, args.seed + args.trials):
        runs.append(trial(args.coil, photos, settings, seed))
        print(seed, runs[-1], flush=True)
    for name in runs[0]:
        recall, events, frames = np.mean([list(vars(run[name]).values()) for run in runs], axis=0)
        print(f"{name:8} found {recall:.1%}; others certain {frames:.1%}; false events {events}")


if __name__ == "__main__":
    main()
