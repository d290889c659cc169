"""`microphone` on a virtual ALSA device that plays a file."""

import ctypes.util
import os
from itertools import pairwise

import numpy as np
import pytest

from lpart_ros.sensors.stamps import SECOND, nanoseconds
from support.inputs import PITCHES, tone

RATE = 16000


@pytest.fixture
def alsa(tmp_path):
    if not ctypes.util.find_library("portaudio"):
        pytest.skip("needs the system package libportaudio2")
    clip = tmp_path / "clip.raw"
    np.tile(tone("middle", RATE, 1), 120).tofile(clip)
    device = f'type file slave.pcm {{ type null }} file "/dev/null" infile "{clip}" format raw'
    (tmp_path / "alsa.conf").write_text(f"pcm.!default {{ {device} }}\n")
    return {**os.environ, "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}


def test_the_devices_sound_is_published_without_gaps(start, probe, alsa):
    from lpart_msgs.msg import Audio

    chunks = probe.collect(Audio, "audio")
    node = start("microphone", env=alsa, sample_rate=RATE)
    probe.until(lambda: len(chunks) >= 20)
    assert {(c.sample_rate, c.channels, len(c.samples)) for c in chunks} == {(RATE, 1, 800)}
    samples = np.concatenate([c.samples for c in chunks[:20]])
    assert np.abs(np.fft.rfft(samples)).argmax() == PITCHES["middle"]
    assert samples.max() == pytest.approx(0.3, abs=0.01)
    gaps = [nanoseconds(b.header.stamp) - nanoseconds(a.header.stamp) for a, b in pairwise(chunks)]
    assert np.median(gaps) == pytest.approx(SECOND / 20, rel=0.01)
    assert node.stop() == 0


def test_the_sound_learner_is_taught_what_the_microphone_hears(start, probe, alsa, tone_encoder):
    start("sound_learner", encoder=tone_encoder)
    probe.attach("sound_learner")
    start("microphone", env=alsa, sample_rate=RATE)
    probe.until(lambda: len(probe.predictions) > 4)
    assert not probe.teach("whistle").error
    probe.until(lambda: probe.predictions[-1].label == "whistle" and probe.predictions[-1].certain)


def test_an_unknown_device_ends_the_start_with_the_choices(start, alsa):
    node = start("microphone", env=alsa, input="no such thing")
    assert node.wait() == 1
    assert "one of ['default']" in node.output
