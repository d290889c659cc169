"""Every correction can be taken back, until it is purged."""

import shutil
import threading
import time
from contextlib import closing

import pytest

from lpart_ros.errors import InputError
from lpart_ros.state import LabelStore, saver, store
from lpart_ros.state.folders import LABELS, MEMORY
from support.keeping import contents, known, open_state, see, teach

BOTH = {"red": "tomato", "green": "secret"}


@pytest.fixture
def state(tmp_path):
    with closing(open_state(tmp_path / "state")) as learner:
        teach(learner, **BOTH)
    return tmp_path / "state"


def classes(folder):
    with closing(LabelStore(folder)) as labels:
        return labels.classes()


def holds(folder, *traces):
    return any(trace in data for data in contents(folder).values() for trace in traces)


def traces_of_the_secret(state):
    with closing(LabelStore(state)) as labels:
        return b"secret", labels.record([*labels.labels()][1]).captures[0].media.data


def test_undo_and_redo_walk_through_every_kind_of_change_across_restarts(lpart, state):
    history = [{"tomato": 1}, classes(state)]
    for change in (["rename", "tomato", "a"], ["rename", "secret", "A"], ["forget", "a"]):
        lpart("state", change[0], state, *change[1:])
        history.append(classes(state))
    for expected in history[-2::-1]:
        lpart("state", "undo", state)
        assert classes(state) == expected
    for expected in history[1:]:
        lpart("state", "redo", state)
        assert classes(state) == expected
    assert "no change to redo" in lpart("state", "redo", state, status=1)
    assert lpart("state", "undo", state) == "restored 2 labels of 'a'\n"
    lpart("state", "undo", state)
    lpart("state", "forget", state, "a")
    assert "no change to redo" in lpart("state", "redo", state, status=1)
    assert known(open_state(state)) == {"green": "secret"}


def test_a_robot_undoes_and_redoes_only_its_own_changes(tmp_path):
    learner = open_state(tmp_path)
    for colour, name, robot in [("red", "Mug", "/a"), ("green", "pen", "/b")]:
        learner.teach([see(colour)], name, robot=robot)
    learner.correct(lambda labels: labels.rename("mug", "cup", "/b"))
    learner.close()
    learner = open_state(tmp_path)
    assert "'cup'" in learner.correct(lambda labels: labels.undo("/a"))
    with pytest.raises(InputError, match="no change by this robot to undo"):
        learner.correct(lambda labels: labels.undo("/a"))
    with pytest.raises(InputError, match="no change by this robot to redo"):
        learner.correct(lambda labels: labels.redo("/b"))
    learner.teach([see("blue")], "CUP", robot="/b")
    learner.correct(lambda labels: labels.redo("/a"))
    assert known(learner) == {"red": "CUP", "green": "pen", "blue": "CUP"}


def test_what_was_removed_is_out_of_reach(lpart, state, tmp_path):
    traces = traces_of_the_secret(state)
    with closing(open_state(state)) as learner:
        _, gone = learner.labels
        learner.correct(lambda labels: labels.forget("secret"))
        with pytest.raises(InputError, match="no label with the id"):
            learner.picture(gone)
        lpart("state", "copy", state, tmp_path / "copy")
        lpart("state", "merge", state, state, "--out", tmp_path / "merged")
        lpart("state", "recover", state, tmp_path / "recovered")
    assert holds(state, *traces)
    for name in ("copy", "merged", "recovered"):
        assert not holds(tmp_path / name, *traces)
        assert known(open_state(tmp_path / name)) == {"red": "tomato"}


@pytest.mark.parametrize("is_running", [False, True])
def test_purge_erases_from_every_file(lpart, state, tmp_path, is_running):
    traces, twin = traces_of_the_secret(state), shutil.copytree(state, tmp_path / "twin")
    with closing(LabelStore(state, write=True)) as labels:
        backup = labels.back_up()
    lpart("state", "forget", state, "secret")
    if is_running:
        running = open_state(state)
        assert running.purge() == "erased 1 removed label for good"
    else:
        lpart("state", "purge", state)
    assert not holds(state, *traces)
    lpart("state", "merge", twin, state, "--out", tmp_path / "merged")
    for folder in (state, backup, tmp_path / "merged"):
        assert known(open_state(folder, learn=False)) == {"red": "tomato"}


def test_what_was_removed_is_erased_after_a_week(lpart, state, monkeypatch):
    traces, now = traces_of_the_secret(state), time.time()
    lpart("state", "undo", state)
    for days, is_kept in ((6.9, True), (7.1, False)):
        monkeypatch.setattr(store.time, "time", lambda days=days: now + days * 86_400)
        open_state(state).close()
        assert holds(state, *traces) == is_kept


def test_purge_reaches_every_backup_and_names_what_it_cannot_read(lpart, state):
    with closing(LabelStore(state, write=True)) as labels:
        no_labels, no_memory, whole = (labels.back_up() for _ in range(3))
    with closing(LabelStore(whole, write=True)) as labels:
        labels.back_up()
    damaged = no_labels / LABELS, no_memory / MEMORY
    for path in damaged:
        path.write_bytes(bytes(8) + path.read_bytes()[8:])
    traces = traces_of_the_secret(state)
    lpart("state", "forget", state, "secret")
    said = lpart("state", "purge", state, status=1)
    assert str(no_labels) in said
    assert str(no_memory / MEMORY) in said
    shutil.rmtree(no_labels)
    (no_memory / MEMORY).unlink()
    assert not holds(state, *traces)


@pytest.mark.parametrize("remover", ["recovered", "twin"])
def test_a_merge_does_not_bring_back_a_recovered_label(lpart, state, tmp_path, remover):
    twin = shutil.copytree(state, tmp_path / "twin")
    (state / LABELS).write_bytes(bytes(5000))
    lpart("state", "recover", state, tmp_path / "recovered")
    lpart("state", "forget", tmp_path / remover, "secret")
    lpart("state", "merge", tmp_path / "recovered", twin, "--out", tmp_path / "merged")
    assert known(open_state(tmp_path / "merged")) == {"red": "tomato"}
    with closing(LabelStore(tmp_path / "merged")) as labels:
        assert [label.capture_count for label in labels.labels().values()] == [1]


def test_a_label_can_be_given_again_after_a_merge(lpart, state, tmp_path):
    lpart("state", "forget", state, "tomato")
    lpart("state", "merge", state, state, "--out", tmp_path / "merged")
    with closing(open_state(tmp_path / "merged")) as learner:
        teach(learner, green="secret")
        assert learner.classes == {"secret": 2}


def test_a_forget_can_be_undone_after_a_start_with_another_memory(state):
    with closing(LabelStore(state, write=True)) as labels:
        for name in BOTH.values():
            labels.forget(name)
    with closing(open_state(state, "lpart")) as learner:
        learner.correct(LabelStore.undo)
        assert known(learner) == {"green": "secret"}


def test_only_a_reset_waits_for_a_save(state, monkeypatch):
    go, write = threading.Event(), saver.write_snapshot
    monkeypatch.setattr(saver, "write_snapshot", lambda *a: go.wait(20) and write(*a))

    def reset(labels):
        report = labels.reset()
        assert not (state / MEMORY).exists()
        go.set()
        return report

    with closing(open_state(state)) as learner:
        learner.correct(LabelStore.undo)
        learner.tick()
        learner.correct(LabelStore.redo)
        assert learner._saver.is_busy
        learner.correct(reset)
    assert not (state / MEMORY).exists()
