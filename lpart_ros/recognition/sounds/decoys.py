"""Made-up sounds of many kinds. They stand for "anything else" until the robot has heard that."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from lpart_ros.arrays import Doubles
from lpart_ros.sensors.sound import Sound

COUNT = 192
RATE = 16_000
TIMES = np.arange(RATE) / RATE
PITCH = np.log1p(np.fft.rfftfreq(RATE, 1 / RATE) / 300)  # Of each frequency, as an ear spaces them.


def make_decoys(seconds: float) -> list[Sound]:
    """Return the same sounds each time, each in a room and over a noise of its own."""
    rng, decoys = np.random.default_rng(0), []
    for number in range(COUNT):
        dry = (_rustle, _knocks, _voice, _whistle)[number % 4](rng)
        echo = rng.normal(size=RATE) * np.exp(-TIMES / rng.uniform(0.01, 0.08))
        wet = dry + rng.uniform() * _convolve(dry, echo / np.linalg.norm(echo))
        noise = _colour(rng.normal(size=RATE), rng, knots=3, decibels=3)
        level = wet.reshape(10, -1).std(1).max()
        mix = wet / level + 10 ** (-rng.uniform(10, 60) / 20) * noise
        decoys.append(Sound(np.resize(0.05 * mix, round(seconds * RATE)).astype(np.float32), RATE))
    return decoys


def _rustle(rng: Generator) -> Doubles:
    noise = _colour(rng.normal(size=RATE), rng, knots=int(rng.integers(3, 30)), decibels=8)
    return noise * np.exp(rng.uniform(0, 2) * _wander(rng, int(rng.integers(2, 20))))


def _knocks(rng: Generator) -> Doubles:
    hits, others = np.zeros(RATE), int(_between(rng, 1, 20)) - 1
    hits[rng.integers(RATE, size=others)] = rng.normal(size=others)
    hits[round(rng.uniform(0.3, 0.55) * RATE)] = 2
    ring = _colour(rng.normal(size=RATE), rng, knots=int(_between(rng, 4, 300)), decibels=9)
    return _convolve(hits, ring * np.exp(-TIMES / _between(rng, 0.005, 0.15)))


def _voice(rng: Generator) -> Doubles:
    return _syllables(rng, _between(rng, 90, 300))


def _whistle(rng: Generator) -> Doubles:
    return _syllables(rng, _between(rng, 200, 2500))


def _syllables(rng: Generator, hertz: float) -> Doubles:
    pitch = hertz * np.exp(_between(rng, 0.005, 0.2) * _wander(rng, int(rng.integers(2, 8))))
    phase = (2 * np.pi * np.cumsum(pitch) / RATE).astype(np.float32)
    harmonics = np.arange(1, np.clip(7500 // pitch.max(), 1, 40) + 1, dtype=np.float32)
    breath = _between(rng, 0.01, 1) * rng.normal(size=RATE)
    source, sound = np.sin(np.outer(harmonics, phase)).sum(0) + breath, np.zeros(RATE)
    for _ in range(rng.integers(1, 6)):
        distance = (TIMES - rng.uniform(0.15, 0.85)) / _between(rng, 0.05, 0.25)
        sound += _colour(source, rng, knots=14, decibels=11) * np.exp(-np.square(distance**2))
    return sound


def _colour(sound: Doubles, rng: Generator, knots: int, decibels: float) -> Doubles:
    """Filter a sound by a random curve that mostly falls, and give it a deviation of 1."""
    gains = rng.normal(0, decibels, knots) + np.linspace(0, rng.uniform(-30, 5), knots)
    curve = 10 ** (np.interp(PITCH, np.linspace(0, PITCH[-1], knots), gains) / 20)
    coloured = np.fft.irfft(np.fft.rfft(sound) * curve)
    return np.asarray(coloured / coloured.std())


def _convolve(one: Doubles, other: Doubles) -> Doubles:
    return np.fft.irfft(np.fft.rfft(one, 2 * RATE) * np.fft.rfft(other, 2 * RATE))[:RATE]


def _wander(rng: Generator, knots: int) -> Doubles:
    return np.interp(TIMES, np.linspace(0, 1, knots), rng.normal(size=knots))


def _between(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.uniform())
