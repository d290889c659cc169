"""Vectors between a sender and a learner, with no ROS."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.fleet import Receiver, Sender
from lpart_ros.learner import Learner, open_learner
from lpart_ros.messages.types import (
    VECTOR,
    audio_message,
    deserialise,
    duration_message,
    frame_message,
    header,
    time_message,
)
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import load_preset
from lpart_ros.stream.outcomes import Event, Label, Refused, Seen, Taught, Understood
from lpart_ros.stream.pipeline import Pipeline
from support.inputs import PERIOD, START, flat, silence, tone
from support.tabletop import BACKGROUNDS, FIRST, LATER

SETTINGS = load_preset("default")


@pytest.fixture(scope="module")
def receiver():
    return Receiver(Sender(SETTINGS, "image", "/").pipeline.learner.encoder)


@pytest.fixture(scope="module")
def vector():
    return sent(Sender(SETTINGS, "image", "/r1"), frame_message(flat("red"), START))[0]


def sent(sender, message):
    sender.pipeline.receive(message.content, message.time)
    return [deserialise(m.serialise(), VECTOR, False) for m in sender.advance(message.time)]


def pipeline_for(receiver, learner, robot):
    return Pipeline(learner, SETTINGS, robot, receiver.feed())


def comparable(outcome):
    if isinstance(outcome, Seen):
        answer = outcome.prediction
        if outcome.sample.sound:  # A vector's sound has 16 bits, so its figures differ slightly.
            answer = answer.label, answer.certain, pytest.approx(answer.confidence, abs=0.01)
        return outcome.sample.stamp, answer
    if isinstance(outcome, Event):
        return replace(outcome, confidence=round(outcome.confidence, 1))
    return replace(outcome, id="") if isinstance(outcome, Taught | Understood) else outcome


def camera():
    for number in range(40):
        pixels = np.roll(LATER[0], 9 * number, axis=1)[:: -1 if number // 10 % 2 else 1]
        yield frame_message(pixels, START + number * PERIOD), {3: "up", 13: "down"}.get(number)


def microphone():
    parts = [np.append(tone(name, 8000, 0.3), silence(8000, 1.7)) for name in ("low", "high") * 2]
    for number, part in enumerate(np.concatenate(parts).reshape(-1, 800, 1)):
        stamp = START + number * SECOND // 10
        yield audio_message(part, 8000, stamp, "", stamp), {2: "hum", 30: "beep"}.get(number)


@pytest.mark.parametrize(("kind", "stream"), [("image", camera), ("sound", microphone)])
def test_a_learner_elsewhere_says_what_one_on_the_robot_says(kind, stream):
    settings = replace(SETTINGS, spot=False)  # A search needs frames, and only some are sent.
    local, sender = (
        Pipeline(open_learner(settings, kind), settings, "r"),
        Sender(settings, kind, "r"),
    )
    receiver = Receiver(local.learner.encoder)
    remote = pipeline_for(receiver, Learner(receiver.encoder, settings), "r")
    said = {local: [], remote: []}
    for message, text in stream():
        for pipeline, inputs in ((local, [message.content]), (remote, sent(sender, message))):
            for one in inputs:
                pipeline.receive(one, message.time)
            if text:
                pipeline.label(Label(text), message.time)
            said[pipeline] += map(comparable, pipeline.advance(message.time))
    assert said[remote] == said[local]
    assert [one.error for one in said[local] if isinstance(one, Taught)] == ["", ""]
    assert any(isinstance(one, Event) for one in said[local])


def test_some_vectors_bring_their_frame_and_a_label_keeps_one_of_its_own_view(receiver):
    sender, learner = Sender(SETTINGS, "image", "/r1"), Learner(receiver.encoder, SETTINGS)
    pipeline, framed = pipeline_for(receiver, learner, "/r1"), []
    for number in range(10):
        pixels = {6: BACKGROUNDS[1], 9: FIRST[0]}.get(number, np.roll(LATER[0], 2 * number, axis=1))
        (vector,) = sent(sender, frame_message(pixels, now := START + number * PERIOD))
        framed += [number] * bool(len(vector.frame))
        pipeline.receive(vector, now)
        list(pipeline.advance(now))
    assert framed == [0, 3, 5, 6, 8]

    def kept(number, region=None):
        pipeline.label(Label("it", START + number * PERIOD, region=region), now)
        taught = next(pipeline.advance(now))
        return taught.error or learner.store.record(taught.id).captures[0].frame

    ball = LATER[1]["ball"]
    assert kept(3, ball).picture_size == kept(4).picture_size == (640, 480)
    assert (kept(9).picture_size, kept(9).size) == ((182, 140), (640, 480))
    assert "as a vector alone" in kept(9, ball)


def test_a_plain_label_waits_for_the_next_of_few_vectors(receiver, vector):
    pipeline = pipeline_for(receiver, Learner(receiver.encoder, SETTINGS), "/r1")

    def taught(seconds, label=None):
        now = START + round(seconds * SECOND)
        if label:
            pipeline.label(Label(label), now)
        elif seconds % 5 == 0:
            pipeline.receive(replace(vector, header=header(now)), now)
        return [(o.stamp - START) / SECOND for o in pipeline.advance(now) if isinstance(o, Taught)]

    assert [taught(0), taught(5), taught(5.2, "mug")] == [[], [], [5]]
    assert [taught(8, "pen"), taught(10)] == [[], [10]]
    assert [taught(12, "the camera has stopped"), taught(17)] == [[], [10]]


def test_time_links_stay_within_a_robots_stream(receiver, vector):
    """Two robots drift along two arcs at the same stamps, so close that a step across is no cut."""
    learner = Learner(receiver.encoder, SETTINGS)
    pipelines = [pipeline_for(receiver, learner, robot) for robot in ("/r1", "/r2")]
    for number in range(60):
        for side, pipeline in zip((-1, 1), pipelines, strict=True):
            x = np.zeros_like(vector.vector)
            x[:3] = np.cos(number / 10), np.sin(number / 10), side / 4
            stamp = START + number * PERIOD
            pipeline.receive(replace(vector, header=header(stamp), vector=x), stamp)
            list(pipeline.advance(stamp))
    nodes = learner.memory.export()["nodes"]
    later, slot = np.nonzero(nodes["links"] >= 0)
    sides = np.sign(nodes["means"][:, 2])
    assert set(sides[later]) == {-1, 1}
    assert (sides[later] == sides[nodes["links"][later, slot]]).all()


TIMES = st.integers(-(2**31) * SECOND, (2**31 - 1) * SECOND)
BYTES = st.binary(max_size=40).map(lambda data: np.frombuffer(data, np.uint8))
FIELDS = {
    "header": TIMES.map(header),
    "encoder": st.text(),
    "vector": st.floats(width=32).map(lambda x: np.full(384, x, np.float32))
    | st.lists(st.floats(width=32)).map(np.float32),
    "media": BYTES,
    "frame": BYTES,
    "width": st.integers(0, 2**32 - 1),
    "duration": TIMES.map(duration_message),
    "last": TIMES.map(time_message),
}


@given(st.fixed_dictionaries({}, optional=FIELDS))
def test_any_vector_is_answered_or_refused_and_then_not_learnt(receiver, vector, changes):
    learner = Learner(receiver.encoder, SETTINGS)
    pipeline = pipeline_for(receiver, learner, "/r1")
    pipeline.receive(replace(vector, **changes), START)
    outcome, *_ = pipeline.advance(START)
    assert isinstance(outcome, Seen | Refused)
    assert len(learner.memory) == isinstance(outcome, Seen)
