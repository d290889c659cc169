from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.sensors.audio import AudioDecoder
from lpart_ros.sensors.channels import ChannelChooser
from lpart_ros.settings import AudioSettings
from support.formats import PCM, PORTAUDIO, audio_data, audio_info, audio_stamped, sound_bytes
from support.inputs import PITCHES, START, audio, header, tone

STEREO = np.c_[tone("low", 16000, 0.5), tone("high", 16000, 0.5)]


def hear(messages, **stated):
    decoder = AudioDecoder(AudioSettings(**stated))
    chunks = [chunk for message in messages if (chunk := decoder.decode(message))]
    return np.concatenate([chunk.samples for chunk in chunks]), chunks[-1].rate


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def purity(samples, rate, name):
    power = np.abs(np.fft.rfft(samples)) ** 2
    near = abs(np.fft.rfftfreq(len(samples), 1 / rate) - PITCHES[name]) < 30
    return power[near].sum() / power.sum()


@pytest.mark.parametrize("name", PCM)
@pytest.mark.parametrize("size", [1200, 333])
def test_every_sample_format_gives_the_sound_in_chunks_of_any_size(name, size):
    messages = [audio_info(name, 48000, 2), *audio_data(sound_bytes(STEREO, name), size)]
    samples, rate = hear(messages)
    np.testing.assert_allclose(samples, STEREO, atol=4e-3 if "8" in name else 2e-5)
    assert rate == 48000


@pytest.mark.parametrize("number", PORTAUDIO)
def test_every_portaudio_format_gives_the_sound(number):
    chunk = AudioDecoder(AudioSettings()).decode(audio_stamped(STEREO, number, 96000))
    np.testing.assert_allclose(chunk.samples[:, 1], STEREO[:, 1], atol=4e-3)
    assert (chunk.rate, chunk.stamp) == (96000, START)


def test_what_is_assumed_is_said_once_and_a_setting_changes_it(caplog):
    samples, rate = hear(audio_data(sound_bytes(STEREO[:, 0], "S16LE")))
    assert (pitch(samples[:, 0], rate), len(samples)) == (300, 8000)
    assert caplog.text.count("assumed to be S16LE at 16000 Hz in 1 channel;") == 1
    stated = {"format": "f32le", "sample_rate": 8000, "channels": 2}
    samples, rate = hear(audio_data(sound_bytes(STEREO, "F32LE")), **stated)
    assert (samples.tolist(), rate) == (STEREO.tolist(), 8000)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize(("size", "skip"), [(1, 0), (100, 777), (4096, 0), (10**6, 501)])
@pytest.mark.parametrize("before", [[], [audio_info("mp3")]])
def test_mp3_is_decoded_from_wherever_it_is_joined(rate, size, skip, before):
    data = sound_bytes(np.c_[tone("middle", rate, 3), tone("high", rate, 3)], "mp3", rate)
    samples, heard = hear([*before, *audio_data(data[skip:], size)])
    assert (heard, samples.shape[1]) == (rate, 2)
    assert 2 < len(samples) / rate < 3.4
    assert min(purity(samples[:, 0], rate, "middle"), purity(samples[:, 1], rate, "high")) > 0.98


def test_mp3_is_never_read_as_pcm_whatever_was_stated_or_sent_before(caplog):
    sound = tone("middle", 16000, 2)
    mp3, pcm = (audio_data(sound_bytes(sound, name), 200) for name in ("mp3", "S16LE"))
    samples, rate = hear([audio_info("S16LE"), *pcm, *mp3[:9], *mp3[10:]])
    assert purity(samples[33000:, 0], rate, "middle") > 0.95
    assert abs(samples).max() < 0.6
    assert "is MP3" in caplog.text


@given(seed=st.integers(0, 999), level=st.sampled_from([1e-4, 0.03, 0.3]))
def test_pcm_is_never_taken_for_mp3(seed, level):
    values = (np.random.default_rng(seed).normal(0, level, 20000).clip(-1, 1) * 32767).astype("<i2")
    samples, _ = hear(audio_data(values.tobytes() + bytes(4000), 640))
    np.testing.assert_array_equal(samples[:20000, 0] * 32768, values)


def test_held_bytes_keep_the_stamp_of_their_message():
    decoder = AudioDecoder(AudioSettings())
    parts = enumerate(audio_data(bytes(2000), 500))
    chunks = [decoder.decode(SimpleNamespace(header=header(START + n), audio=m)) for n, m in parts]
    assert [(c.stamp - START, len(c.samples)) for c in chunks if c] == [(0, 750), (3, 250)]


def test_a_torn_chunk_does_not_shift_the_samples_after_it():
    decoder, messages = AudioDecoder(AudioSettings()), audio_data(sound_bytes(STEREO, "S16LE"))
    for message in messages[:20]:
        decoder.decode(message)
    with pytest.raises(InputError, match="3 bytes are not whole samples"):
        decoder.decode(audio_data(b"odd")[0])
    assert abs(decoder.decode(messages[20]).samples).max() < 0.31


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([audio([np.nan], 8000)], "NaN"),
        ([audio([20000.0], 8000)], "scale"),
        ([audio([0.0], 0)], "sample rate"),
        ([audio([0.0], 8000, channels=0)], "0 channels"),
        ([audio([0.0] * 3, 8000, channels=2)], "2 channels"),
        ([audio(np.zeros(601_000), 1000)], "limit is 600 s"),
        ([audio_info("S20LE"), *audio_data(bytes(8))], "'S20LE'"),
        ([audio_info("mp3"), *audio_data(bytes(2000), 2000)], "should be MP3"),
    ],
)
def test_bad_sound_is_refused_with_its_cause(messages, cause):
    decoder = AudioDecoder(AudioSettings())
    for message in messages[:-1]:
        decoder.decode(message)
    with pytest.raises(InputError, match=cause):
        decoder.decode(messages[-1]).sound(ChannelChooser())


MP3 = sound_bytes(tone("low", 16000, 1), "mp3")
NUMBERS = st.sampled_from([0, 1, 2, 8, 16, 32, 16000]) | st.integers(-(2**31), 2**31 - 1)
NAMES = st.sampled_from([*PCM, "mp3", "wave", ""]) | st.text()
BYTES = st.binary(max_size=3000) | st.builds(
    lambda start, end, junk: MP3[start:end] + junk + MP3[end + len(junk) :],
    *(st.integers(0, len(MP3)), st.integers(0, len(MP3)), st.binary(max_size=20)),
)


def typed(data, **info):
    kinds = ("float32", "int32", "int16", "int8", "uint8")
    fields = {f"{kind}_data": np.frombuffer(data[: len(data) // 4 * 4], kind) for kind in kinds}
    return SimpleNamespace(audio_data=SimpleNamespace(**fields), info=SimpleNamespace(**info))


MESSAGES = (
    st.builds(SimpleNamespace, data=BYTES)
    | st.builds(typed, BYTES, format=NUMBERS, channels=NUMBERS, rate=NUMBERS)
    | st.builds(audio, st.lists(st.floats(width=32)), NUMBERS, channels=st.integers(0, 255))
    | st.builds(
        SimpleNamespace,
        coding_format=NAMES,
        sample_format=NAMES,
        sample_rate=NUMBERS.map(abs),
        channels=st.integers(0, 255),
    )
)


@settings(max_examples=500)
@given(st.lists(MESSAGES, max_size=6))
def test_any_messages_give_sound_or_a_refusal(messages):
    decoder = AudioDecoder(AudioSettings())
    for message in messages:
        with suppress(InputError):
            if chunk := decoder.decode(message):
                samples = chunk.sound(ChannelChooser()).samples
                assert (samples.dtype, samples.ndim) == (np.float32, 1)
                assert np.isfinite(samples).all()
