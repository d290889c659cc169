"""What is derived from the labels is rebuilt from them, whenever it cannot be used."""

import json
import shutil
from contextlib import closing

import numpy as np
import pytest

from lpart_ros.errors import InputError, StateError
from lpart_ros.learner import Learner
from lpart_ros.recognition.media import Frame
from lpart_ros.recognition.pictures import store
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.recognition.records import Capture
from lpart_ros.settings import Settings
from lpart_ros.state import LabelStore
from lpart_ros.stream.sampler import Sampler
from support.keeping import contents
from support.toy import Colours, ToyEncoder, ToyRecognition, scene

SETTINGS = Settings(encoder="pretrained")


class HubEncoder(ToyEncoder):
    name, revision = "toy/model", "first"


class NextEncoder(HubEncoder):
    identity, revision = "next", "second"

    def run(self, pictures):
        vectors, patches = super().run(pictures)
        return 1 - vectors, 1 - patches


def opened(folder, encoder=HubEncoder, recognition=ToyRecognition, **changes):
    settings, encoder = SETTINGS.updated(changes), encoder()
    return closing(Learner(encoder, settings, folder, recognition=recognition(encoder, settings)))


def look(learner, *arguments):
    return Sampler(learner.encoder).encode(scene(*arguments)[0], 1)


def answers(learner):
    views = [("night",), ("night", "red", 3), ("night", "blue", 3)]
    return [learner.predict(look(learner, *view)).label for view in views]


@pytest.fixture
def state(tmp_path):
    with opened(tmp_path / "state") as learner:
        learner.learn(look(learner, "day", "green"))
        learner.teach([look(learner, "night")], "cellar")
        learner.teach([look(learner, "day", "red")], "mug")
    return tmp_path / "state"


def test_an_old_part_is_rebuilt_and_the_others_are_kept(state, lpart, monkeypatch):
    with opened(state) as learner:
        nodes = learner.memory.centres()
    lpart("state", "rename", state, "mug", "cup")
    monkeypatch.setattr(Colours, "version", 2)
    monkeypatch.setattr(Colours, "export", lambda _: {"things": []})
    with opened(state) as learner:
        assert answers(learner) == ["cellar", "cup", None]
        np.testing.assert_array_equal(learner.memory.centres(), nodes)


def test_a_label_is_stored_before_the_recognition_has_it(state):
    with opened(state) as learner:
        label_id = learner.teach([look(learner, "day", "blue")], "pen")
        assert label_id in LabelStore(state).labels()
        assert label_id not in learner.recognition.colours.things
        assert answers(learner) == ["cellar", "mug", "pen"]


def test_later_captures_outlast_a_power_cut_and_go_with_their_label(state, tmp_path):
    with opened(state) as learner:
        _, mug = learner.labels
        frame, box = scene("day", "blue")
        learner.extend(mug, [Capture("followed", 2, Frame.of(frame), box)])
        with opened(shutil.copytree(state, tmp_path / "cut")) as revived:
            assert answers(revived) == answers(learner) == ["cellar", "mug", "mug"]
        assert "removed" in learner.correct(LabelStore.undo)
        assert answers(learner) == ["cellar", None, None]
        with pytest.raises(InputError, match="no label with the id"):
            learner.extend(mug, [])


def test_a_region_is_reported_when_it_is_inferred_or_revised_and_is_stored(state, lpart):
    with opened(state) as learner:
        cellar, _ = learner.labels
        learner.teach([look(learner, "day", "blue", 2)], "pen")
        assert [label.region for label in learner.understand()] == [scene("day", "blue", 2)[1]]
        assert learner.understand() == []
        learner.recognition.colours.regions[cellar] = box = scene("day", "red", 0)[1]
        assert [(label.id, label.region) for label in learner.understand()] == [(cellar, box)]
    (shown,) = lpart("state", "show", state, "--ids", "--json")
    assert [label["region"][0] for label in shown["ids"]] == [0, 8, 16]
    assert "'pen'  a thing at 16,8 8×8 (inferred)" in lpart("state", "show", state, "--ids")


def test_a_state_opens_by_itself_when_the_default_encoder_has_changed(state):
    before = contents(state)
    with opened(state, NextEncoder, learn=False) as reader:
        assert answers(reader) == ["cellar", "mug", None]
    with pytest.raises(StateError, match="relearn"):  # The user has asked for another.
        opened(state, NextEncoder, **{"trunk.width": 64})
    assert contents(state) == before
    for _ in range(2):
        with opened(state, NextEncoder) as learner:
            assert answers(learner) == ["cellar", "mug", None]
            spec = json.loads(learner.store.facts()["encoder_spec"])
            assert spec["revision"] == "second"
            assert spec["calibration"].startswith("facebook/dinov2-small ")
    (backup,) = (state / "backups").iterdir()
    with opened(backup) as learner:
        assert answers(learner) == ["cellar", "mug", None]


def test_another_encoders_sample_is_refused(state):
    with opened(state) as learner:
        theirs = Sampler(NextEncoder()).encode(scene("day")[0], 1)
        for call in (learner.predict, learner.learn, lambda one: learner.teach([one], "mug")):
            with pytest.raises(InputError, match="from encoder next, not toy"):
                call(theirs)


def test_a_label_with_no_room_in_the_memory_is_refused_before_it_is_stored(tmp_path):
    with opened(tmp_path, memory="graph", **{"graph.exemplars": 16}) as learner:
        for number in range(16):
            learner.teach([look(learner, "day")], str(number))
        learner.understand()
        with pytest.raises(InputError, match="at most 16 classes"):
            learner.teach([look(learner, "day")], "one more")
        assert len(learner.store.labels()) == 16


def test_a_full_store_of_examples_takes_back_only_what_it_has_room_for(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_EXAMPLES", 6)
    taught, teach = [], store.ExampleStore.teach
    with opened(tmp_path, recognition=PictureRecognition) as learner:
        for name, thing, count in (("mug", "red", 12), ("pen", "blue", 3)):
            frame, box = scene("day", thing)
            for _ in range(count):
                capture = Capture("named", 1, Frame.of(frame), box)
                learner.teach([look(learner, "day", thing)], name, [capture])
    monkeypatch.setattr(store.ExampleStore, "teach", lambda *a: taught.append(teach(*a)))
    for is_corrected in (False, True, False):
        with opened(tmp_path, recognition=PictureRecognition) as learner:
            if is_corrected:
                assert not taught
                learner.correct(lambda labels: labels.forget("pen"))
    assert len(taught) == 3


def test_a_save_does_not_copy_the_examples(tmp_path):
    with opened(tmp_path, recognition=PictureRecognition) as learner:
        frame, box = scene("day", "red")
        capture = Capture("named", 1, Frame.of(frame), box)
        learner.teach([look(learner, "day", "red")], "mug", [capture])
        recognition = learner.catch_up()
        (saved,) = recognition.parts["examples"].export()["examples"]
        ((_, subject),) = recognition.gallery.meanings["mug"].things
        assert saved["subjects"][0]["views"][0]["patches"] is subject.views[0].patches
