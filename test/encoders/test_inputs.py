import numpy as np
import pytest

from lpart_ros.encoders.inputs import ImageInput, SoundInput, choose_input
from lpart_ros.sensors.sound import Sound
from lpart_ros.settings import TrainSettings
from support.inputs import PITCHES, flat, tone


def test_nothing_is_cropped_from_a_wide_frame():
    frame = np.zeros((8, 64, 3), np.uint8)
    frame[:, :8] = 255
    assert ImageInput(8, 1).prepare(frame)[0, :, 0].tolist() == [255] + [0] * 7


@pytest.mark.parametrize("name", PITCHES)
def test_a_tone_lies_in_its_mel_band(name):
    picture = SoundInput(8000, 1.0).prepare(Sound(tone(name, 8000, 1), 8000))
    expected = 49 * np.log1p(PITCHES[name] / 700) / np.log1p(4000 / 700) - 1
    assert picture.sum(1).argmax() == round(expected)


@pytest.mark.parametrize(("rate", "gain"), [(8000, 0.01), (44100, 1), (96000, 3)])
def test_a_spectrogram_depends_on_neither_rate_nor_gain(rate, gain):
    spectrogram = SoundInput(8000, 1.0).prepare
    expected = spectrogram(Sound(tone("middle", 8000, 1), 8000))
    actual = spectrogram(Sound(gain * tone("middle", rate, 1), rate))
    assert np.abs(actual.astype(int) - expected).mean() < 1


def test_preprocessing_follows_the_data():
    settings = TrainSettings()
    assert choose_input([flat((9, 9, 9), 28)], settings) == ImageInput(28, 1)
    assert choose_input([flat((9, 9, 9), 28), flat("red", 480)], settings) == ImageInput(64, 3)
    assert choose_input([Sound(tone("low", 48000), 48000)], settings) == SoundInput(16000, 1.0)
