"""Steady noise counts as silence."""

import numpy as np
import pytest
from scipy.signal import lfilter

from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sensors.windows import cut, loudest_windows
from lpart_ros.settings import SoundSettings
from support.inputs import tone

RATE = 16_000


def motor(seconds, rumble, seed=0):
    noise = lfilter([1], [1, -rumble], np.random.default_rng(seed).normal(size=seconds * RATE))
    return (0.1 * noise / noise.std()).astype(np.float32)


def heard(samples, **changes):
    windows = cut(Sound(samples, RATE), 1.0, SoundSettings(**changes))
    return np.array([window.stamp / SECOND for window in windows])


@pytest.mark.parametrize("rumble", [0, 0.9, 0.99])
@pytest.mark.parametrize("seed", range(3))
def test_a_motor_becomes_silence_and_a_sound_over_it_is_heard(rumble, seed):
    samples = motor(90, rumble, seed)
    samples[60 * RATE :][: RATE // 2] += tone("high", RATE, 0.5)
    times = heard(samples)
    assert times[times > 15].tolist() == [60.25, 60.5]


def test_a_quiet_beep_is_heard_above_a_louder_rumble():
    samples = motor(40, 0.99)
    samples[30 * RATE :][: RATE // 2] += 0.25 * tone("high", RATE, 0.5)
    assert heard(samples)[-2:].tolist() == [30.25, 30.5]


def test_a_motor_that_pauses_now_and_then_stays_silent():
    samples = motor(60, 0.9).reshape(6, -1)
    samples[:, 8 * RATE :] = 0
    assert heard(samples.ravel()).max() < 20


def test_the_floor_falls_again_after_the_motor_stops():
    quiet = np.zeros(8 * RATE, np.float32)
    times = heard(np.concatenate([motor(30, 0), quiet, 0.03 * tone("high", RATE, 0.5)]))
    assert times[times > 15].tolist() == [38.25, 38.5]


def test_a_sound_of_ten_seconds_is_heard_whole_and_adaptation_can_be_turned_off():
    assert len(heard(motor(10, 0))) == 40
    assert len(heard(motor(60, 0), adaptation=0)) == 240


@pytest.mark.parametrize("gain", [-20, -40, -55])
@pytest.mark.parametrize("bits", [16, 24])
def test_a_quiet_microphone_hears_the_same_from_its_first_second(gain, bits):
    samples = 0.003 * motor(30, 0.9)
    for second in (1, 4, 25):
        samples[second * RATE :][: RATE // 2] += tone("high", RATE, 0.5)
    step = 2.0 ** (1 - bits)
    quiet = (np.round(samples * 10 ** (gain / 20) / step) * step).astype(np.float32)
    assert heard(quiet).tolist() == heard(samples).tolist() == [1.25, 1.5, 4.25, 4.5, 25.25, 25.5]


def test_the_last_bit_of_a_muted_microphone_is_silence():
    flicker = np.random.default_rng(0).integers(2, size=5 * RATE) / 2**15
    assert not len(heard(np.r_[np.zeros(RATE), flicker].astype(np.float32)))


@pytest.mark.parametrize("gain", [1, 0.01, 0.001])
def test_a_recording_has_the_same_windows_at_any_gain(gain):
    samples = 0.003 * motor(3, 0)
    samples[RATE:][:RATE] += tone("high", RATE, 1)
    assert len(loudest_windows(Sound(gain * samples, RATE), 1.0, SoundSettings())) == 4
