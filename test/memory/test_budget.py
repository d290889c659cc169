"""The ART memories under a node budget."""

import numpy as np
import pytest

from lpart_ros.memory import Glart, Lpart

pytestmark = pytest.mark.parametrize("kind", [Lpart, Glart])


@pytest.mark.parametrize("rate", [0, 1])
def test_old_nodes_give_way_but_no_class_does(kind, rate):
    rng, memory = np.random.default_rng(0), kind(max_nodes=64)
    first = rng.uniform(size=(20, 16))
    for number, x in enumerate(first):
        memory.teach(x, str(number), f"label {number}")
    ids = [answer.node for answer in memory.predict_many(first)]
    memory.learn_many(rng.uniform(size=(3000, 16)), ["common" if rate else None] * 3000)
    assert 56 <= len(memory) <= 64
    answers = memory.predict_many(first)
    assert [(a.label, a.certain, a.node) for a in answers] == [
        (str(number), True, node) for number, node in enumerate(ids)
    ]
    memory.learn_one(newest := rng.uniform(size=16))
    assert memory.predict_one(newest).node > 2900
    memory.unteach(["label 3"])
    assert set(memory.classes) - {"common"} == {str(n) for n in range(20) if n != 3}


def test_the_budget_yields_to_more_classes_than_nodes(kind):
    xs, memory = np.random.default_rng(0).uniform(size=(40, 16)), kind(max_nodes=16)
    memory.learn_many(xs, list(map(str, range(40))))
    assert [answer.label for answer in memory.predict_many(xs)] == list(map(str, range(40)))
