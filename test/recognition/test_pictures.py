"""The default encoder's recognition of single pictures."""

from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from lpart_ros.messages.reports import mask_message
from lpart_ros.recognition.pictures import store
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.recognition.pictures.verifier import chance_known
from lpart_ros.sensors.images import Region
from lpart_ros.state import LabelStore
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.outcomes import Found, Named, Seen, Understood
from support.formats import detections
from support.tabletop import BACKGROUNDS, FIRST, LATER, SIDE, TEMPLE, tabletop
from support.watching import Camera


@pytest.mark.parametrize("memory", ["graph", "lpart", "glart"])
def test_boxed_things_are_found_elsewhere_and_name_their_labels(memory):
    camera = Camera(memory=memory)
    labels = camera.teach(*FIRST)
    found = camera.show(LATER[0], 50)
    assert {name: thing.prediction.label_id for name, thing in found.items()} == labels
    for name, thing in found.items():
        assert thing.prediction.certain
        assert thing.prediction.scores.keys() == labels.keys()
        assert thing.region.iou(LATER[1][name]) > 0.65
    assert [camera.photograph(scene) for scene in BACKGROUNDS] == [None] * 4


def test_a_mask_fits_its_thing_and_lies_in_the_whole_frame():
    camera = Camera(**{"roi.x": 30, "roi.y": 20})
    camera.teach(FIRST[0], {"ball": FIRST[1]["ball"]})
    ball = camera.show(LATER[0], 50)["ball"]
    ids = mask_message(camera.of(Found)[-1]).content.data.view("<u2").reshape(480, 640)
    disc = cv2.circle(np.zeros((480, 640), np.uint8), (450 + 48, 340 + 48), 47, 1, -1) > 0
    assert set(np.unique(ids)) == {0, ball.id}
    assert (disc & (ids > 0)).sum() > 0.8 * (disc | (ids > 0)).sum()


def test_several_of_one_name_are_all_found():
    camera = Camera()
    camera.teach(FIRST[0], {"sign": FIRST[1]["sign"]})
    frame, places = LATER[0].copy(), [LATER[1]["sign"], Region(30, 340, SIDE, SIDE)]
    frame[340:, :200] = tabletop(2, sign=(30, 340))[0][340:, :200]
    camera.show(frame, 50)
    things = sorted(camera.of(Found)[-1].things, key=lambda thing: -thing.region.x)
    assert [t.region.iou(box) > 0.7 for t, box in zip(things, places, strict=True)] == [True] * 2
    assert things[0].id != things[1].id


def test_the_two_settings_govern_predictions_finds_and_a_detectors_boxes():
    camera = Camera(**{"detector.resize": "none"})
    camera.teach(*FIRST)

    def certain():
        answer, found = camera.photograph(LATER[0]), camera.of(Found)[-1].things
        boxes = [astuple(LATER[1]["ball"]), (200, 380, SIDE, SIDE)]
        camera.pipeline.detect(Detections.from_message(detections(camera.now, boxes)))
        (named,) = (o for o in camera.pipeline.advance(camera.now) if isinstance(o, Named))
        sure = [
            [t.prediction.label for t in some if t.prediction.certain]
            for some in (found, named.things)
        ]
        return bool(answer), len(sure[0]), sure[1]

    assert certain() == (True, 3, ["ball"])
    camera.tune(**{"graph.max_novelty": 0})
    assert certain() == (False, 0, [])
    camera.tune(**{"graph.max_novelty": 0.5, "graph.min_confidence": 1})
    assert certain() == (False, 0, [])


def test_two_names_for_one_thing_are_reported_and_neither_is_certain(caplog):
    camera = Camera()
    camera.teach(FIRST[0], dict.fromkeys(("ball", "globe"), FIRST[1]["ball"]))
    (thing,) = camera.show(LATER[0], 50).values()
    assert not thing.prediction.certain
    assert thing.prediction.scores == pytest.approx({"ball": 0.5, "globe": 0.5})
    assert "'ball' and 'globe' look alike" in caplog.text


def test_nothing_hides_only_what_is_more_like_it():
    camera, stranger = Camera(), tabletop(2, sign=(270, 190))[0]
    box = Region(270, 190, SIDE, SIDE)
    stranger[190:286, 270:366] = box.cut(stranger)[:, ::-1]
    camera.teach(FIRST[0], {"sign": FIRST[1]["sign"]})
    assert "sign" in camera.show(stranger, 50)
    camera.say("nothing", box)
    assert not camera.show(stranger, 50)
    assert camera.photograph(tabletop(1, sign=(100, 300))[0]) == "sign"


def test_a_thing_that_is_held_up_is_later_found_small_and_its_wall_is_not():
    camera, small = Camera(), tabletop(3, sign=(272, 192))[0]
    camera.teach(cv2.resize(small[150:330, 200:440], (640, 480)), {"sign": None})
    assert camera.of(Understood)[-1].region.iou(Region(192, 112, 256, 256)) > 0.7
    assert camera.show(LATER[0], 50)["sign"].region.iou(LATER[1]["sign"]) > 0.7
    assert camera.photograph(BACKGROUNDS[3]) is None


def test_a_place_is_known_from_another_view_beside_the_things_in_it():
    camera = Camera()
    camera.teach(TEMPLE, {"temple": Region(0, 0, 640, 480)})
    assert camera.of(Understood)[-1].region is None
    camera.teach(LATER[0], {"ball": LATER[1]["ball"]})
    assert camera.photograph(cv2.resize(FIRST[0][30:, :-60], (640, 480))) == "temple"
    assert [thing.prediction.label for thing in camera.of(Found)[-1].things] == ["ball"]
    assert camera.photograph(BACKGROUNDS[2]) is None


def test_the_memory_alone_answers_for_tiny_pictures():
    camera, digits = Camera(), load_digits()
    frames = [
        cv2.resize(15 * x.astype(np.uint8), (32, 32))[..., None].repeat(3, 2)
        for x in digits.images[:12]
    ]
    for frame, name in zip(frames[:2], "01", strict=False):
        camera.teach(frame, {name: None})
    camera.photograph(frames[0])
    seen = camera.of(Seen)[-1]
    assert seen.prediction.certain
    assert replace(seen.prediction, node=0) == replace(
        camera.learner.memory.predict_one(seen.sample.vector), node=0
    )


def test_past_the_budget_repeats_give_way_and_come_back_when_there_is_room(monkeypatch):
    monkeypatch.setattr(store, "MAX_PER_NAME", 4)
    camera = Camera()
    camera.teach(FIRST[0], {"thing": FIRST[1]["ball"]})
    for _ in range(5):
        camera.say("thing", FIRST[1]["sign"])
    assert len(camera.learner.catch_up().gallery.meanings["thing"].examples) == 4
    for undone in (0, 3):
        for _ in range(undone):
            camera.learner.correct(LabelStore.undo)
        camera.show(LATER[0], 50)
        assert len(camera.of(Found)[-1].things) == 2


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (100, 100)])
def test_any_frame_and_any_box_can_be_taught_and_searched(shape):
    camera, frame = Camera(), np.zeros((*shape, 3), np.uint8)
    camera.teach(frame, {"dot": Region(0, 0, 1, 1), "dark": None})
    for other in (frame, frame + 255):
        camera.show(other)
    assert len(camera.of(Found)) == 3
    assert all(np.isfinite(seen.prediction.confidence) for seen in camera.of(Seen))


def test_a_thin_box_at_the_far_edge_of_a_large_frame_is_used():
    camera = Camera()
    camera.teach(cv2.resize(TEMPLE, (3840, 400)), {"dot": Region(3839, 399, 1, 1)})
    assert camera.learner.catch_up().gallery.is_thing("dot")


@given(st.floats(-9, 9), st.lists(st.floats(-9, 9), max_size=5))
def test_other_names_never_make_a_look_more_certain(best, others):
    assert chance_known([best, *others]) <= chance_known([best])
    assert chance_known([best, best, best]) < 0.5


@given(st.integers(0, 2**32 - 1), st.integers(-50, 50), st.integers(-50, 50))
def test_a_mask_covers_the_flags_that_it_was_made_from(seed, x, y):
    flags = np.random.default_rng(seed).random((6, 9)) < 0.2
    flags[3, 4], window = True, Region(x, y, 90, 48)
    assert np.array_equal(Mask.tight(window, flags).within(window, flags.shape), flags)
