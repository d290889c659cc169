"""Labels that were held up on their way, or that come faster than they can be taught."""

import itertools

import pytest

from lpart_ros.stream import matcher
from lpart_ros.stream.arrivals import Delivery
from lpart_ros.stream.outcomes import Label, Seen, Taught
from support.clocks import at
from support.driver import Driver
from support.inputs import flat, image


@pytest.mark.parametrize("lead", [0, 50, -5000])
@pytest.mark.parametrize(
    ("sent", "delivery", "frame"),
    [
        (5.2, Delivery.DELAYED, 5),
        (50, Delivery.DELAYED, None),
        (-9, Delivery.DELAYED, None),
        (139, Delivery.UNKNOWN, None),
    ],
)
def test_a_label_that_was_held_up_lands_on_what_its_sender_saw(lead, sent, delivery, frame):
    driver = Driver("image")
    for number in (*range(10), *range(130, 140)):
        driver.send(image(flat("red"), at(number + lead)), at(number))
    driver.pipeline.label(Label("mug"), at(sent), delivery)
    (taught,) = driver.wait(0)
    assert taught.stamp == at(frame + lead) if frame else taught.error == matcher.HELD_UP


@pytest.fixture
def slow(monkeypatch):
    """A live driver with 500 labels to teach, each of which takes 0.2 s."""
    driver = Driver("image")
    monkeypatch.setattr(matcher, "monotonic", lambda: 0.2 * len(taught))
    recognition, taught = driver.learner.recognition, []
    (part, *_) = recognition.parts.values()
    teach = part.teach
    monkeypatch.setattr(part, "teach", lambda record: taught.append(record) or teach(record))
    driver.pipeline.matcher.teaching_time = 0.1
    driver.frame("red", at(0))
    for number in range(500):
        driver.pipeline.label(Label(f"mug {number % 3}"), at(0))
    return driver


def test_frames_are_answered_between_slow_labels_and_each_label_once(slow):
    for number in itertools.takewhile(lambda _: len(slow.of(Taught)) < 500, itertools.count(1)):
        seen, *answers = slow.frame("red", at(number))
        assert isinstance(seen, Seen)
        assert len(answers) <= matcher.TURN_ANSWERS
        assert sum(not answer.error for answer in answers) <= 1
    assert [answer.label for answer in slow.of(Taught)] == [f"mug {n % 3}" for n in range(500)]
    assert [answer.error for answer in slow.of(Taught)] == [""] * 151 + [matcher.TOO_MANY] * 349


def test_a_node_that_stops_answers_its_backlog_without_teaching_all_of_it(slow):
    errors = [answer.error for answer in slow.pipeline.advance(None) if isinstance(answer, Taught)]
    assert errors == [""] * 11 + [matcher.TOO_MANY] * 489
