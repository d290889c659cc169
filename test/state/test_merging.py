"""Two states as one."""

import shutil
from contextlib import closing

import numpy as np
import pytest

from lpart_ros.messages.types import frame_message
from lpart_ros.sensors.images import Region
from support import keeping
from support.inputs import START
from support.keeping import EYE, MEMORIES, contents, drift, known, see, teach
from support.recording import record
from support.tabletop import FIRST, LATER


def open_state(*arguments, **changes):
    return closing(keeping.open_state(*arguments, **changes))


def robot(folder, memory="graph", seed=0, **names):
    with open_state(folder, memory) as learner:
        for sample in drift(seed, 150):
            learner.learn(sample)
        teach(learner, **names)
    return folder


def knowledge(folder, memory="graph"):
    """Return its labels, its nodes, and its answers to a new stream."""
    with open_state(folder, memory, learn=False) as learner:
        answers = [learner.predict(sample) for sample in drift(9, 30)]
        return dict(learner.classes), learner.memory.centres().tolist(), answers


@pytest.fixture
def merge(lpart, tmp_path):
    def merge(first, second, name="merged", status=0):
        said = lpart("state", "merge", first, second, "--out", tmp_path / name, status=status)
        return said if status else tmp_path / name

    return merge


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_merged_state_knows_what_either_knew(tmp_path, merge, memory):
    a = robot(tmp_path / "a", memory, 1, red="mug", green="lawn")
    b = robot(tmp_path / "b", memory, 2, green="Lawn", blue="sky")
    before = contents(a), contents(b)
    with open_state(merge(a, b), memory) as learner:
        assert learner.classes == {"mug": 1, "lawn": 2, "sky": 1}
        assert known(learner) == {"red": "mug", "green": "lawn", "blue": "sky"}
        assert len(learner.memory) > max(len(knowledge(s, memory)[1]) for s in (a, b))
        assert "'sky'" in learner.correct(lambda store: store.undo())
        assert known(learner) == {"red": "mug", "green": "lawn"}
    assert before == (contents(a), contents(b))


@pytest.mark.parametrize("memory", MEMORIES)
def test_merging_twice_counts_nothing_twice(tmp_path, merge, memory):
    a = robot(tmp_path / "a", memory, 1, red="mug")
    b = robot(tmp_path / "b", memory, 2, blue="sky")
    once = merge(a, b)
    for number, pair in enumerate([(once, b), (b, once), (once, a), (once, once)]):
        assert knowledge(merge(*pair, str(number)), memory) == knowledge(once, memory)
    assert knowledge(merge(a, a, "same"), memory) == knowledge(a, memory)


@pytest.mark.parametrize("memory", MEMORIES)
def test_copies_that_went_separate_ways_share_their_past(tmp_path, merge, lpart, memory):
    a = robot(tmp_path / "a", memory, 1, red="mug")
    b = shutil.copytree(a, tmp_path / "b")
    with open_state(b, memory) as learner:
        teach(learner, blue="sky", green="mug")
    lpart("state", "rename", a, "mug", "cup")
    with open_state(merge(a, b), memory) as learner:
        assert learner.classes == {"cup": 1, "sky": 1, "mug": 1}
        assert known(learner) == {"red": "cup", "green": "mug", "blue": "sky"}
        assert len(learner.memory) <= len(knowledge(b, memory)[1])


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_rename_in_one_state_leaves_the_others_labels_alone(tmp_path, merge, lpart, memory):
    a, b = robot(tmp_path / "a", memory, red="toy"), tmp_path / "b"
    with open_state(b, memory) as learner:
        learner.learn(sample := see("blue", 2))
        learner.teach([sample], "toy")
    once = merge(a, b)
    lpart("state", "rename", a, "toy", "mug")
    with open_state(merge(a, once, "again"), memory) as learner:
        assert known(learner) == {"red": "mug", "blue": "toy"}


def test_a_label_that_was_taken_back_stays_away(tmp_path, merge, lpart):
    a, b = robot(tmp_path / "a", red="mug"), robot(tmp_path / "b", blue="sky", green="slip")
    once = merge(a, b)
    lpart("state", "forget", once, "slip")
    twice = merge(b, once, "twice")
    for state in (twice, merge(twice, b, "thrice")):
        with open_state(state) as learner:
            assert known(learner) == {"red": "mug", "blue": "sky"}


def test_a_state_that_is_merged_with_itself_keeps_what_it_had_propagated(tmp_path, merge):
    with open_state(tmp_path / "a", "lpart", **{"lpart.vigilance": 0.7}) as learner:
        teach(learner, red="hall")
        for sample in drift(1, 300):
            learner.learn(sample)
        lent = learner.memory.density.lent.sum()
    with open_state(merge(tmp_path / "a", tmp_path / "a"), "lpart") as learner:
        assert learner.memory.density.lent.sum() == lent > 0


def test_labels_since_the_last_save_come_along_while_a_node_runs(tmp_path, merge):
    a = robot(tmp_path / "a", red="mug")
    with open_state(tmp_path / "b") as running:
        teach(running, blue="sky")
        merged = merge(a, tmp_path / "b")
    with open_state(merged) as learner:
        assert known(learner) == {"red": "mug", "blue": "sky"}


def test_one_id_for_two_things_loses_neither(tmp_path, merge):
    for name, colour in (("a", "red"), ("b", "blue")):
        with open_state(tmp_path / name) as learner:
            learner.learn(sample := see(colour))
            label_id = learner.teach([sample], "toy")
    once = merge(tmp_path / "a", tmp_path / "b")
    for state in (once, merge(once, tmp_path / "b", "again"), merge(tmp_path / "b", once, "back")):
        with open_state(state) as learner:
            assert (learner.classes, label_id in learner.labels) == ({"toy": 2}, True)
            assert known(learner) == {"red": "toy", "blue": "toy"}


def test_a_full_graph_stays_within_its_budget(tmp_path, lpart):
    a, b = (robot(tmp_path / name, seed=ord(name), red="mug") for name in "ab")
    most = max(len(knowledge(state)[1]) for state in (a, b))
    lpart("state", "merge", a, b, "--out", tmp_path / "c", "--set", f"graph.nodes={most}")
    assert np.shape(knowledge(tmp_path / "c")[1])[0] == most


def test_the_boxes_of_an_older_state_come_along(tmp_path, merge, lpart, request):
    boxes = shutil.copytree(request.path.parent / "released/format-2/boxes", tmp_path / "boxes")
    bag = record(tmp_path / "bag", [("/eye", START, frame_message(LATER[0], START).content)])
    lpart("run", bag, "--state", tmp_path / "bare")
    (shown,) = lpart("state", "show", merge(tmp_path / "bare", boxes), "--ids", "--json")
    assert {one["label"]: Region(*one["region"]) for one in shown["ids"]} == FIRST[1]


def test_states_that_do_not_fit_are_refused(tmp_path, merge):
    a = robot(tmp_path / "a", red="mug")
    other = type("Other", (type(EYE.encoder),), {"identity": "other"})()
    keeping.open_state(tmp_path / "other", encoder=other).close()
    with closing(keeping.open_state(tmp_path / "arlet")) as learner:
        learner.store.set_facts({"encoder_name": "arlet"})
    assert "has the encoder" in merge(a, tmp_path / "other", status=1)
    assert "ARLET" in merge(tmp_path / "arlet", tmp_path / "arlet", status=1)
    assert "has the memory" in merge(a, robot(tmp_path / "b", "glart"), status=1)
    assert "holds no state" in merge(a, tmp_path / "nowhere", status=1)
    assert not (tmp_path / "merged").exists()
    assert "not empty" in merge(a, a, "a", status=1)
