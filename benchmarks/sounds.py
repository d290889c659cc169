"""Names a few sounds, and listens for them among others. With --fit, fits the weights.

Each FOLDER holds recordings, in a folder for each class. Made-up beeps count as one more FOLDER.
Every recording is heard once in each of two rooms, and the trials replay those windows in orders
of their own. A trial names some classes of one FOLDER. Half of the other sounds are that FOLDER's
other classes, and half are from the rest.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import logit

from lpart_ros.arrays import Floats
from lpart_ros.encoders import Encoder, load_encoder
from lpart_ros.learner import Learner
from lpart_ros.memory import NOTHING
from lpart_ros.recognition.calibration import Calibration
from lpart_ros.recognition.records import LabelInfo, Sample, diverse
from lpart_ros.recognition.sounds.examples import Example
from lpart_ros.recognition.sounds.features import Summary
from lpart_ros.recognition.sounds.kernel import Kernel
from lpart_ros.recognition.sounds.part import SCREENING, decoy_features
from lpart_ros.recognition.sounds.recognition import CALIBRATION, CLOSED_WORLD
from lpart_ros.recognition.sounds.segments import Background
from lpart_ros.recognition.sounds.variation import measure_variation, save_variation
from lpart_ros.recognition.sounds.verifier import Evidence, Verifier
from lpart_ros.sensors.sound import Sound, read_sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sensors.windows import Windower
from lpart_ros.settings import Settings, load_preset
from lpart_ros.stream.outcomes import Seen
from lpart_ros.stream.sampler import Sampler
from lpart_ros.stream.sound_events import SoundEvents

RATE = 16_000
SLOT = 30 * SECOND  # For each recording, when it is replayed.
LONGEST = 6  # Seconds of a recording that are used.
TAKES = 24  # Recordings of a class that are used.
ROOMS = {"beside a motor": (14, 30), "quiet": (35, 55)}  # A sound's decibels above the noise.
TESTS, OTHERS = 8, 48  # Recordings in a test: of each named class, and of all the others.
PRECISION = 0.91  # Above nine in ten, as the variation was measured on some of these recordings.
BEEPS = 0.2  # Their weight in the fit, beside that of real recordings.
LOOKAHEAD = 0.375  # Seconds from a window's stamp until it is complete.

Take = tuple[str, str, Floats]
"""A recording's folder, class and samples."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A recording's windows, with their segments. Stamps count from the start of its sound."""

    folder: str
    name: str
    samples: list[Sample]


@dataclass(frozen=True)
class Situation:
    """What a robot was taught and has heard, before its test."""

    labels: int = 3
    others: int = 40
    """The other sounds that it has heard."""
    unnamed: int = 2
    """The recordings of each named class that it has heard with no label."""
    classes: int = 3
    corrections: int = 0
    is_closed: bool = False
    """Whether all of a folder's classes are named, and nothing else is heard."""


SITUATIONS = {
    "three labels each": Situation(),
    "one label each": Situation(labels=1),
    "eight labels each": Situation(labels=8),
    "one name": Situation(classes=1),
    "six names": Situation(classes=6),
    "heard nothing else": Situation(others=0, unnamed=0),
    "one label, heard nothing else": Situation(labels=1, others=0, unnamed=0),
    "heard often before": Situation(others=20, unnamed=12),
    "five corrections": Situation(corrections=5),
    "every sound has a name": Situation(others=0, unnamed=8, is_closed=True),
}


@dataclass(frozen=True)
class Trial:
    """`taught` are among the `heard`."""

    names: set[str]
    heard: list[Recording]
    taught: list[Recording]
    test: list[Recording]
    is_closed: bool = False

    @property
    def weight(self) -> float:
        """How much it counts in the fit."""
        return BEEPS if self.taught[0].folder == "beeps" else 1.0

    def truth(self, recording: Recording) -> str:
        """Return what a teacher would call a recording."""
        return recording.name if recording.name in self.names else NOTHING


def record(takes: Sequence[Take], room: str, encoder: Encoder) -> list[Recording]:
    """Play the recordings in a room, and cut and encode what a node would."""
    rng, settings, recordings = np.random.default_rng(0), Settings().sound, []
    noise = lfilter([1], [1, -0.97], hiss := rng.normal(size=60 * RATE)) + hiss
    if room != "quiet":
        noise += sum(2 / k * np.sin(np.arange(len(noise)) * k * np.pi / 80) for k in (1, 2, 3, 5))
    noise *= 0.1 * 10 ** (-ROOMS[room][1] / 20) / noise.std()
    settled = Windower(1.0, settings)  # It has measured the room's noise.
    settled.push(Sound(noise.astype(np.float32), RATE), -len(noise) * SECOND // RATE)
    for folder, name, whole in takes:
        take = whole[: LONGEST * RATE]
        levels = np.pad(take, (0, -len(take) % 1600)).reshape(-1, 1600).std(1)
        gain = 0.1 * 10 ** (-rng.uniform(0, np.ptp(ROOMS[room])) / 20) / levels.max()
        lead = int(rng.integers(RATE, 2 * RATE))
        mix = np.roll(noise, rng.integers(len(noise)))[: lead + len(take) + RATE]
        mix[lead : lead + len(take)] += gain * take
        onset = (lead + 1600 * int(np.argmax(levels > levels.max() / 10))) * SECOND // RATE
        windows = deepcopy(settled).push(Sound(mix.astype(np.float32), RATE), 0)
        sampler, events = Sampler(encoder), SoundEvents(settings)
        samples = [
            events.gather(sampler.encode(window.sound, window.stamp - onset))
            for window in windows
            if window.stamp > lead * SECOND // RATE
        ]
        if samples:
            recordings.append(Recording(folder, f"{folder}/{name}", samples))
    return recordings


def read_takes(folders: Sequence[Path]) -> Iterator[Take]:
    """Yield some recordings of each class."""
    for folder in folders:
        classes = defaultdict(list)
        for path in sorted(folder.rglob("[!.]*.*")):
            classes[path.parent.name].append(path)
        for name, paths in classes.items():
            for index in np.random.default_rng(0).permutation(len(paths))[:TAKES]:
                sound = read_sound(paths[index])
                yield folder.name, name, soxr.resample(sound.samples, sound.rate, RATE)


def make_beeps() -> Iterator[Take]:
    """Yield the signals of ten made-up appliances, each time with another echo."""
    rng = np.random.default_rng(0)
    for device in range(10):
        pitches = 300 * 10 ** rng.uniform() * 2 ** rng.uniform(0, 0.6, rng.integers(1, 4))
        times = np.arange(round(rng.uniform(0.15, 0.4) * RATE)) / RATE
        shape = np.hanning(len(times)) ** 0.2 * np.exp(-rng.uniform(0, 8) * times)
        overtone = rng.choice([0, 0.5])
        for _ in range(TAKES * 2 // 3):
            phases = 2 * np.pi * np.outer(pitches * rng.uniform(0.98, 1.02), times)
            notes = (shape * (np.sin(phases) + overtone * np.sin(2 * phases))).ravel()
            echo = rng.normal(size=RATE // 4) * np.exp(-np.arange(RATE // 4) / 600)
            echo[0] = rng.uniform(15, 100)
            yield "beeps", str(device), np.convolve(notes, echo).astype(np.float32)


def draw(room: Sequence[Recording], folder: str, situation: Situation, rng: Generator) -> Trial:
    """Return a trial that names some of a folder's classes."""

    def shuffled(recordings: Sequence[Recording]) -> list[Recording]:
        return [recordings[index] for index in rng.permutation(len(recordings))]

    classes = sorted({one.name for one in room if one.folder == folder})
    count = None if situation.is_closed else min(situation.classes, 2 * len(classes) // 3)
    names = rng.permutation(classes)[:count].tolist()
    rest = shuffled([one for one in room if one.name not in names])
    near, far = ([one for one in rest if (one.folder == folder) == side] for side in (True, False))
    wanted = 0 if situation.is_closed else situation.others + OTHERS
    others = shuffled([*near[: wanted // 2], *far, *near[wanted // 2 :]][:wanted])
    taught, heard, test = [], others[OTHERS:], others[:OTHERS]
    for name in names:
        takes = shuffled([one for one in room if one.name == name])
        taught += takes[: situation.labels]
        test += takes[situation.labels :][:TESTS]
        heard += takes[situation.labels + TESTS :][: situation.unnamed]
    return Trial(set(names), shuffled(heard + taught), taught, shuffled(test), situation.is_closed)


def play(trial: Trial, situation: Situation, encoder: Encoder, settings: Settings) -> list[tuple]:
    """Return each event of the test: whether it is right, and its delay in seconds.

    A recording can have pauses, so only its first event of each name counts. Corrections are made
    before the test, to the first mistakes among the sounds that are heard after the labels.
    """
    learner, events, results = Learner(encoder, settings), SoundEvents(settings.sound), []
    events.release, corrections = round(settings.events.release * SECOND), situation.corrections
    order = sorted(trial.heard, key=lambda one: bool(corrections) and one not in trial.taught)
    for slot, recording in enumerate(order + trial.test, start=1):
        samples, began = [_moved(sample, slot * SLOT) for sample in recording.samples], {}
        for sample in samples:
            for event in events.see(Seen(sample, learner.predict(sample))):
                began.setdefault(event.label, (event.stamp - slot * SLOT) / SECOND + LOOKAHEAD)
            learner.learn(sample)
        events.end()
        truth = trial.truth(recording)
        if slot > len(order):
            results += [(label == truth, delay) for label, delay in began.items()]
        elif recording in trial.taught:
            learner.teach(samples, truth)
        elif corrections and began.keys() - {truth}:
            learner.teach(samples, truth)
            corrections -= 1
    learner.close()
    return results


def _moved(sample: Sample, time: int) -> Sample:
    assert sample.segment
    segment = replace(sample.segment, start=sample.segment.start + time)
    if background := segment.background:
        segment = replace(segment, background=_background_at(background, time))
    return replace(sample, stamp=sample.stamp + time, segment=segment)


@lru_cache(1)  # A learner knows a background by its identity.
def _background_at(background: Background, time: int) -> Background:
    return replace(background, start=background.start + time)


def sounds_of(recording: Recording) -> list[Summary]:
    """Return what the bank keeps of a recording."""
    return list({s.segment.start: s.segment.whole for s in recording.samples if s.segment}.values())


@cache
def example_of(recording: Recording, encoder: Encoder) -> Example:
    """Return what a label of the recording teaches."""
    kept = diverse(recording.samples)
    windows, vectors = [one.sound for one in kept if one.sound], [one.vector for one in kept]
    label = LabelInfo(id="", name=recording.name)
    return Example.of(label, windows, vectors, encoder, Settings().sound.hop)


def fit_variation(
    rooms: Sequence[list[Recording]], folders: Sequence[str], encoder: Encoder
) -> Floats:
    """Measure how the takes of a class differ, in these folders and over all rooms."""
    classes = defaultdict(list)
    for recording in (one for room in rooms for one in room if one.folder in folders):
        classes[recording.name].append(example_of(recording, encoder).summary.features)
    return measure_variation(map(np.array, classes.values()))


def fit(
    rooms: Sequence[list[Recording]], folders: Sequence[str], encoder: Encoder
) -> dict[str, Calibration]:
    """Fit the screening to the unnamed sounds, and then the calibration to the tests' windows."""
    rng, kernel = np.random.default_rng(0), Kernel(decoy_features(encoder))
    example = partial(example_of, encoder=encoder)
    situations = [one for one in SITUATIONS.values() if not one.corrections]
    trials = [
        draw(room, folder, situation, rng)
        for situation, room, folder, _ in product(situations, rooms, folders, range(4))
    ]
    rows = []
    for trial in (one for one in trials if not one.is_closed):
        verifier = Verifier(kernel, list(map(example, trial.taught)), [], Calibration({}, 0))
        for recording in (one for one in trial.heard if one not in trial.taught):
            for one in verifier.weigh(sounds_of(recording)):
                rows.append((one.features, one.name == recording.name, trial.weight))
    screening = Calibration.fit(*zip(*rows, strict=True))
    rows, tests, worlds = [], [], []
    for trial in trials:
        heard = [sound for recording in trial.heard for sound in sounds_of(recording)]
        verifier = Verifier(kernel, list(map(example, trial.taught)), heard, screening)
        worlds.append(verifier.world)
        for recording in [] if trial.is_closed else trial.test:
            sounds = [sample.segment.whole for sample in recording.samples if sample.segment]
            tests.append((recording.name, each := verifier.weigh(sounds)))
            rows += [(e.features, e.name == recording.name, trial.weight / len(each)) for e in each]
    calibration = Calibration.fit(*zip(*rows, strict=True))
    closed = Calibration.fit(worlds, [trial.is_closed for trial in trials], penalty=0.1)
    return {SCREENING: screening, CALIBRATION: for_events(calibration, tests), CLOSED_WORLD: closed}


def for_events(windows: Calibration, tests: Sequence[tuple[str, list[Evidence]]]) -> Calibration:
    """Move the bias so that, with the default settings, `PRECISION` of the events are right."""
    peaks: dict[tuple[int, str, bool], float] = defaultdict(lambda: -np.inf)
    for number, (name, each) in enumerate(tests):
        for one in each:
            key = number, one.name, one.name == name
            peaks[key] = max(peaks[key], one.log_odds(windows))
    log_odds, is_right = np.array(sorted(((v, k[2]) for k, v in peaks.items()), reverse=True)).T
    precisions = np.cumsum(is_right) / np.arange(1, len(is_right) + 1)
    shift = logit(Settings().graph.min_confidence) - log_odds[precisions >= PRECISION][-1]
    return replace(windows, bias=round(windows.bias + float(shift), 4))


def report(rooms: Sequence[list[Recording]], encoder: Encoder, trials: int, seed: int) -> None:
    """Print a table for the folders, in the first situation, and one for the situations."""
    settings, rng = load_preset("default"), np.random.default_rng(seed)
    folders = list(dict.fromkeys(one.folder for one in rooms[0]))
    results, chances = defaultdict(list), Counter[str]()
    for place, (title, situation) in enumerate(SITUATIONS.items()):
        for folder in folders:
            for number in range(trials if place else 3 * trials):
                trial = draw(rooms[(number + len(results)) % len(rooms)], folder, situation, rng)
                events = play(trial, situation, encoder, settings)
                for row in [title] if place else [folder, title]:
                    results[row] += events
                    chances[row] += sum(one.name in trial.names for one in trial.test)
    print("| | Precision | Recall | Median delay |\n| --- | --- | --- | --- |")
    for row in [*folders, *SITUATIONS]:
        delays = [delay for is_right, delay in results[row] if is_right]
        precision, recall = len(delays) / max(len(results[row]), 1), len(delays) / chances[row]
        print(f"| {row} | {precision:.2f} | {recall:.2f} | {np.median(delays):.2f} s |")


def main() -> None:
    """Print the tables, and fit the weights first if asked to."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--fit",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="first write variation.npy from the beeps and these of the FOLDERs, "
        "and calibration.json from all",
    )
    parser.add_argument("--trials", type=int, default=1, help="for each folder and situation")
    parser.add_argument("--seed", type=int, default=1, help="the fit draws its trials with 0")
    args = parser.parse_args()
    if not set(args.fit or ()) <= set(args.folders):
        parser.error("each FOLDER after --fit must also be given before it")
    encoder = load_encoder(load_preset("default"), "sound")
    takes = [*read_takes(args.folders), *make_beeps()]
    rooms = [record(takes, room, encoder) for room in ROOMS]
    if args.fit:
        save_variation(fit_variation(rooms, [*(one.name for one in args.fit), "beeps"], encoder))
        names = list(dict.fromkeys(folder for folder, _, _ in takes))
        for name, model in fit(rooms, names, encoder).items():
            model.save(name)
    report(rooms, encoder, args.trials, args.seed)


if __name__ == "__main__":
    main()
