"""Made sounds, each take a little different, and a robot that listens to them in a room."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfilt

from lpart_ros.encoders import load_encoder
from lpart_ros.learner import Learner
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import load_preset
from lpart_ros.stream.outcomes import Event, Label, Taught
from lpart_ros.stream.pipeline import Pipeline
from support.inputs import START, audio

RATE = 16_000


def _times(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def _band(rng, seconds, low, high):
    sections = butter(2, (low, high), "band", fs=RATE, output="sos")
    noise = sosfilt(sections, rng.normal(size=round(seconds * RATE)))
    return noise / noise.std()


def knock(rng):
    hit = _band(rng, 0.2 * rng.uniform(0.9, 1.1), 100, rng.uniform(500, 600))
    return 0.3 * np.tile(hit * np.exp(-np.arange(len(hit)) / 400), 3)


def bell(rng):
    times, pitch = _times(0.8), 900 * rng.uniform(0.98, 1.02)
    return 0.1 * np.exp(-3 * times) * sum(np.sin(k * pitch * 6.28 * times) for k in (1, 2.76, 5.4))


def chirp(rng):
    times = _times(0.6)
    return (
        0.1 * np.sin(6.28 * rng.uniform(1800, 2200) * (times + times**2)) * np.hanning(len(times))
    )


def buzz(rng):
    return 0.1 * ((_times(0.7) * rng.uniform(110, 125)) % 1 - 0.5)


def tap(rng, seconds=3):
    return 0.02 * _band(rng, seconds, 1500, 6000)


def motor(rng, seconds):
    return 0.02 * _band(rng, seconds, 60, 300) + 0.02 * np.sin(6.28 * 100 * _times(seconds))


@cache
def whisper():
    return load_encoder(load_preset("default"), "sound")


class Listener:
    def __init__(self, folder=None, gain=1.0, **changes):
        self.settings = load_preset("default", changes)
        self.learner = Learner(whisper(), self.settings, folder)
        self.pipeline, self._gain = Pipeline(self.learner, self.settings), gain
        self.rng, self.now, self.outcomes = np.random.default_rng(0), START, []
        self.hear(np.zeros(0))

    def hear(self, sound, lag=1):
        """Play a sound and a pause, and return the events. It works after each `lag` chunks."""
        sound = sound(self.rng) if callable(sound) else sound
        samples = np.pad(sound, (0, 2 * RATE + -len(sound) % (RATE // 4)))
        samples = self._gain * (samples + self.rng.normal(0, 5e-4, len(samples)))
        self.began, self.outcomes = self.now, []
        chunks = samples.astype(np.float32).reshape(-1, RATE // 4)
        for number, chunk in enumerate(chunks, start=1):
            stamp, self.now = self.now, self.now + SECOND // 4
            self.pipeline.receive(audio(chunk, RATE, stamp), self.now)
            if not number % lag or number == len(chunks):
                self.outcomes += self.pipeline.advance(self.now)
        return self.of(Event)

    def names(self, *sounds):
        return [[event.label for event in self.hear(sound) if event.began] for sound in sounds]

    def teach(self, sound, name):
        self.hear(sound)
        self.pipeline.label(Label(name), self.now)
        self.outcomes += self.pipeline.advance(self.now)
        (taught,) = self.of(Taught)
        assert not taught.error
        return taught.id

    def of(self, kind):
        return [outcome for outcome in self.outcomes if isinstance(outcome, kind)]

    def story(self, events):
        return [(e.label, e.began, (e.stamp - self.began) / SECOND) for e in events]
