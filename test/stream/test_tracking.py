"""Things in a moving picture: tracks, events, and what a label learns from the frames around it."""

import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.fleet import Receiver, Sender
from lpart_ros.messages.types import frame_message
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.sensors.images import Region
from lpart_ros.stream.flow import Grey, carry
from lpart_ros.stream.outcomes import Current, Event, Found, Label, Taught, Understood
from lpart_ros.stream.pipeline import Pipeline
from support.inputs import PERIOD
from support.tabletop import BACKGROUNDS, FIRST, LATER, SIDE, TEMPLE, tabletop
from support.watching import Camera, backbone


def crossing(step, *names):
    corners = {"ball": (40 + 14 * step, 60), "sign": (500 - 9 * step, 330)}
    return tabletop(2, **{name: corners[name] for name in names})


def events(camera):
    return [("-+"[event.began] + event.label, event.id) for event in camera.of(Event)]


def test_things_keep_their_ids_and_come_and_go_one_by_one():
    camera, ids = Camera(), {}
    camera.teach(*FIRST)
    for step in range(32):
        names = ["sign"] * (step < 16) + ["ball"] * (step not in (9, 10, 11))
        frame, boxes = crossing(step, *names)
        found = camera.show(frame, 1 if step else 50)
        assert "sign" not in found or step < 22  # It is gone within two searches.
        for name, thing in found.items():
            assert ids.setdefault(name, thing.id) == thing.id
        if step not in range(9, 18):
            assert all(found[name].region.iou(box) > 0.6 for name, box in boxes.items())
    ball, sign = ids["ball"], ids["sign"]
    assert sorted(events(camera)) == [("+ball", ball), ("+sign", sign), ("-sign", sign)]
    assert camera.of(Event)[-1].region.iou(crossing(15, "sign")[1]["sign"]) > 0.4
    assert camera.of(Current)[-1].event.label == "ball"
    camera.stop()
    assert events(camera)[3:] == [("-ball", ball)]
    assert not camera.of(Current)[-1].event.began


def test_one_glimpse_is_no_event_and_a_removed_name_is_gone_at_once():
    camera = Camera()
    camera.teach(*FIRST)
    assert len(camera.show(LATER[0], 50)) == 3
    for _ in range(4):
        assert not camera.show(BACKGROUNDS[3])
    assert not events(camera)
    camera.show(LATER[0])
    camera.learner.correct(lambda store: store.forget("ball"))
    assert camera.show(LATER[0]).keys() == {"board", "sign"}


def test_a_thing_that_appeared_is_what_was_named_also_after_a_power_cut(tmp_path):
    camera, (frame, boxes) = Camera(tmp_path / "state"), tabletop(0, ball=(420, 100))
    for picture in (TEMPLE, TEMPLE, frame):
        camera.show(picture)
    camera.say("ball")
    assert camera.of(Understood)[-1].region.iou(boxes["ball"]) > 0.6
    for one in (camera, Camera(shutil.copytree(tmp_path / "state", tmp_path / "cut"))):
        assert [one.photograph(picture) for picture in (TEMPLE, LATER[0])] == [None, "ball"]
        one.learner.close()


def test_a_label_is_revised_when_its_thing_is_taken_away():
    camera, (frame, boxes) = Camera(), tabletop(0, ball=(420, 100))
    camera.show(frame)
    label_id = camera.say("ball")
    for picture in [frame] * 3 + [TEMPLE] * 16:
        camera.show(picture)
    first, *_, last = camera.of(Understood)
    assert first.id == last.id == label_id
    assert last.region.iou(boxes["ball"]) > 0.6
    assert not (first.region and first.region.iou(boxes["ball"]) > 0.3)
    assert camera.photograph(TEMPLE) is None


def turning(share):
    """Return a card that is turned, by a share from 0 to 1, from one printed side to the other."""
    front, back = (
        cv2.resize(TEMPLE[y : y + 150, x : x + 150], (150, 150))
        for x, y in ((120, 130), (260, 300))
    )
    frame, cut = BACKGROUNDS[3].copy(), round(150 * share)
    card = np.hstack([front[:, cut:], back[:, :cut]])
    frame[160:310, 240:390] = card.mean(2, keepdims=True) * (1, 0.5, 0.2)
    return frame


def test_a_thing_stays_named_while_it_turns_and_its_new_side_is_learnt():
    camera, box = Camera(), Region(240, 160, 150, 150)
    (label_id,) = camera.teach(turning(0), {"card": box}).values()
    assert all("card" in camera.show(turning(step / 24)) for step in range(25))
    assert len(events(camera)) == 1
    followed = camera.learner.store.record(label_id).with_role("followed")
    assert followed
    assert all(capture.region.iou(box) > 0.6 for capture in followed)
    assert camera.photograph(turning(1)) == "card"


def test_a_thing_is_still_followed_after_a_rename():
    camera = Camera()
    (label_id,) = camera.teach(turning(0), {"crad": Region(240, 160, 150, 150)}).values()
    for _ in range(8):
        camera.show(turning(0))
    camera.learner.correct(lambda store: store.rename("crad", "card"))
    for step in range(25):
        camera.show(turning(step / 24))
    assert camera.learner.store.record(label_id).with_role("followed")
    assert sorted(name for name, _ in events(camera)) == ["+card", "+crad", "-crad"]


@pytest.mark.parametrize(
    ("region", "role"), [(Region(240, 160, 150, 150), "followed"), (None, "reference")]
)
def test_a_label_on_a_skipped_frame_learns_from_the_frames_around_it(region, role):
    camera = Camera()
    camera.show(BACKGROUNDS[3])
    camera.now = skipped = camera.now + PERIOD
    camera.pipeline.receive(frame_message(turning(0), skipped).content, skipped)
    camera.show(turning(0))
    assert camera.pipeline.skipped == 1
    camera.pipeline.label(Label("card", skipped, region=region), camera.now)
    for step in range(25 if region else 1):
        camera.show(turning(step / 24))
    assert camera.learner.store.record(camera.of(Taught)[-1].id).with_role(role)


class Robot(Camera):
    """A fleet's camera, of which the test says which vectors bring their frame."""

    def __init__(self):
        super().__init__()
        self.sender, self.sends_frames = Sender(self.settings, "image", "robot"), True
        self.pipeline = Pipeline(self.learner, self.settings, feed=Receiver(backbone()).feed())

    def show(self, frame, periods=1):
        self.now += periods * PERIOD
        self.sender.pipeline.receive(frame_message(frame, self.now).content, self.now)
        for message in self.sender.advance(self.now):
            if not self.sends_frames:
                message.content.frame = message.content.frame[:0]
            self.pipeline.receive(message.content, self.now)
        self.outcomes += self.pipeline.advance(self.now)
        return {thing.prediction.label: thing for thing in self.of(Found)[-1].things}


def test_vectors_with_no_frame_keep_the_answer_fresh():
    robot = Robot()
    robot.teach(TEMPLE, {"temple": Region(0, 0, 640, 480)})
    robot.sends_frames = False
    for share in [*np.linspace(0, 1, 30), *[1] * 25]:  # So slowly that there is no cut.
        robot.show(cv2.addWeighted(TEMPLE, 1 - share, BACKGROUNDS[2], share, 0))
    assert events(robot) == [("+temple", 0), ("-temple", 0)]


def test_a_still_view_is_searched_again_when_its_frame_comes():
    robot, small = Robot(), BACKGROUNDS[2].copy()
    small[190:222, 270:302] = cv2.resize(LATER[1]["sign"].cut(LATER[0]), (32, 32))
    robot.teach(small, {"sign": (box := Region(270, 190, 32, 32))})
    robot.sends_frames = False
    blurred = robot.show(small)["sign"].region
    robot.sends_frames = True
    sharp = [robot.show(small) for _ in range(7)][-1]["sign"].region
    assert sharp.iou(box) > blurred.iou(box)


def test_a_small_picture_teaches_no_new_side():
    robot = Robot()
    (label_id,) = robot.teach(turning(0), {"card": Region(240, 160, 150, 150)}).values()
    robot.sends_frames = False
    assert all("card" in robot.show(turning(step / 24), 3) for step in range(8))
    assert not robot.learner.store.record(label_id).with_role("followed")


def test_a_track_that_is_covered_by_something_else_teaches_nothing():
    camera, (frame, boxes) = Camera(), tabletop(3, ball=(250, 200))
    (label_id,) = camera.teach(frame, boxes).values()
    for step in range(16):
        camera.show(tabletop(3, ball=(250, 200), board=(max(380 - 13 * step, 250), 200))[0])
    assert camera.photograph(tabletop(3, board=(250, 200))[0]) is None
    assert camera.photograph(LATER[0]) == "ball"
    followed = camera.learner.store.record(label_id).with_role("followed")
    assert all(capture.stamp < camera.now - 100 * PERIOD - 5 * PERIOD for capture in followed)


@settings(max_examples=20)
@given(st.integers(-15, 15), st.integers(-15, 15))
def test_the_flow_follows_a_shift(across, down):
    box, size = Region(200, 150, SIDE, SIDE), (640, 480)
    shifted = np.roll(TEMPLE, (down, across), (0, 1))
    moved = carry(Mask.box(box), Grey.of(TEMPLE, size), Grey.of(shifted, size))
    assert moved.region == Region(200 + across, 150 + down, SIDE, SIDE)
    assert carry(Mask.box(box), Grey.of(TEMPLE, size), Grey.of(BACKGROUNDS[3], size)) is None
