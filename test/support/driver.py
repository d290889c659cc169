"""Drives a pipeline as a node would, on a clock of its own."""

import numpy as np

from lpart_ros.learner import Learner
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.stream.outcomes import Understood
from lpart_ros.stream.pipeline import Pipeline
from support.inputs import COLOURS, START, PlainEncoder, audio, flat, image


class Driver:
    def __init__(self, kind, **changes):
        settings = Settings().updated({"lpart.vigilance": 0.95} | changes)
        self.encoder = PlainEncoder(kind)
        self.learner = Learner(self.encoder, settings)
        self.memory, self.pipeline = self.learner.memory, Pipeline(self.learner, settings)
        self.now, self.outcomes = START, []

    def wait(self, seconds):
        self.now += round(seconds * SECOND)
        outcomes = list(self.pipeline.advance(self.now))
        self.outcomes += outcomes
        return [outcome for outcome in outcomes if not isinstance(outcome, Understood)]

    def send(self, message, now):
        self.now = now
        self.pipeline.receive(message, now)
        return self.wait(0)

    def frame(self, colour, stamp):
        return self.send(image(flat(colour), stamp), stamp)

    def play(self, samples, rate=8000):
        self.pipeline.receive(audio(samples, rate, self.now), self.now)
        return self.wait(len(samples) / rate)

    def label(self, label):
        self.pipeline.label(label, self.now)
        return self.wait(0)

    def of(self, kind):
        return [outcome for outcome in self.outcomes if isinstance(outcome, kind)]

    def certain(self, *colours):
        answers = self.memory.predict_many(np.array([COLOURS[name] for name in colours]) / 255)
        return [answer.label if answer.certain else None for answer in answers]
