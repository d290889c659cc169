"""With the default preset, one picture or sound gets one name, however it is sent."""

import numpy as np
import soxr
from sklearn.datasets import load_sample_images

from lpart_ros.learner import open_learner
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import load_preset
from lpart_ros.stream.outcomes import Label, Seen
from lpart_ros.stream.pipeline import Pipeline
from support import formats
from support.inputs import PITCHES, START, audio, silence, tone


class Robot:
    def __init__(self, kind):
        self._settings, self._now = load_preset("default"), START
        self._learner = open_learner(self._settings, kind)

    def meet(self, messages, label=None):
        """Return the names that a new stream of messages is given with certainty."""
        pipeline, outcomes = Pipeline(self._learner, self._settings), []
        self._now += 10 * SECOND
        for message in messages:
            pipeline.receive(message, self._now)
            outcomes += pipeline.advance(self._now)
        if label:
            pipeline.label(Label(label), self._now)
        outcomes += pipeline.advance(None)
        answers = [outcome.prediction for outcome in outcomes if isinstance(outcome, Seen)]
        return {answer.label for answer in answers if answer.certain}


def test_a_picture_gets_its_name_in_every_encoding():
    robot, (temple, flower) = Robot("image"), load_sample_images().images
    pictures = {"temple": temple, "flower": flower, "blue flower": flower[..., ::-1]}
    for name, picture in pictures.items():
        robot.meet([formats.raw(picture, "rgb8")], name)
    for encoding in formats.COLOUR_ENCODINGS:
        assert robot.meet([formats.raw(flower, encoding, 5, True)]) == {"flower"}, encoding
    for form in formats.COMPRESSED:
        assert robot.meet([formats.compressed(flower, form)]) == {"flower"}, form


def test_a_sound_gets_its_name_in_every_format():
    robot, hiss = Robot("sound"), np.random.default_rng(0).normal(0, 0.01, 32000)
    sounds = {name: np.r_[tone(name, 16000, 2) + hiss, silence(16000)] for name in PITCHES}
    for name, samples in sounds.items():
        robot.meet([audio(samples, 16000)], name)
    sound = sounds["middle"]
    for name in [*formats.PCM, "mp3"]:
        chunks = formats.audio_data(formats.sound_bytes(sound, name))
        assert robot.meet([formats.audio_info(name), *chunks]) == {"middle"}, name
    for number in formats.PORTAUDIO:
        array = np.column_stack([sound] + [sounds["low"]] * 5)
        assert robot.meet([formats.audio_stamped(array, number)]) == {"middle"}, number
    for rate in (8000, 22050, 44100, 96000):
        assert robot.meet([audio(soxr.resample(sound, 16000, rate), rate)]) == {"middle"}, rate
