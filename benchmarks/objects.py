"""Teaches COIL-20 objects by one box each, and then names boxes and finds the objects.

The later scenes have other views, on other photographs. An object's longer side is a fifth of the
frame's height.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from scenes import HEIGHT, WIDTH, cut_out, read

from lpart_ros.arrays import Pixels
from lpart_ros.cli import options
from lpart_ros.learning import Found, Label, Named, Outcome, Region
from lpart_ros.learning.assembly import build_learner
from lpart_ros.messages.types import frame_message
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.staging import FIRST_STAMP
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.pipeline import Pipeline

SIDE, TAUGHT, SCENES = HEIGHT // 5, 3, 10


def scene(
    photos: Sequence[Path], views: Sequence[Path], rng: np.random.Generator
) -> tuple[Pixels, list[Region]]:
    """Return a part of a photograph with the views on it, apart; and the box around each."""
    photo = read(photos[rng.integers(len(photos))])
    scale = rng.uniform(1, 1.5) * max(WIDTH / photo.shape[1], HEIGHT / photo.shape[0]) + 0.01
    photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    top, left = rng.integers(np.subtract(photo.shape[:2], (HEIGHT, WIDTH)) + 1)
    frame, boxes = photo[top : top + HEIGHT, left : left + WIDTH].copy(), []
    for view in views:
        thing, mask = cut_out(read(view), SIDE)
        y, x = rng.integers((HEIGHT - SIDE, WIDTH - SIDE)).tolist()
        while any(
            abs(box.centre[0] - x - SIDE / 2) < SIDE > abs(box.centre[1] - y - SIDE / 2)
            for box in boxes
        ):
            y, x = rng.integers((HEIGHT - SIDE, WIDTH - SIDE)).tolist()
        spot = frame[y : y + SIDE, x : x + SIDE]
        spot[:] = mask * thing + (1 - mask) * spot
        inner_x, inner_y, *size = cv2.boundingRect((mask > 0.5).astype(np.uint8))
        boxes.append(Region(x + inner_x, y + inner_y, *size))
    return frame, boxes


def trial(coil: Path, photos: list[Path], settings: Settings, seed: int, count: int) -> dict:
    """Teach `count` objects. Each later scene has three of them, or none."""
    rng = np.random.default_rng(seed)
    names = rng.permutation(sorted(f.name for f in (coil / "train").iterdir()))[:count].tolist()
    photos = list(rng.permutation(photos))
    perceiver, learner = build_learner(settings, "image", "camera")
    pipeline, stamps = (
        Pipeline(perceiver, learner, settings),
        iter(range(FIRST_STAMP, 2**62, SECOND)),
    )

    def show(split: str, cast: Sequence[str], act: str) -> tuple[list[Outcome], list[Region]]:
        views = [rng.choice(sorted((coil / split / name).iterdir())) for name in cast]
        frame, boxes = scene(photos[:2] if split == "train" else photos[2:], views, rng)
        pipeline.seeker, now = learner if act == "find" else None, next(stamps)
        pipeline.receive(frame_message(frame, now).content, now)
        for name, box in zip(cast, boxes, strict=True) if act == "teach" else ():
            pipeline.label(Label(name, now, region=box), now)
        if act == "name":
            pipeline.detect(Detections(now, [(box, "") for box in boxes]))
        return [o for o in pipeline.advance(now) if isinstance(o, Named | Found)], boxes

    for start in range(0, count, TAUGHT):
        show("train", names[start : start + TAUGHT], "teach")
    figures: dict[str, list[bool]] = {
        name: []
        for name in (
            "boxes named right",
            "objects found",
            "finds that are right",
            "empty scenes with a find",
        )
    }
    named, found, right, empty = figures.values()
    for _ in range(SCENES):
        (finds,), boxes = show("test", cast := rng.permutation(names)[:3].tolist(), "find")
        hits = np.array(
            [
                [
                    t.prediction.label == y and box.holds(*t.region.centre)
                    for y, box in zip(cast, boxes, strict=True)
                ]
                for t in finds.things
            ],
            bool,
        ).reshape(-1, 3)
        found += hits.any(0).tolist()
        right += hits.any(1).tolist()
        empty.append(bool(show("test", [], "find")[0][0].things))
    for _ in range(SCENES):
        (answer,), _ = show("test", cast := rng.permutation(names)[:3].tolist(), "name")
        named += [thing.prediction.label == y for thing, y in zip(answer.things, cast, strict=True)]
    return figures


def main() -> None:
    """Print the means over all trials."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil", type=Path, help="COIL-20 as {train,test}/<object>/<view>")
    parser.add_argument("photographs", type=Path, help="a folder of at least six")
    parser.add_argument("--objects", type=int, default=3, help="how many are taught")
    parser.add_argument("--trials", type=int, default=12)
    options.add_seed(parser)
    options.add_settings(parser)
    args = parser.parse_args()
    photos, settings = sorted(args.photographs.iterdir()), options.read_settings(args)
    seeds = range(args.seed, args.seed + args.trials)
    runs = [trial(args.coil, photos, settings, seed, args.objects) for seed in seeds]
    for name in runs[0]:
        cases = [case for run in runs for case in run[name]]
        print(f"{name:26} {np.mean(cases):.1%} of {len(cases)}")


if __name__ == "__main__":
    main()
