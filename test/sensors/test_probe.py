"""`AudioData` with no `audio_info`, as a node and as a bag get it."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import lfilter

from lpart_ros.errors import InputError
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.stream.sound_feed import SoundFeed
from support.formats import audio_data, audio_info, sound_bytes
from support.inputs import START, header, tone
from support.recording import record


def room(rate, channels, seconds=4.0):
    """A low rumble that the channels partly share, and a beep from 2 s to 2.5 s."""
    noise = np.random.default_rng(0).normal(0, 1e-4, (round(seconds * rate), channels))
    samples = lfilter([1], [1, -0.9], noise + noise[:, :1], axis=0)
    samples[2 * rate : 5 * rate // 2] += tone("middle", rate, 0.5)[:, None]
    return samples


def arrivals(samples, rate, name="S16LE", chunk=0.02, jitter=0.0, speed=1):
    data, frames = sound_bytes(samples, name), round(chunk * rate)
    messages = audio_data(data, len(data) // len(samples) * frames)
    late = np.random.default_rng(0).exponential(jitter, len(messages))
    times = np.maximum.accumulate(np.arange(len(messages)) * frames / rate / speed + late)
    return [(m, START + round(time * SECOND)) for m, time in zip(messages, times, strict=True)]


def listen(entries, **settings):
    feed, heard = SoundFeed(1.0, Settings().updated(settings)), []
    for message, now in entries:
        if reading := feed.open(message):
            heard += feed.receive(reading, reading.stamp or now)
    return heard + feed.flush()


def assert_beep(heard, rate, at=2):
    """The beep is heard at its time and its pitch."""
    loud = [one for one in heard if abs(one.read().samples).max() > 0.1]
    assert all(at - 0.6 < (one.stamp - START) / SECOND < at + 1.4 for one in loud)
    sound = loud[len(loud) // 2].read()
    expected = abs(np.fft.rfft(tone("middle", rate, 1))).argmax()
    assert (sound.rate, abs(np.fft.rfft(sound.samples)).argmax()) == (rate, expected)


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [
        *(("S16LE", rate, 1) for rate in (8000, 16000, 22050, 32000, 44100, 48000, 96000)),
        *(("S16LE", rate, 2) for rate in (8000, 16000, 22050, 44100, 48000)),
        *(("S16LE", 16000, channels) for channels in (4, 6, 8)),
        *((name, 44100, 1) for name in ("F32LE", "S32LE", "S24LE", "U8")),
        ("F32LE", 48000, 2),
    ],
)
def test_the_format_is_measured_and_no_sound_is_lost(name, rate, channels, caplog):
    assert_beep(listen(arrivals(room(rate, channels), rate, name, jitter=0.003)), rate)
    assert caplog.text.count("assumed to be") == 1
    assert f"{name} at {rate} Hz in {channels} channel" in caplog.text


@pytest.mark.parametrize("chunk", [0.005, 0.5])
@pytest.mark.parametrize("jitter", [0, 0.05])
def test_chunks_may_be_small_or_large_and_late(chunk, jitter):
    assert_beep(listen(arrivals(room(44100, 2, 8), 44100, chunk=chunk, jitter=jitter)), 44100)


def test_a_backlog_at_the_start_does_not_count_as_a_higher_rate():
    entries = arrivals(room(44100, 2, 8), 44100)
    assert_beep(listen((m, max(now - SECOND // 2, START)) for m, now in entries), 44100)


def test_digital_silence_at_the_start_settles_nothing():
    samples = room(48000, 1)
    samples[:72000] = 0
    assert_beep(listen(arrivals(samples, 48000, "F32LE")), 48000)


def test_stamps_give_the_rate_of_a_bag_that_is_played_fast():
    entries = arrivals(room(44100, 2), 44100, speed=2)
    stamped = [
        (SimpleNamespace(header=header(2 * now - START), audio=message), now)
        for message, now in entries
    ]
    assert_beep(listen(stamped), 44100)


def test_a_single_clip_has_audio_commons_default_format():
    assert_beep(listen(arrivals(room(16000, 1), 16000, chunk=4)), 16000)


def test_settings_or_a_late_statement_win():
    entries = arrivals(room(12000, 3), 12000)
    assert_beep(listen(entries, **{"audio.sample_rate": 12000, "audio.channels": 3}), 12000)
    entries.insert(9, (audio_info("S16LE", 12000, 3), entries[9][1]))
    assert_beep(listen(entries), 12000)


def test_an_unusual_byte_rate_is_refused_with_the_settings_to_give(tmp_path):
    entries = arrivals(room(19000, 1, 7), 19000)
    bag = record(tmp_path / "bag", [("/audio", now, message) for message, now in entries])
    for attempt in (lambda: listen(entries), lambda: list(Bag(bag))):
        with pytest.raises(InputError, match=r"38000 bytes a second.*audio\.sample_rate"):
            attempt()


def test_a_bag_is_read_rightly_from_its_first_message(tmp_path):
    samples = room(44100, 2)
    entries = [("/audio", now, message) for message, now in arrivals(samples, 44100)]
    chunks = [message.content for message in Bag(record(tmp_path / "bag", entries))]
    assert {(chunk.sample_rate, chunk.channels) for chunk in chunks} == {(44100, 2)}
    decoded = np.concatenate([chunk.samples for chunk in chunks])
    np.testing.assert_allclose(decoded, samples.ravel(), atol=1e-4)
