"""Names three ESC-10 sounds three times each, and listens for them through an hour of others.

A motor hums throughout. The hour has other recordings than those that were named. 1-NN is given
the threshold with the fewest false events at the same recall.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from scipy.signal import lfilter
from watching import EventMetrics, Span, judge, nearest_neighbour, watch

from lpart_ros.arrays import Floats
from lpart_ros.cli import options
from lpart_ros.messages.types import label_message
from lpart_ros.sensors.sound import Sound, read_sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags.staging import FIRST_STAMP, sound_messages

RATE = 16_000
SLOT = 15  # Seconds for each recording of 5.
NAMED, LABELS = 3, 3
LESSON, HOUR, RARE = (
    24,
    3600 // SLOT,
    36,
)  # Slots: of teaching, of the test, and named ones in that.


def motor(length: int, rng: np.random.Generator) -> Floats:
    """Return rumble, hiss and a hum, at −40 dBFS."""
    hiss = rng.standard_normal(length, np.float32)
    hum = np.tile(
        np.sin(2 * np.pi * np.outer([1, 2, 3, 5], np.arange(160) / 160)).sum(0), length // 160
    )
    noise = (lfilter([1], [1, -0.97], hiss) + 0.3 * hiss + hum).astype(np.float32)
    return noise * (0.01 / noise.std())


def trial(esc: Path, settings: Settings, seed: int) -> dict[str, EventMetrics]:
    """Run one trial."""
    rng = np.random.default_rng(seed)
    classes = sorted(folder.name for folder in (esc / "train").iterdir())
    order = np.roll(np.random.default_rng(seed // 10).permutation(classes), NAMED * seed).tolist()
    named, unnamed = order[:NAMED], order[NAMED:]

    def draw(split: str, names: list[str], count: int) -> list[Path]:
        files = [rng.permutation(sorted((esc / split / name).iterdir())) for name in names]
        return [files[n % len(names)].take(n // len(names), mode="wrap") for n in range(count)]

    lesson = draw("train", named, NAMED * LABELS) + draw("train", unnamed, LESSON - NAMED * LABELS)
    hour = draw("test", named, RARE) + draw("test", unnamed, HOUR - RARE)
    files = [*rng.permutation(lesson), *rng.permutation(hour)]
    mix, spans = motor((len(files) + 2) * SLOT * RATE, rng), []
    for slot, path in enumerate(files, start=2):
        clip, second = read_sound(path).samples, slot * SLOT + rng.uniform(0, 5)
        gain = 10 ** (rng.uniform(-16, -4) / 20) / abs(clip).max()
        mix[round(second * RATE) :][: len(clip)] += gain * clip
        start = FIRST_STAMP + round(second * SECOND)
        spans.append(
            Span(path.parent.name, start, start + len(clip) * SECOND // RATE + SECOND // 2)
        )
    taught, truth = (
        [s for s in part if s.label in named] for part in (spans[:LESSON], spans[LESSON:])
    )

    messages, _ = sound_messages(Sound(mix, RATE), FIRST_STAMP)
    messages += [label_message(s.label, s.start, s.end - s.start, s.end + SECOND) for s in taught]
    seen = watch(sorted(messages, key=lambda message: message.time), "sound", settings)
    test = [one for one in seen if one.sample.stamp >= spans[LESSON].start]
    ours = judge(test, truth, 0, settings.events.release)
    rivals = nearest_neighbour(seen, taught, test)
    verdicts = [judge(answers, truth, 0, settings.events.release) for answers in rivals]
    recall = min(ours.recall, max(verdict.recall for verdict in verdicts))
    equal = [verdict for verdict in verdicts if verdict.recall >= recall]
    return {"default": ours, "1-NN": min(equal, key=lambda verdict: verdict.false_events)}


def main() -> None:
    """Print a line for each trial, and the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("esc", type=Path, help="ESC-10 at 16 kHz, as {train,test}/<class>/<file>")
    parser.add_argument("--trials", type=int, default=10)
    options.add_seed(parser)
    options.add_settings(parser)
    args = parser.parse_args()
    runs = []
    for seed in range(args.seed, args.seed + args.trials):
        runs.append(trial(args.esc, options.read_settings(args), seed))
        print(seed, runs[-1], flush=True)
    for name in runs[0]:
        recall, events, _ = np.mean([list(vars(run[name]).values()) for run in runs], axis=0)
        print(f"{name:8} missed {1 - recall:.1%}; false events an hour {events:.1f}")


if __name__ == "__main__":
    main()
