"""Plays public recordings to the default preset, and scores what a robot would act on.

    python benchmarks/pictures.py DATA [SET ...]

An act is a `certain` answer or find. One on something that was never named is wrong, and so is a
find whose IoU with the thing is under a quarter.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from recordings import SETS, Draw, Shot, pictures

from lpart_ros.cli import options
from lpart_ros.learner import open_learner
from lpart_ros.messages.types import frame_message
from lpart_ros.sensors.images import read_image
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.stream.outcomes import Found, Label, Outcome, Seen
from lpart_ros.stream.pipeline import Pipeline

MIN_IOU = 0.25


@dataclass
class Score:
    """The acts of some tests."""

    right: int = 0
    wrong: int = 0
    chances: int = 0
    overlaps: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    """The CPU time of each frame."""

    def add_answer(self, shot: Shot, seen: Seen) -> None:
        """Count a frame's answer."""
        answer = seen.prediction
        self.chances += shot.name is not None
        if answer.certain and answer.label not in shot.ignored:
            self.right += answer.label == shot.name
            self.wrong += answer.label != shot.name

    def add_finds(self, shot: Shot, found: Found) -> None:
        """Count a frame's finds. A second find of one thing is wrong."""
        left = dict(shot.boxes)
        self.chances += len(left)
        for thing in found.things:
            name = thing.prediction.label
            if thing.prediction.certain and name not in shot.ignored:
                if name in left and left[name].iou(thing.region) >= MIN_IOU:
                    self.overlaps.append(left.pop(name).iou(thing.region))
                    self.right += 1
                else:
                    self.wrong += 1

    def row(self) -> str:
        """Return the cells of a table's row."""
        precision = self.right / max(self.right + self.wrong, 1)
        fit = f"{np.median(self.overlaps):.2f}" if self.overlaps else ""
        cost = 1000 * np.mean(self.seconds)
        recall = self.right / self.chances
        return f"{self.chances} | {precision:.2f} | {recall:.2f} | {fit} | {cost:.0f}"


def play(draw: Draw, settings: Settings, score: Score) -> None:
    """Teach a lesson, with its frames 2 s apart, and then score its test."""
    with closing(open_learner(settings, "image")) as learner:
        pipeline, now = Pipeline(learner, settings), 1000 * SECOND

        def show(shot: Shot, labels: dict[str, object]) -> Iterator[Outcome]:
            pipeline.receive(frame_message(read_image(shot.path), now).content, now)
            yield from pipeline.advance(now)
            for name, box in labels.items():
                pipeline.label(Label(name, now, region=box), now)
                yield from pipeline.advance(now)

        for shot in draw.lesson:
            list(show(shot, {shot.name: None} if shot.name else shot.boxes))
            now += 2 * SECOND
        is_boxed = any(shot.boxes for shot in draw.lesson)
        for shot in draw.test:
            began = time.process_time()
            for outcome in show(shot, {}):
                if isinstance(outcome, Found) and is_boxed:
                    score.add_finds(shot, outcome)
                elif isinstance(outcome, Seen) and not is_boxed:
                    score.add_answer(shot, outcome)
            score.seconds.append(time.process_time() - began)
            now += round(draw.period * SECOND)


def main() -> None:
    """Print a row for each set."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the recordings")
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--more", type=int, default=0, help="teach so many other names first")
    options.add_settings(parser)
    args = parser.parse_args()
    others = pictures(args.data / "cartons")[::2][: args.more]
    more = [Shot(path, f"other {number}") for number, path in enumerate(others)]
    print("| Set | Chances | Precision | Recall | Median IoU | CPU ms a frame |")
    for name in args.sets or SETS:
        score = Score()
        for seed in range(args.draws):
            draw = SETS[name](args.data, np.random.default_rng(seed))
            play(
                Draw(more + draw.lesson, draw.test, draw.period), options.read_settings(args), score
            )
        print(f"| {name} | {score.row()} |", flush=True)


if __name__ == "__main__":
    main()
