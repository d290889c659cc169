"""GLART under an encoder that changes."""

import numpy as np
import pytest

from lpart_ros.memory import Glart
from support.inputs import blobs


def test_each_node_follows_the_vectors_near_it():
    xs, truths, labels = blobs(0, length=8)
    xs *= 2
    memory = Glart()
    memory.learn_many(xs, labels)
    before = memory.predict_many(xs)
    shifts = dict(zip(sorted(set(truths)), np.eye(8, dtype=np.float32), strict=False))
    moved = xs + np.array([shifts[truth] for truth in truths])
    memory.move(xs[:40], moved[:40])
    after = memory.predict_many(moved)
    assert [answer.label for answer in after] == truths
    assert np.mean([a.node == b.node for a, b in zip(after, before, strict=True)]) > 0.9


def test_a_label_can_be_taken_off_its_nodes():
    memory = Glart()
    memory.teach([0.5], "mug", "first")
    memory.teach([0.5], "cup", "second")
    memory.density.uncount("first")
    assert memory.predict_one([0.5]).scores == {"cup": 1, "mug": 0}
    memory.density.uncount("second")
    assert memory.predict_one([0.5]).label is None


def test_a_capped_count_lets_a_node_follow_a_slow_drift():
    ramp = np.linspace(0, 1, 2000, dtype=np.float32)[:, None]
    memory = Glart(max_count=10)
    memory.learn_many(ramp)
    assert len(memory) == 1
    assert memory.winners(ramp[-1:]).means.item() == pytest.approx(1, abs=0.01)
