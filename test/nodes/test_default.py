"""The learners with no parameters but the rate of their questions."""

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from lpart_ros.sensors.images import decode_image
from lpart_ros.sensors.stamps import SECOND
from support.inputs import START, silence, tone

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Audio, Label, Question
from sensor_msgs.msg import Image

from lpart_ros.nodes.messages import header
from support.probe import chunk


def photograph(name, number):
    pixels = cv2.resize(load_sample_image(f"{name}.jpg")[:, 2 * number :], (640, 480))
    stamped = header(START + number * SECOND // 2)
    message = Image(header=stamped, height=480, width=640, step=3 * 640, encoding="rgb8")
    message.data.frombytes(pixels.tobytes())
    return message


def answer(probe, learner, question, text):
    publisher, before = probe.publisher(Label, f"{learner}/label_stamped"), len(probe.taught)
    probe.repeat(publisher, Label(label=text, sample_id=question.sample_id), probe.taught)
    assert (probe.taught[before].error, probe.taught[before].header) == ("", question.header)


def test_a_camera_works_from_the_first_frame_and_asks_about_what_it_does_not_know(start, probe):
    start("camera_learner", question_interval=2, label_window=0.5)
    questions = probe.collect(Question, "camera_learner/question")
    camera = probe.attach("camera_learner").publisher(Image, "image")
    probe.show(camera, photograph("china", 0))
    probe.teach("temple")
    known = probe.show(camera, photograph("china", 1))
    assert (known.label, known.certain) == ("temple", True)
    assert not any(probe.show(camera, photograph("flower", n)).certain for n in range(2, 12))

    question = probe.until(lambda: questions)[0]
    assert question.guess == "temple"
    red, _, blue = decode_image(question.image)[70, 90].tolist()
    assert red > 2 * blue
    answer(probe, "camera_learner", question, "dahlia")
    answers = [
        probe.show(camera, photograph(name, n)) for name, n in (("flower", 12), ("china", 13))
    ]
    assert [one.label for one in answers if one.certain] == ["dahlia", "temple"]


def test_a_microphone_asks_with_the_sound(start, probe):
    start("sound_learner", question_interval=1)
    questions = probe.collect(Question, "sound_learner/question")
    microphone = probe.attach("sound_learner").publisher(Audio, "audio")

    def play(name, second):
        probe.predictions.clear()
        samples = np.concatenate([tone(name, 16_000, 0.5), silence(16_000, 1.5)])
        microphone.publish(chunk(samples, 16_000, START + second * SECOND))
        probe.until(lambda: len(probe.predictions) == 2)
        return {one.label for one in probe.predictions if one.certain}

    for second in (0, 2):
        play("low", second)
    question = probe.until(lambda: questions)[0]
    spectrum = abs(np.fft.rfft(question.audio.samples))
    assert (question.audio.sample_rate, spectrum.argmax()) == (16_000, 300)
    answer(probe, "sound_learner", question, "hum")
    assert (play("low", 4), play("high", 6)) == ({"hum"}, set())
