"""The console with no ROS: who may use it, and a bag in it."""

import re

import numpy as np
import pytest
from selenium.webdriver import Keys

from lpart_ros.console.annotator import BagAnnotator
from lpart_ros.console.app import create_app
from lpart_ros.console.server import serving
from lpart_ros.sensors.images import decode_file
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import ConsoleSettings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.label_files import Span
from support.browser import HOSTILE
from support.inputs import COLOURS
from support.processes import Process, wait_until
from support.recording import footage, record

SPAN = {"start": 0, "end": SECOND, "label": "mug"}


@pytest.fixture
def bag(tmp_path):
    return record(
        tmp_path / "walk", footage([c for c in COLOURS for _ in range(20)], 10**6 * SECOND)
    )


@pytest.fixture
def annotator(bag, tmp_path):
    annotator = BagAnnotator(Bag(bag), tmp_path / "walk.csv")
    yield annotator
    annotator.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8765", "Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "rebound.example:8765"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_origins_and_host_names_are_refused(annotator, tmp_path, headers, status):
    client = create_app(None, annotator, "").test_client()
    request = {
        "data": '{"label": "mug"}',
        "headers": {"Content-Type": "application/json"} | headers,
    }
    assert client.post("/api/bag/add", **request).status_code == status
    assert (tmp_path / "walk.csv").exists() == (status == 200)


def test_with_a_token_nothing_is_served_without_it(annotator):
    client, robot = create_app(None, annotator, "sesame").test_client(), "http://robot.example"
    for path in ("/", "/?token=wrong", "/api/bag", "/api/bag?token=sesame", "/page/main.js"):
        assert client.get(path, base_url=robot).status_code == 401
    assert client.get("/?token=sesame", base_url=robot).location == "/"
    assert client.get("/api/bag", base_url=robot).status_code == 200


def test_an_address_that_is_not_loopback_gets_a_token(monkeypatch):
    monkeypatch.setattr("lpart_ros.console.guard.is_loopback", lambda _: False)
    with serving(ConsoleSettings(port=0), None) as address:
        assert re.fullmatch(r"http://127.0.0.1:\d+/\?token=\S{22}", address)


@pytest.mark.parametrize(
    "body",
    [
        [],
        SPAN | {"label": 3},
        SPAN | {"end": -1},
        SPAN | {"end": "٣"},
        SPAN | {"start": 10**12, "end": 10**12},
    ],
)
def test_a_bad_request_is_refused_with_its_cause(annotator, body):
    reply = create_app(None, annotator, "").test_client().post("/api/bag/add", json=body)
    assert (reply.status_code, list(reply.json)) == (400, ["error"])


def test_a_file_that_was_there_is_loaded_and_a_copy_is_kept(bag, tmp_path):
    (labels := tmp_path / "mine.csv").write_text(
        original := "start;end;label;notes\n2,5;3;pen;blurred\n"
    )
    annotator = BagAnnotator(Bag(bag), labels)
    wait_until(lambda: annotator.describe()["read"] >= annotator.describe()["length"], "the bag")
    annotator.add(Span(SECOND // 20, SECOND + SECOND // 20, "=mug"))
    frame = decode_file(np.frombuffer(annotator.frame(2 * SECOND), np.uint8))
    annotator.close()
    np.testing.assert_allclose(frame[0, 0], COLOURS["green"], atol=4)
    assert labels.read_text("utf-8-sig").split() == [
        "start,end,label",
        "0,1.001,'=mug",
        "2.5,3,pen",
    ]
    assert (tmp_path / "mine.csv.1.bak").read_text() == original


def test_a_files_boxes_are_kept_and_can_be_removed(bag, tmp_path):
    labels = tmp_path / "boxes.csv"
    labels.write_text("time,label,x,y,width,height\n1,pen,1,2,3,4\n1,pen,5,6,7,8\n2,hall,,,,\n")
    annotator = BagAnnotator(Bag(bag), labels)
    client = create_app(None, annotator, "").test_client()
    client.post("/api/bag/remove", json=client.get("/api/bag").json["spans"][0])
    annotator.close()
    assert labels.read_text("utf-8-sig").split() == [
        "start,end,label,x,y,width,height",
        "1,1,pen,5,6,7,8",
        "2,2,hall,,,,",
    ]


def test_a_bag_of_sound_shows_its_sounds_and_not_its_silences(lpart, tones, tmp_path):
    lpart("bag", tones, "--out", tmp_path / "bag")
    annotator = BagAnnotator(Bag(tmp_path / "bag"), tmp_path / "labels.csv")
    wait_until(lambda: annotator.describe()["read"] >= annotator.describe()["length"], "the bag")
    assert [bool(annotator.frame(round(seconds * SECOND))) for seconds in (0.1, 1.2)] == [
        True,
        False,
    ]
    annotator.close()


def test_spans_that_are_labelled_in_the_browser_teach_a_run(browser, lpart, bag, colour_encoder):
    server = Process("lpart", "label", bag, "--port", 0)
    try:
        browser.driver.get(re.search(r"http://\S+/", server.wait_for("open").output)[0])
        browser.expect("#status", "Bag")
        browser.type("m", *[Keys.RIGHT] * 15, "n", HOSTILE, Keys.ENTER)
        browser.expect("#spans strong", HOSTILE)
        browser.type(*[Keys.RIGHT] * 10, "n", "pen", Keys.ENTER)
        browser.expect("#spans strong", HOSTILE, "pen")
        browser.type("0")
        browser.click("#spans [aria-label='Remove nothing']")
        browser.expect("#spans button:first-child", "0:00.0 – 0:01.5", "0:02.5")
        assert browser.fits(360)
    finally:
        server.stop()
    assert "Traceback" not in server.output
    lines = lpart("run", bag, "--label-file", f"{bag}.csv", "--encoder", colour_encoder, "--json")
    assert [lines[n]["certain"] and lines[n]["label"] for n in (19, 39, 59)] == [
        HOSTILE,
        "pen",
        False,
    ]
