"""The default preset, from a microphone's chunks to events."""

import numpy as np
import pytest

from lpart_ros.recognition.sounds import part as sounds_part
from lpart_ros.state import LabelStore
from lpart_ros.stream.outcomes import Seen
from support.sounds import RATE, Listener, bell, buzz, chirp, knock, motor, tap


def mix(steady, **seconds):
    for name, second in seconds.items():
        short = {"knock": knock, "chirp": chirp}[name](np.random.default_rng(second))
        steady[second * RATE :][: len(short)] += short
    return steady


@pytest.mark.parametrize(("gain", "memory"), [(1, "graph"), (0.003, "graph"), (1, "glart")])
def test_one_label_is_enough_for_a_robot_that_has_heard_nothing_else(gain, memory):
    robot = Listener(gain=gain, memory=memory)
    label_id = robot.teach(bell, "bell")
    assert robot.names(knock, chirp, buzz, bell) == [[], [], [], ["bell"]]
    first = robot.of(Seen)[0].prediction
    assert (first.certain, first.label_id, dict(first.scores)) == (True, label_id, {"bell": 1})


def test_a_sound_that_was_heard_often_before_its_label_is_known_after_it():
    robot = Listener()
    assert not any(robot.names(*[knock] * 25, chirp, buzz))
    robot.teach(knock, "knock")
    assert robot.names(knock, buzz, knock, knock) == [["knock"], [], ["knock"], ["knock"]]


def test_a_correction_stops_a_false_event_over_a_restart_until_it_is_undone(tmp_path):
    def ding(rng):
        return bell(rng)[: RATE // 2]

    robot = Listener(tmp_path)
    for _ in range(2):
        robot.teach(bell, "bell")
    assert robot.names(ding) == [["bell"]]
    robot.teach(ding, "nothing")
    assert robot.names(ding, bell) == [[], ["bell"]]
    robot.learner.close()
    robot = Listener(tmp_path)
    assert robot.names(ding, bell) == [[], ["bell"]]
    robot.learner.correct(LabelStore.undo)
    assert robot.names(ding) == [["bell"]]
    robot.learner.close()


def test_a_robot_whose_only_label_was_undone_starts_again_and_learns_another_name(tmp_path):
    robot = Listener(tmp_path)
    robot.teach(bell, "bell")
    robot.learner.correct(LabelStore.undo)
    assert robot.names(bell) == [[]]
    robot.learner.close()
    robot = Listener(tmp_path)
    assert robot.names(bell) == [[]]
    robot.teach(bell, "door")
    assert robot.names(knock, bell) == [[], ["door"]]
    robot.learner.close()


@pytest.mark.parametrize("changes", [{"min_confidence": 1.0}, {"max_novelty": 0.0}])
def test_the_graphs_settings_say_what_is_certain(changes):
    robot = Listener()
    robot.teach(bell, "bell")
    robot.learner.tune(robot.settings.updated({f"graph.{k}": v for k, v in changes.items()}))
    assert robot.names(bell) == [[]]
    robot.learner.tune(robot.settings)
    assert robot.names(bell) == [["bell"]]


def test_a_steady_sound_lasts_and_a_short_one_is_heard_over_it_however_late_the_learner_runs():
    stories = []
    for lag in (1, 12):
        robot = Listener()
        for _ in range(2):
            robot.teach(tap, "tap")
            robot.teach(knock, "knock")
        events = robot.hear(mix(tap(robot.rng, 45), knock=20, chirp=30), lag)
        stories.append([events, [seen.prediction for seen in robot.of(Seen)]])
        assert robot.story(events) == [
            ("tap", True, pytest.approx(0.5, abs=0.25)),
            ("knock", True, pytest.approx(20.25, abs=0.25)),
            ("knock", False, pytest.approx(20.75, abs=0.5)),
            ("tap", False, 45),
        ]
    assert stories[0] == stories[1]
    assert robot.names(tap) == [["tap"]]


def test_a_steady_noise_with_no_name_becomes_silence_and_a_named_sound_is_heard_over_it():
    robot = Listener()
    robot.teach(tap, "tap")
    robot.teach(knock, "knock")
    events = robot.hear(mix(motor(robot.rng, 60), chirp=30, knock=40))
    assert [event.label for event in events] == ["knock"] * 2
    assert len(robot.of(Seen)) < 4 * 16


def test_a_sound_that_follows_another_with_no_pause_is_heard():
    robot = Listener()
    robot.teach(bell, "bell")
    robot.teach(buzz, "buzz")
    sound = np.concatenate(
        [buzz(robot.rng), buzz(robot.rng), buzz(robot.rng), 0.5 * bell(robot.rng)]
    )
    assert [(name, began) for name, began, _ in robot.story(robot.hear(sound))] == [
        (name, began) for name in ("buzz", "bell") for began in (True, False)
    ]


def test_a_state_answers_the_same_after_a_restart_and_still_knows_after_relearning(lpart, tmp_path):
    robot = Listener(tmp_path)
    robot.names(chirp, buzz)
    robot.teach(bell, "bell")
    robot.teach(knock, "knock")
    robot.hear(bell)
    sample = robot.of(Seen)[-1].sample
    before = robot.learner.predict(sample)
    robot.learner.close()
    robot = Listener(tmp_path)
    assert robot.learner.predict(sample) == before
    robot.learner.close()

    lpart("state", "relearn", tmp_path, "--preset", "default")
    robot = Listener(tmp_path)
    assert robot.names(chirp, buzz, bell, knock) == [[], [], ["bell"], ["knock"]]
    robot.learner.close()


def test_the_order_of_teaching_and_unteaching_does_not_matter(monkeypatch):
    robot, rng = Listener(), np.random.default_rng(0)
    ids = [robot.teach(sound, sound.__name__) for sound in (bell, knock, buzz) * 3]
    records, sounds = list(map(robot.learner.store.record, ids)), robot.of(Seen)
    monkeypatch.setattr(sounds_part, "MAX_EXAMPLES", 4)
    answers = []
    for _ in range(4):
        part = sounds_part.SoundPart(robot.learner.encoder, 0.25)
        for index in rng.permutation(len(records)):
            part.teach(records[index])
        part.unteach(rng.permutation(ids[:3]).tolist())
        part.rename({"buzz": "hum"})
        verifier = part.verifier()
        evidence = verifier.weigh([seen.sample.segment.whole for seen in sounds])
        answers.append([(one.name, one.label_id, one.features) for one in evidence])
        assert verifier.names == ["bell", "hum", "knock"]
    assert answers[0][0][:2] == ("hum", ids[-1])
    assert answers == answers[:1] * 4
