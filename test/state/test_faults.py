"""Damage, full disks, second writers and states from elsewhere."""

import os
import resource
import shutil
import signal
import sqlite3
import stat
from contextlib import closing, contextmanager

import numpy as np
import pytest

from lpart_ros import process
from lpart_ros.errors import StateError
from lpart_ros.state import LabelStore
from lpart_ros.state.folders import LABELS, MEMORY
from support.inputs import PlainEncoder
from support.keeping import EYE, contents, drift, known, open_state, teach

BOTH = {"red": "tomato", "green": "lawn"}


@pytest.fixture
def state(tmp_path):
    with closing(open_state(tmp_path / "state")) as learner:
        teach(learner, **BOTH)
        for sample in drift(0, 100):
            learner.learn(sample)
    return tmp_path / "state"


def refused(folder, cause, **changes):
    before = contents(folder)
    with pytest.raises(StateError, match=cause):
        open_state(folder, **changes)
    assert contents(folder) == before


def test_the_files_are_private_and_hold_only_labelled_frames(state):
    with closing(LabelStore(state, write=True)) as store:
        assert [len(store.record(label_id).captures) for label_id in store.labels()] == [1, 1]
        store.back_up()
    assert len(contents(state)) == 4
    assert not any(stat.S_IMODE(p.stat().st_mode) & 0o077 for p in [state, *state.rglob("*")])


def test_a_second_writer_is_refused_but_readers_are_not(state, lpart, tmp_path):
    with closing(open_state(state)):
        refused(state, "another process is writing")
        assert "another process is writing" in lpart("state", "undo", state, status=1)
        assert lpart("state", "show", state, "--json")[0]["labels"] == {"tomato": 1, "lawn": 1}
        lpart("state", "copy", state, tmp_path / "copy")
    assert known(open_state(tmp_path / "copy")) == BOTH
    assert "is not empty" in lpart("state", "copy", tmp_path / "copy", state, status=1)


def test_another_memory_or_encoder_is_refused_unless_nothing_was_taught(state, tmp_path):
    other = PlainEncoder()
    other.identity = "other"
    refused(state, "memory graph, not .* memory lpart.*lpart state relearn", memory="lpart")
    refused(state, "encoder plain .* not the image encoder other", encoder=other)
    with closing(open_state(tmp_path / "idle")) as learner:
        learner.learn(drift(0, 1)[0])
    assert teach(open_state(tmp_path / "idle", "lpart"), red="tomato")


def test_a_state_from_a_newer_release_is_left_untouched(state, lpart, tmp_path):
    with closing(sqlite3.connect(state / LABELS)) as database:
        database.execute("PRAGMA user_version = 99")
    refused(state, "from a newer lpart_ros")
    assert "newer" in lpart("state", "reset", state, status=1)
    assert "newer" in lpart("state", "recover", state, tmp_path / "new", status=1)


DAMAGE = {
    "emptied": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: np.random.default_rng(0).bytes(len(data)),
    "end zeroed": lambda data: data[:-4096] + bytes(4096),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize(("name", "remedy"), [(LABELS, "recover"), (MEMORY, "relearn")])
def test_a_damaged_file_is_never_overwritten_and_the_rest_is_recovered(
    state, lpart, tmp_path, damage, name, remedy
):
    (state / name).write_bytes(damage((state / name).read_bytes()))
    refused(state, f"left as it is.*lpart state {remedy}")
    before = contents(state)
    lpart("state", "recover", state, tmp_path / "new")
    assert contents(state) == before
    learner = open_state(tmp_path / "new")
    assert (
        {learner.predict(drift(0, 1)[0]).label} < set(learner.store.classes()) == set(BOTH.values())
    )


def test_a_memory_whose_labels_have_gone_missing_is_not_overwritten(state):
    (state / LABELS).unlink()
    refused(state, "lpart state recover")


def test_most_labels_of_a_file_that_was_cut_short_are_recovered(tmp_path, lpart):
    rng, learner = np.random.default_rng(0), open_state(tmp_path / "state", "lpart")
    for number in range(200):
        learner.teach(
            [EYE.encode(rng.integers(256, size=(8, 8, 3), dtype=np.uint8), 1)], str(number)
        )
    path = tmp_path / "state" / LABELS
    path.write_bytes(path.read_bytes()[:-8192])
    assert "the memory is lost" in lpart("state", "recover", path.parent, tmp_path / "new")
    labels = open_state(tmp_path / "new", "lpart").labels.values()
    assert 150 < sum(label.capture_count for label in labels) < 200


def test_a_name_that_is_no_longer_text_costs_only_its_own_label(state, lpart, tmp_path):
    (state / MEMORY).unlink()
    (state / LABELS).write_bytes((state / LABELS).read_bytes().replace(b"tomato", b"\xe7omato"))
    refused(state, "lpart state recover")
    lpart("state", "recover", state, tmp_path / "new")
    assert LabelStore(tmp_path / "new").classes() == {"lawn": 1}


def test_recovering_does_not_bring_back_what_was_forgotten(state, lpart, tmp_path):
    lpart("state", "forget", state, "lawn")
    lpart("state", "recover", state, tmp_path / "new")
    assert list(open_state(tmp_path / "new").memory.classes) == ["tomato"]


def test_a_commit_that_was_cut_off_is_undone_even_on_a_read_only_disk(state, tmp_path, monkeypatch):
    with closing(sqlite3.connect(state / LABELS)) as database:
        database.execute("PRAGMA cache_size = 1")
        database.execute("UPDATE captures SET media = zeroblob(1000000)")
        cut = shutil.copytree(state, tmp_path / "cut")
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anywhere.
    before, learner = contents(cut), open_state(cut)
    assert learner.store.record(min(learner.labels)).captures[0].media.data.startswith(b"\x89PNG")
    with pytest.raises(StateError, match="labels are not being saved"):
        teach(learner, blue="sea")
    learner.close()
    assert contents(cut) == before


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_with_a_full_disk_it_predicts_reports_and_resumes(state):
    learner, before = open_state(state), contents(state)
    answers = known(learner)
    with full_disk():
        with pytest.raises(StateError, match="labels are not being saved"):
            teach(learner, blue="sea")
        with pytest.raises(StateError, match="could not be saved"):
            learner.save()
    assert (known(learner), contents(state)) == (answers, before)
    teach(learner, blue="sea")
    learner.close()
    assert LabelStore(state).classes() == {"tomato": 1, "lawn": 1, "sea": 1}


def test_a_state_that_cannot_be_made_is_made_when_it_can(tmp_path):
    with full_disk():
        learner = open_state(tmp_path / "state")
        with pytest.raises(StateError, match="labels are not being saved"):
            teach(learner, red="tomato")
    teach(learner, red="tomato")
    assert (LabelStore(tmp_path / "state").classes(), known(learner)) == (
        {"tomato": 1},
        {"red": "tomato"},
    )


def test_a_signal_waits_until_a_change_is_whole():
    steps = []

    def body():
        with process.uninterrupted():
            signal.raise_signal(signal.SIGTERM)
            steps.append("finished")
        steps.append("went on")

    handlers = {number: signal.getsignal(number) for number in process.STOP_SIGNALS}
    try:
        assert (process.run("test", body), steps) == (128 + signal.SIGTERM, ["finished"])
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
