"""The work that is saved, and that saving it changes no answer."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_sample_image

from lpart_ros.encoders import load_encoder
from lpart_ros.learner import open_learner
from lpart_ros.messages.types import frame_message, label_message
from lpart_ros.settings import load_preset
from lpart_ros.sources.bags.playing import play
from lpart_ros.stream.outcomes import Refused, Seen
from lpart_ros.stream.pipeline import Pipeline
from lpart_ros.stream.sampler import Sampler, is_same_view
from support.inputs import PERIOD, START

SETTINGS = load_preset("default", {"device": "cpu"})
PHOTO = load_sample_image("china.jpg")
VIEW = PHOTO[100:240, 200:382].copy()


def noisy(picture, seed):
    noise = np.random.default_rng(seed).normal(0, 0.7, picture.shape)
    return (picture + noise).round().clip(0, 255).astype(np.uint8)


@given(top=st.integers(0, 136), left=st.integers(0, 178), dimming=st.sampled_from([1, 16]))
def test_a_small_thing_is_a_change_even_in_a_dim_view(top, left, dimming):
    changed = VIEW.copy()
    changed[top : top + 4, left : left + 4] ^= 128
    assert not is_same_view(changed // dimming, VIEW // dimming)


def test_a_still_view_is_encoded_once_but_a_slow_drift_is_followed():
    backbone, counts = load_encoder(SETTINGS, "image"), []

    def runtime(pictures):
        counts.append(len(pictures))
        return backbone.runtime(pictures)

    sampler = Sampler(replace(backbone, runtime=runtime))
    still = [*sampler.watch([noisy(VIEW, 0)]), *sampler.watch([noisy(VIEW, n) for n in (1, 2)])]
    assert counts == [1]
    assert still[2].vector is still[0].vector
    np.testing.assert_array_equal(still[2].picture, noisy(VIEW, 2))
    sampler.watch([VIEW // 2 + step for step in range(12)])
    assert counts == [1, 4]


@pytest.mark.parametrize("preset", ["default", "lpart"])
def test_working_ahead_gives_what_one_frame_at_a_time_gives(preset, colour_encoder):
    settings = (
        SETTINGS
        if preset == "default"
        else load_preset(preset, {"device": "cpu", "encoder": str(colour_encoder)})
    )
    messages = []
    for number in range(40):
        stamp, left = START + number * PERIOD, number // 2 * 15
        messages.append(frame_message(PHOTO[:300, left : left + 300].copy(), stamp))
        if number % 9 == 0:
            messages.append(label_message(f"place {number}", stamp, 0, stamp))
    messages[20].content.encoding = "junk"

    def outcomes(ahead):
        pipeline = Pipeline(open_learner(settings, "image"), settings, "camera")
        pipeline.can_prefetch = ahead
        return [o for o in play(messages, pipeline) if isinstance(o, Seen | Refused)]

    one, other = ([getattr(o, "prediction", o) for o in outcomes(ahead)] for ahead in (True, False))
    assert one == other
    assert len(one) == 40
    assert sum(isinstance(outcome, Refused) for outcome in one) == 1
