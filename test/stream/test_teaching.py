"""A label keeps its frame or its sound at the sensor's quality."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from lpart_ros.recognition.records import Sample, diverse
from lpart_ros.sensors.images import Region, encode_file, size_of
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream import frame_buffer
from lpart_ros.stream.outcomes import Label, Question, Taught, Understood
from support.driver import Driver
from support.inputs import PERIOD, START, header, image, silence, tone
from support.tabletop import TEMPLE


def view(number):
    return np.roll(TEMPLE, 40 * number, axis=1)


def film(driver, count, first=0):
    for number in range(first, first + count):
        driver.send(image(view(number), START + number * PERIOD), START + number * PERIOD)


def kept(driver, label):
    (taught,) = [outcome for outcome in driver.label(label) if isinstance(outcome, Taught)]
    assert not taught.error
    return driver.learner.store.record(taught.id)


def is_close(picture, other):
    return picture.shape == other.shape and cv2.absdiff(picture, other).mean() < 6


def test_a_large_frame_is_kept_at_1280_pixels_and_a_box_maps_both_ways():
    driver, box = Driver("image"), Region(300, 150, 600, 450)
    driver.send(image(cv2.resize(TEMPLE, (1920, 1080))), START)
    (capture,) = kept(driver, Label("roof", region=box)).captures
    assert size_of(capture.frame.decode()) == (1280, 720)
    assert capture.frame.to_picture(box) == Region(200, 100, 400, 300)
    assert capture.frame.to_frame(Region(200, 100, 400, 300)) == capture.region == box
    taught, understood = driver.outcomes[-2:]
    assert understood == Understood(taught.id, "roof", START, "sensor", box)


def test_a_jpeg_that_fits_is_kept_as_it_came():
    driver, jpeg = Driver("image"), encode_file(TEMPLE, ".jpg", 60)
    driver.send(SimpleNamespace(header=header(START), format="jpeg", data=jpeg), START)
    assert kept(driver, Label("temple")).captures[0].frame.data == jpeg


def test_nothing_outside_roi_is_stored():
    driver = Driver("image", **{"roi.x": 100, "roi.y": 50, "roi.width": 200})
    film(driver, 1)
    record = kept(driver, Label("edge", region=Region(50, 100, 100, 100)))
    assert record.region == Region(100, 100, 50, 100)
    assert is_close(record.captures[0].frame.decode(), TEMPLE[50:, 100:300])
    whole = kept(driver, Label("all", region=Region(0, 0, 640, 480)))
    assert (whole.region, whole.region_given, whole.captures[0].region) == (None, True, None)
    assert "outside roi" in driver.label(Label("far", region=Region(400, 0, 50, 50)))[0].error


def test_a_late_label_gets_its_own_frame_while_there_is_room(monkeypatch):
    monkeypatch.setattr(frame_buffer, "MAX_WHOLE", 2 * TEMPLE.nbytes)
    monkeypatch.setattr(frame_buffer, "MAX_OLDER", 600_000)
    driver, box = Driver("image"), Region(9, 9, 99, 99)
    film(driver, 14)
    for number in range(8, 14):
        record = kept(
            driver, Label("it", START + number * PERIOD, region=box if number % 2 else None)
        )
        assert is_close(record.captures[0].frame.decode(), view(number))
    frame = kept(driver, Label("it", START)).captures[0].frame
    assert (frame.picture_size, frame.size) == ((8, 8), (640, 480))
    assert "no longer kept whole" in driver.label(Label("it", START, region=box))[0].error


@pytest.mark.parametrize("box", [None, Region(9, 9, 99, 99)])
def test_an_open_question_keeps_its_frame(box):
    driver = Driver("image", question_interval=2, label_window=0.1)
    film(driver, 45)
    asked = driver.of(Question)[0].sample
    record = kept(driver, Label("it", sample_id=asked.id, region=box))
    assert record.region == box
    assert is_close(record.captures[0].frame.decode(), view((asked.stamp - START) // PERIOD))


def test_a_sound_is_kept_whole_with_its_surroundings_and_its_level():
    driver, rng = Driver("sound"), np.random.default_rng(0)
    sound = np.concatenate([silence(44_100, 2), tone("low", 44_100, 3), silence(44_100, 2)])
    sound += rng.normal(0, 1e-4, len(sound)).astype(np.float32)
    for chunk in sound.reshape(70, -1):
        driver.play(chunk, 44_100)
    record = kept(driver, Label("hum", START + 2 * SECOND + 1, 3 * SECOND - 1))
    (capture,) = record.captures
    heard, first = capture.clip.decode(), round((capture.stamp - START) * 44_100 / SECOND)
    assert (heard.rate, len(heard.samples) / 44_100) == (44_100, pytest.approx(5, abs=0.01))
    assert capture.clip.span == pytest.approx((1, 4), abs=0.01)
    np.testing.assert_allclose(heard.samples, sound[first:][: len(heard.samples)], atol=2e-5)
    again = driver.encoder.embed(record.signals(driver.encoder.input))
    np.testing.assert_allclose([one.vector for one in again], record.vectors, atol=0.03)


def test_a_span_keeps_its_typical_sample_and_then_the_extremes():
    def sample(value):
        return Sample(str(value), "", 0, "", np.array([value], np.float32), "", np.zeros(0))

    samples = [sample(value) for value in (0.5, 0.51, 0.0, 0.49, 0.9, 0.5)]
    assert [picked.id for picked in diverse(samples, 3)] == ["0.49", "0.0", "0.9"]
    assert len(diverse([sample(0.5)] * 9, 3)) == 1
