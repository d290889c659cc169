"""Nothing that was taught is lost."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.memory import NOTHING
from lpart_ros.state import LabelStore
from support.inputs import COLOURS
from support.keeping import MEMORIES, contents, drift, known, open_state, see, teach

pytestmark = pytest.mark.parametrize("memory", MEMORIES)


def after_a_power_cut(learner, memory):
    """Open what is on the disk now."""
    copy = Path(tempfile.mkdtemp(dir=learner.store.folder.parent)) / "copy"
    return open_state(shutil.copytree(learner.store.folder, copy), memory)


@pytest.mark.parametrize("cut", [0, 1, 37, 150, 301])
def test_saving_and_loading_gives_what_never_stopping_gives(tmp_path, memory, cut):
    small = {"graph.nodes": 40, "graph.exemplars": 16, "lpart.max_nodes": 32, "glart.max_nodes": 32}
    steady, restarted = (open_state(tmp_path / name, memory, **small) for name in "ab")
    for number, sample in enumerate(drift(cut, 400)):
        if number == cut:
            restarted.close()
            restarted = open_state(tmp_path / "b", memory, **small)
        ours, theirs = (vars(learner.predict(sample)).copy() for learner in (restarted, steady))
        assert ours.pop("scores") == pytest.approx(theirs.pop("scores"), abs=1e-4)
        assert ours == pytest.approx(theirs, abs=1e-4)
        for learner in (steady, restarted):
            learner.learn(sample)
            if number % 9 == 0:
                learner.teach([sample], "abc"[sample.vector.argmax()])
    assert list(restarted.store.labels()) == list(steady.store.labels())


def test_labels_since_the_last_save_are_replayed(tmp_path, memory):
    learner = open_state(tmp_path / "state", memory)
    teach(learner, red="tomato")
    assert known(after_a_power_cut(learner, memory)) == {"red": "tomato"}
    learner.save()
    teach(learner, green="lawn")
    assert known(after_a_power_cut(learner, memory)) == {"red": "tomato", "green": "lawn"}


def test_undo_leaves_no_score_anywhere(tmp_path, memory):
    learner, stream = open_state(tmp_path, memory), drift(0, 200)
    teach(learner, red="tomato", green="lawn")
    for sample in stream:
        learner.learn(sample)
    assert "'lawn'" in learner.correct(LabelStore.undo)
    assert all(list(learner.predict(sample).scores) == ["tomato"] for sample in stream)
    learner.correct(LabelStore.undo)
    assert all(learner.predict(sample).label is None for sample in stream)
    with pytest.raises(InputError, match="no change to undo"):
        learner.correct(LabelStore.undo)


def test_removing_a_slip_leaves_the_other_labels(tmp_path, memory):
    learner = open_state(tmp_path, memory)
    teach(learner, red="tomato", green="lawn")
    (slip,) = teach(learner, red="lawn")
    teach(learner, blue="sea")
    assert "red" not in known(learner)
    learner.correct(lambda store: store.remove(slip))
    assert known(learner) == {"red": "tomato", "green": "lawn", "blue": "sea"}


NAMES = st.sampled_from(["mug", "Mug", "pen", "$array", NOTHING])
STEPS = st.one_of(
    st.tuples(st.just("teach"), st.sampled_from(list(COLOURS)), NAMES),
    st.tuples(st.just("rename"), NAMES, NAMES),
    st.tuples(st.just("forget"), NAMES),
    st.tuples(st.sampled_from(["undo", "redo", "purge", "save", "save", "reset"])),
)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, min_size=4, max_size=14))
def test_the_memory_agrees_with_the_labels_after_any_corrections(tmp_path_factory, memory, steps):
    with closing(open_state(tmp_path_factory.mktemp("any") / "state", memory)) as learner:
        teach(learner, red="mug", green="pen")
        for verb, *words in steps:
            try:
                if verb == "teach":
                    teach(learner, **{words[0]: words[1]})
                elif verb == "save":
                    learner.save()
                else:
                    learner.correct(lambda store: getattr(store, verb)(*words))  # noqa: B023
            except InputError as error:
                assert "there is no" in str(error)  # noqa: PT017
        classes = set(learner.store.classes())
        assert not {"mug", "Mug"} <= classes
        with closing(after_a_power_cut(learner, memory)) as revived:
            for one in (learner, revived):
                assert set(one.predict(see("red")).scores) == classes


def test_spellings_are_one_class(tmp_path, memory):
    learner = open_state(tmp_path, memory)
    teach(learner, red=" Caf\u00e9 ", green="CAFE\u0301", blue="Nothing")
    assert learner.store.classes() == {"Café": 2, NOTHING: 1}
    assert known(learner) == {"red": "Café", "green": "Café"}
    assert learner.correct(lambda store: store.rename("café", "café")) == "renamed 'Café' to 'café'"


def test_a_pause_outlasts_a_restart(tmp_path, memory):
    with closing(open_state(tmp_path, memory)) as learner:
        learner.correct(lambda store: store.pause(True))
    learner = open_state(tmp_path, memory)
    with pytest.raises(InputError, match="paused"):
        teach(learner, red="tomato")
    assert len(learner.memory) == 0
    learner.correct(lambda store: store.pause(False))
    assert teach(learner, red="tomato")


def test_a_reset_keeps_a_backup(tmp_path, memory):
    learner = open_state(tmp_path / "state", memory)
    teach(learner, red="tomato")
    learner.save()
    learner.correct(LabelStore.reset)
    assert (known(learner), len(learner.memory)) == ({}, 0)
    teach(learner, green="lawn")
    assert known(after_a_power_cut(learner, memory)) == {"green": "lawn"}
    (backup,) = (tmp_path / "state" / "backups").iterdir()
    assert known(open_state(backup, memory)) == {"red": "tomato"}


def test_with_learning_off_nothing_is_written_until_it_is_turned_on(tmp_path, memory):
    open_state(tmp_path / "absent", memory, learn=False).close()
    assert not (tmp_path / "absent").exists()
    with closing(open_state(tmp_path, memory)) as writer:
        teach(writer, red="tomato")
        reader, later = (open_state(tmp_path, memory, learn=False) for _ in range(2))
        teach(writer, green="lawn")
        for sample in drift(0, 100):
            writer.learn(sample)
    before = contents(tmp_path)
    for call in (
        lambda: teach(reader, blue="sea"),
        reader.save,
        lambda: reader.correct(LabelStore.undo),
    ):
        with pytest.raises(InputError, match="learning is off"):
            call()
    assert known(reader) == {"red": "tomato"}
    reader.close()
    assert contents(tmp_path) == before
    later.learning = True
    teach(later, blue="sea")
    assert set(later.memory.classes) == {"tomato", "lawn", "sea"}
    assert len(later.memory) >= len(writer.memory)
