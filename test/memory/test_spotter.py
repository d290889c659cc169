"""Finding a named thing in a part of a frame."""

import numpy as np
import pytest

from lpart_ros.memory import NOTHING, Prediction
from lpart_ros.memory.spotter import Spotter
from lpart_ros.settings import GraphSettings
from lpart_ros.state.snapshot import read_snapshot, write_snapshot

LENGTH, ROWS, COLUMNS = 384, 10, 13
UNSURE = Prediction("mug", 0.3, scores={"mug": 0.6, "pen": 0.4})
SURE = Prediction("mug", 0.99, True, novelty=0.1, scores={"mug": 1.0})


class Stage:
    """Rooms and things as patch vectors."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.things = {name: self.patches(3, 3) for name in ("mug", "pen", "vase")}
        self.things["jug"] = self.things["mug"] + self.patches(3, 3)
        self.spotter = Spotter(GraphSettings())
        for _ in range(40):
            self.spotter.learn(self.frame())

    def patches(self, rows, columns):
        return self.rng.normal(size=LENGTH) + self.rng.normal(0, 0.7, (rows, columns, LENGTH))

    def frame(self, thing=None, room=None):
        grid = self.patches(ROWS, COLUMNS) if room is None else room.copy()
        if thing:
            top, left = self.rng.integers(1, 6, size=2)
            grid[top : top + 3, left : left + 3] = self.things[thing]
        return (grid + self.rng.normal(0, 0.3, grid.shape)).astype(np.float16)

    def teach(self, label, thing, times=3, room=None):
        for number in range(times):
            self.spotter.teach([self.frame(thing, room)], label, f"{label} {number}")

    def sees(self, thing, whole=UNSURE):
        answers = [self.spotter.revise(whole, self.frame(thing)) for _ in range(10)]
        return {answer.label if answer.certain else None for answer in answers}


@pytest.fixture(params=range(3))
def stage(request):
    return Stage(request.param)


def test_a_thing_named_in_several_places_is_found_in_others(stage):
    stage.teach("mug", "mug")
    stage.teach("pen", "pen", times=2)
    assert [stage.sees(thing) for thing in ("mug", "pen", "vase", None)] == [
        {"mug"},
        {"pen"},
        {None},
        {None},
    ]
    answer = stage.spotter.revise(UNSURE, stage.frame("pen"))
    assert list(answer.scores) == ["pen", "mug"]
    assert sum(answer.scores.values()) == pytest.approx(1)
    assert 0.8 <= answer.confidence <= answer.scores["pen"]


def test_things_that_are_all_named_on_one_desk_are_found_away_from_it(stage):
    desk = stage.patches(ROWS, COLUMNS)
    for name in ("mug", "pen"):
        stage.teach(name, name, room=desk)
    for _ in range(3):
        stage.spotter.learn(stage.frame(room=desk))
    assert [stage.sees(thing) for thing in ("mug", "pen", "vase")] == [{"mug"}, {"pen"}, {None}]
    assert not stage.spotter.revise(SURE, stage.frame(room=desk)).certain


def test_a_thing_that_is_put_before_a_parked_camera_needs_one_label(stage):
    desk = stage.patches(ROWS, COLUMNS)
    for _ in range(5):
        stage.spotter.learn(stage.frame(room=desk))
    stage.teach("mug", "mug", times=1, room=desk)
    assert not stage.spotter.revise(SURE, stage.frame(room=desk)).certain
    assert (stage.sees("mug"), stage.sees("vase")) == ({"mug"}, {None})


def test_many_labels_of_one_view_do_not_push_out_the_others(stage):
    stage.teach("mug", "mug")
    stage.teach("mug", "mug", times=10, room=stage.patches(ROWS, COLUMNS))
    assert stage.sees("mug") == {"mug"}


def test_a_second_look_for_a_name_is_not_overruled_where_it_was_taught(stage):
    stage.teach("mug", "mug")
    room = stage.patches(ROWS, COLUMNS)
    stage.teach("mug", "vase", times=1, room=room)
    assert stage.spotter.revise(SURE, stage.frame("vase", room)).certain


def test_things_are_saved_renamed_and_taken_back(stage, tmp_path):
    stage.teach("mug", "mug")
    stage.teach("pen", "pen")
    stage.teach(NOTHING, "jug", times=1)
    write_snapshot(tmp_path / "file", stage.spotter.export())
    old, stage.spotter = stage.spotter, Spotter(GraphSettings())
    stage.spotter.restore(read_snapshot(tmp_path / "file"))
    for thing in ["mug", "jug", "pen", None] * 4:
        frame = stage.frame(thing)
        assert vars(stage.spotter.revise(UNSURE, frame)) == vars(old.revise(UNSURE, frame))
        for spotter in (old, stage.spotter):
            spotter.learn(frame)

    stage.spotter.rename({"mug": "pen", "pen": "mug"})
    assert [stage.sees(thing) for thing in ("mug", "pen", "jug")] == [{"pen"}, {"mug"}, {None}]
    stage.spotter.unteach({"pen 0", "pen 1", "pen 2", "nothing 0"}, ["pen"])
    assert [stage.sees(thing) for thing in ("mug", "pen", "jug")] == [{"pen"}, {None}, {"pen"}]


def test_the_room_without_the_thing_is_not_the_thing(stage):
    stage.teach("mug", "mug")
    assert stage.sees(None, whole=SURE) == {None}


def test_nothing_corrects_a_look_alike_and_the_thing_is_still_found(stage):
    stage.teach("mug", "mug")
    assert stage.sees("jug") == {"mug"}
    stage.teach(NOTHING, "jug", times=1)
    assert (stage.sees("jug"), stage.sees("mug")) == ({None}, {"mug"})


def test_one_wrong_label_does_not_spoil_a_thing(stage):
    stage.teach("mug", "mug")
    stage.teach("mug", "vase", times=1)
    assert (stage.sees("mug"), stage.sees("vase")) == ({"mug"}, {None})


@pytest.mark.parametrize("case", ["one label", "one scene", "nothing in common"])
def test_other_names_are_left_to_the_memory(stage, case):
    thing = None if case == "nothing in common" else "mug"
    room = stage.patches(ROWS, COLUMNS) if case == "one scene" else None
    stage.teach("mug", thing, 1 if case == "one label" else 3, room)
    for whole in (SURE, UNSURE):
        assert stage.spotter.revise(whole, stage.frame("mug")) is whole


def test_a_label_may_come_before_any_frame():
    stage = Stage(0)
    stage.spotter = Spotter(GraphSettings())
    stage.teach("mug", "mug")
    assert stage.sees("vase") == {None}
