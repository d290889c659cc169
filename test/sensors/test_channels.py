import av
import numpy as np
import pytest
import soundfile

from lpart_ros.errors import InputError
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.sensors.sound import read_sound
from support.inputs import silence, tone

RATE = 16000
BEEP = np.r_[silence(RATE, 1), tone("low", RATE, 0.5), silence(RATE, 1.5)]
POP = np.r_[0.9, -0.9, np.zeros(len(BEEP) - 2)]


def recording(*columns, hiss=2e-4):
    """A column is a sound over hiss, or None for digital silence."""
    noise = np.random.default_rng(0).normal(0, hiss, (len(columns), len(BEEP)))
    channels = [0 * n if one is None else one + n for one, n in zip(columns, noise, strict=True)]
    return np.array(channels, np.float32).T


def choices(samples, chunk=320, **setting):
    chooser, chosen = ChannelChooser(**setting), []
    for start in range(0, len(samples), chunk):
        part = samples[start : start + chunk]
        np.testing.assert_array_equal(chooser.pick(part, RATE), part[:, chooser.channel])
        chosen.append(chooser.channel)
    return chosen


@pytest.mark.parametrize("chunk", [7, 320, 10**6])
@pytest.mark.parametrize(
    ("columns", "channel"),
    [
        ((None, BEEP), 1),
        ((0, BEEP), 1),
        ((0.3, BEEP), 1),
        ((POP, BEEP), 1),
        ((0, BEEP / 30), 1),
        ((BEEP / 2000, BEEP), 1),
        ((0, 0, 0, BEEP, 0, 0), 3),
        ((*[None] * 5, BEEP), 5),
        ((BEEP, BEEP), 0),
        ((BEEP / 30, BEEP), 0),
        ((0, 0), 0),
    ],
)
def test_the_first_channel_that_carries_sound_is_heard(columns, channel, chunk):
    chosen = choices(recording(*columns), chunk)
    assert set(chosen[round(1.1 * RATE) // chunk :]) == {channel}


def test_a_respeaker_stays_on_channel_0_while_the_robot_speaks():
    samples = recording(0, *[BEEP / 3] * 4, None)
    samples[:, 5] = BEEP
    assert set(choices(samples)) == {0}


def test_the_first_channel_is_heard_again_once_it_carries_sound_and_then_stays():
    other, first = recording(0, BEEP), recording(BEEP / 10, 0)
    chosen = choices(np.r_[other, first, other])
    assert (chosen[149], set(chosen[210:])) == (1, {0})


def test_a_channel_that_is_set_is_obeyed():
    assert set(choices(recording(None, BEEP), channel=0)) == {0}
    with pytest.raises(InputError, match="channels are 0 to 1"):
        choices(recording(None, BEEP), channel=2)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".aiff"])
@pytest.mark.parametrize("channels", [2, 8])
def test_a_file_gives_the_channel_with_the_sound(tmp_path, suffix, channels):
    samples = recording(*[0] * (channels - 1), BEEP)
    soundfile.write(path := tmp_path / f"take: 1{suffix}", samples, RATE)
    np.testing.assert_allclose(read_sound(path).samples, samples[:, -1], atol=1e-4)
    np.testing.assert_allclose(read_sound(path, 99, 0).samples, samples[:99, 0], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.m4a", "ipod", "aac"),
        ("a.m4a", "ipod", "alac"),
        ("a.aac", "adts", "aac"),
        ("a.3gp", "3gp", "aac"),
        ("a.caf", "caf", "pcm_s16le"),
        ("a.weba", "webm", "libopus"),
        ("a.opus", "ogg", "libopus"),
        ("a.mp3", "mp3", "mp3"),
        ("misnamed.mp3", "mp4", "aac"),
    ],
)
def test_a_phones_file_gives_its_sound(tmp_path, name, container, codec):
    frame = av.AudioFrame.from_ndarray(tone("low", 48000, 0.5)[None], "flt", "mono")
    frame.sample_rate = 48000
    with av.open(str(tmp_path / name), "w", container) as file:
        stream = file.add_stream(codec, 48000)
        file.mux([*stream.encode(frame), *stream.encode()])
    sound = read_sound(tmp_path / name)
    seconds = len(sound.samples) / sound.rate
    assert seconds == pytest.approx(0.5, abs=0.05)
    assert abs(np.fft.rfft(sound.samples)).argmax() / seconds == pytest.approx(300, abs=3)


def test_a_playlist_or_a_damaged_file_is_refused(tmp_path):
    soundfile.write(tmp_path / "other.wav", BEEP, RATE)
    for text in ("ffconcat version 1.0\nfile other.wav\n", "junk", ""):
        (tmp_path / "a.wav").write_text(text)
        with pytest.raises(InputError, match="not readable sound"):
            read_sound(tmp_path / "a.wav")
