"""Windows to segments, and segments to the bank."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.recognition.sounds.bank import CAPACITY, SoundBank
from lpart_ros.recognition.sounds.features import Summary
from lpart_ros.recognition.sounds.segments import Segmenter
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND

HOP = SECOND // 4
NOISE = np.random.default_rng(0).normal(0, 1e-5, 8000).astype(np.float32)


def segments(levels):
    """A digit is a hop of ten times so many decibels, and a dot is silence."""
    segmenter = Segmenter(0.25, margin=9)
    return [
        segmenter.add(hop * HOP, np.float32([hop]), Sound(NOISE * 10 ** (int(level) / 2), 8000))
        for hop, level in enumerate(levels)
        if level != "."
    ]


def starts(levels):
    return [segment.start // HOP for segment in segments(levels)]


def test_a_pause_or_a_much_louder_window_begins_a_sound():
    assert starts("33..3...3") == [0, 0, 0, 8]
    assert starts("12441") == [0, 0, 2, 2, 2]


def test_a_steady_sound_goes_on_behind_a_short_one():
    assert starts("3" * 14 + "5" * 18 + "33") == [0] * 14 + [14] * 18 + [0, 0]
    assert starts("3" * 14 + "5" * 22)[-1] == 34
    over = segments("3" * 14 + "5")[-1]
    assert (over.whole.features, over.background.start) == (14, 0)


def test_a_steady_sound_stays_the_background_until_a_window_is_quieter():
    louder, quieter, later = segments("3" * 14 + "....5....1....5")[-3:]
    assert (louder.background.start, quieter.background, later.background) == (0, None, None)


def test_a_full_bank_keeps_the_rare_sounds():
    rng, bank = np.random.default_rng(0), SoundBank()
    rare = [Summary(row, 1) for row in rng.normal(size=(20, 8)).astype(np.float32)]
    ticks = [Summary(row, 1) for row in rng.normal(0, 0.01, (CAPACITY, 8)).astype(np.float32)]
    bank.add(rare + ticks)
    assert len(bank.sounds) == CAPACITY
    assert list(bank.sounds[:20]) == rare


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["3" * 14, "3", "5", "7", ".", "...."]), max_size=12), st.data())
def test_the_bank_keeps_each_finished_sound_once_also_across_a_restart(parts, data):
    heard = segments("".join(parts) + "....1")
    restart, bank = data.draw(st.integers(0, len(heard))), SoundBank()
    for number, segment in enumerate(heard):
        if number == restart:
            saved, bank = bank.export(), SoundBank()
            bank.restore(saved)
        bank.hear(segment, "ear")
    finished = {segment.start: segment.whole.features[0] for segment in heard[:-1]}
    assert sorted(sound.features[0] for sound in bank.sounds) == sorted(finished.values())
