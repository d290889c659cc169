"""A camera's pipeline with the default encoder, and frames to play to it."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from lpart_ros.encoders import load_encoder
from lpart_ros.learner import Learner
from lpart_ros.messages.types import frame_message
from lpart_ros.settings import load_preset
from lpart_ros.stream.outcomes import Found, Label, Seen, Taught
from lpart_ros.stream.pipeline import Pipeline
from support.inputs import PERIOD, START

DEFAULT = load_preset("default")


@cache
def backbone():
    """Return the default encoder. It remembers its outputs, since tests share their pictures."""
    real = load_encoder(DEFAULT, "image")

    @lru_cache(2000)
    def one(data, shape):
        return real.runtime(np.frombuffer(data, np.uint8).reshape(1, *shape))

    def run(pictures):
        outputs = [one(picture.tobytes(), picture.shape) for picture in pictures]
        return [np.concatenate(output) for output in zip(*outputs, strict=True)]

    return replace(real, runtime=run)


class Camera:
    def __init__(self, folder=None, **changes):
        self.settings = DEFAULT.updated(changes)
        self.learner = Learner(backbone(), self.settings, folder)
        self.pipeline = Pipeline(self.learner, self.settings)
        self.now, self.outcomes = START, []

    def show(self, frame, periods=1):
        """Play a frame, a tenth of a second after the last, and return its things by name."""
        self.now += periods * PERIOD
        self.pipeline.receive(frame_message(frame, self.now).content, self.now)
        self.outcomes += self.pipeline.advance(self.now)
        return {thing.prediction.label: thing for thing in self.of(Found)[-1].things}

    def photograph(self, frame):
        """Play a frame that has nothing to do with the last, and return its certain answer."""
        self.show(frame, periods=50)
        answer = self.of(Seen)[-1].prediction
        return answer.label if answer.certain else None

    def say(self, name, region=None):
        self.pipeline.label(Label(name, self.now, region=region), self.now)
        self.outcomes += self.pipeline.advance(self.now)
        assert not self.of(Taught)[-1].error
        return self.of(Taught)[-1].id

    def teach(self, frame, boxes):
        self.photograph(frame)
        return {name: self.say(name, box) for name, box in boxes.items()}

    def tune(self, **changes):
        self.settings = self.settings.updated(changes)
        self.learner.tune(self.settings)
        self.pipeline.tune(self.settings)

    def stop(self):
        self.outcomes += self.pipeline.advance(None)

    def of(self, kind):
        return [outcome for outcome in self.outcomes if isinstance(outcome, kind)]
