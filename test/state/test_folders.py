"""A state's folder is whole or absent, and holds nothing of anybody else's at risk."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from lpart_ros.cli import main
from lpart_ros.errors import StateError
from lpart_ros.state.folders import LABELS, MEMORY
from lpart_ros.state.relearning import relearn
from support.inputs import PlainEncoder
from support.keeping import drift, known, open_state, teach

BOTH = {"red": "tomato", "green": "lawn"}


@pytest.fixture
def state(tmp_path):
    with closing(open_state(tmp_path / "state", "lpart")) as learner:
        teach(learner, **BOTH)
    return tmp_path / "state"


@pytest.mark.parametrize("verb", ["copy", "recover", "merge"])
def test_a_new_state_is_whole_or_absent_at_every_moment(state, tmp_path, monkeypatch, verb):
    """What is on the disk at each fsync is what a kill could leave."""
    operands, moments = [str(state), *[str(state), "--out"] * (verb == "merge")], []

    def fsync(_):
        moments.append(shutil.copytree(tmp_path / "new", tmp_path / str(len(moments))))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert not main(["state", verb, *operands, str(tmp_path / "new")])
    assert not (moments[0] / LABELS).exists()
    for folder in moments:
        if not (folder / LABELS).exists():
            assert main(["state", "show", str(folder)])
            assert not main(["state", verb, *operands, str(folder)])
        assert known(open_state(folder, "lpart")) == BOTH


@pytest.mark.parametrize("deleted", ["", LABELS, MEMORY])
@pytest.mark.parametrize("is_taught", [False, True])
def test_a_state_that_is_deleted_under_its_learner_is_written_again(state, deleted, is_taught):
    learner = open_state(state, "lpart")
    for sample in drift(0, 50):
        learner.learn(sample)
    learner.save()
    (Path.unlink if deleted else shutil.rmtree)(state / deleted)
    if is_taught:
        teach(learner, blue="sea")
    learner.tick()
    learner._finish_saving()
    with pytest.raises(StateError, match="another process is writing"):
        open_state(state, "lpart")
    reader = open_state(state, "lpart", learn=False)
    assert (known(reader), len(reader.memory)) == (known(learner), len(learner.memory))
    assert len(reader.labels) == 2 + is_taught


def test_a_state_that_was_put_in_its_place_is_not_overwritten(state, tmp_path):
    learner = open_state(state, "lpart")
    shutil.copytree(state.rename(tmp_path / "old"), state)
    with pytest.raises(StateError, match="has been replaced"):
        teach(learner, blue="sea")
    learner.close()
    assert known(open_state(state, "lpart")) == BOTH


def test_only_its_own_leftovers_are_deleted(state):
    theirs = [".tmp_notes", ".tmpabcdef", ".labels.sqlite.mine.partial", "memory.safetensors.bak"]
    (state / ".lpart-partial").mkdir()
    for name in [*theirs, ".lpart-partial/.tmpabcdef", ".memory.safetensors.12.partial"]:
        (state / name).touch()
    open_state(state, "lpart").close()
    assert {path.name for path in state.iterdir()} == {LABELS, MEMORY, *theirs}


@pytest.mark.parametrize("memory", ["graph", "lpart", "glart"])
def test_labels_that_only_a_recovered_memory_knew_are_kept_or_reported(lpart, tmp_path, memory):
    for name, names in (("damaged", BOTH), ("other", {"blue": "sea"})):
        with closing(open_state(tmp_path / name, memory)) as learner:
            teach(learner, **names)
    (tmp_path / "damaged" / LABELS).write_bytes(bytes(5000))
    assert "2 more" in lpart("state", "recover", tmp_path / "damaged", tmp_path / "saved")
    lpart("state", "merge", tmp_path / "other", tmp_path / "saved", "--out", tmp_path / "merged")
    merged = open_state(tmp_path / "merged", memory)
    merged.correct(lambda store: store.forget("lawn"))
    merged.correct(lambda store: store.undo())
    assert known(merged) == BOTH | {"blue": "sea"}

    other = PlainEncoder()
    other.identity = "other"
    assert "lost" not in relearn(merged.store, merged.encoder, {})
    assert "2 labels that only a recovered memory knew are lost" in relearn(merged.store, other, {})
    assert merged.store.classes() == {"sea": 1}
