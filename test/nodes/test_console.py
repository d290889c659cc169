"""The console in a real browser, against real nodes."""

import re
import signal
import threading
import time

import numpy as np
import pytest

from lpart_ros.messages.types import VISION, frame_message
from lpart_ros.sensors.images import decode_image
from lpart_ros.sensors.stamps import SECOND
from support import formats
from support.browser import HOSTILE
from support.inputs import START, flat, silence, tone
from support.packages import with_package
from support.processes import Process, wait_until
from support.recording import record
from support.tabletop import FIRST, LATER

pytest.importorskip("lpart_msgs.msg", reason="needs ROS 2 (rclpy) and lpart_msgs")

from lpart_msgs.msg import Audio, Label, Objects
from selenium.webdriver import Keys
from sensor_msgs.msg import Image, RegionOfInterest

from lpart_ros.nodes.messages import header
from support.probe import chunk


@pytest.fixture
def camera(probe):
    """Send `camera.pixels` five times a second."""
    publisher, ending = probe.node.create_publisher(Image, "image", 5), threading.Event()

    def run():
        while not ending.wait(0.2):
            publisher.publish(frame_message(camera.pixels, time.time_ns()).serialise())

    camera = threading.Thread(target=run)
    camera.pixels = flat("red", 120)
    camera.start()
    yield camera
    ending.set()
    camera.join()


def open_console(start, browser, port=0):
    console = start("console", port=port).wait_for("open http")
    address = re.search(r"http://\S+:(\d+)/", console.output)
    if not port:
        browser.driver.get(address[0])
    return console, int(address[1])


def show(camera, browser, pixels):
    """Change the camera's view, and return once that is on the screen."""
    camera.pixels = pixels
    script = """const c = new OffscreenCanvas(1, 1).getContext("2d");
        c.drawImage(document.getElementById("picture"), 0, 0, 1, 1, 0, 0, 1, 1);
        return [...c.getImageData(0, 0, 1, 1).data].slice(0, 3)"""
    wait_until(
        lambda: np.allclose(browser.driver.execute_script(script), pixels[0, 0], atol=25),
        "the view",
    )


def test_a_robot_is_taught_and_corrected_from_the_browser(start, camera, browser, colour_encoder):
    settings = {"encoder": colour_encoder, "question_interval": 0.5}
    learner = start("camera_learner", **settings)
    console, port = open_console(start, browser)
    show(camera, browser, flat("red", 120))
    browser.expect("#answer", "I don't know")
    browser.type("n", "mug", Keys.ENTER)
    browser.expect("#answer", "mug")
    show(camera, browser, flat("green", 120))
    browser.expect("#answer", "I don't know")
    browser.type("n", HOSTILE, Keys.ENTER)
    browser.expect("#answer", HOSTILE)
    browser.expect("#classes strong", "mug", HOSTILE)
    show(camera, browser, flat("red", 120))
    browser.expect("#answer", "mug")

    browser.act().key_down("1").pause(1).key_up("1").perform()
    browser.expect("#classes .hint", "2 labels", "1 label")
    wait_until(
        lambda: re.fullmatch(r"Taught “mug” for [\d.]+ s", browser.texts("#toast")[0]), "a span"
    )
    browser.type("u")
    browser.expect("#classes .hint", "1 label", "1 label")

    asked = len(browser.all("#questions li"))
    show(camera, browser, flat("blue", 120))
    wait_until(lambda: len(browser.all("#questions li")) > asked, "a question")
    browser.click("#questions li:first-child button", "mug")
    browser.expect("#answer", "mug")
    browser.click("#undo")
    browser.expect("#answer", "I don't know")
    browser.click("#keys button[value=nothing]")
    browser.expect("#answer", "None of my things")

    browser.click("#classes button", "Rename")
    browser.type("cup", Keys.ENTER)
    browser.expect("#classes strong", "cup", HOSTILE, "nothing")

    learner.stop(signal.SIGKILL)
    start("camera_learner", **settings)
    show(camera, browser, flat("red", 120))
    browser.expect("#answer", "cup")
    assert console.stop() == 0
    browser.expect("#status", "Reconnecting")
    open_console(start, browser, port)
    show(camera, browser, flat("green", 120))
    browser.expect("#answer", HOSTILE)

    assert browser.fits(360)
    wait_until(
        lambda: all(i.get_property("naturalWidth") for i in browser.all(".sample img")), "pictures"
    )
    browser.click("#classes li:last-child .sample button")
    browser.click("#classes button", "Forget")
    browser.click("#agree")
    browser.expect("#classes strong", HOSTILE)
    assert (browser.driver.title, browser.all("img[src=x]")) == ("lpart console", [])


def test_a_dragged_box_is_taught_and_then_found(start, camera, browser):
    camera.pixels = FIRST[0]
    start("camera_learner")
    open_console(start, browser)
    show(camera, browser, FIRST[0])
    (picture,), box = browser.all("#picture"), FIRST[1]["sign"]
    scale = picture.size["width"] / 640
    corner = round(scale * (box.x - 320)), round(scale * (box.y - 240))
    drag = browser.act().move_to_element_with_offset(picture, *corner).click_and_hold()
    drag.move_by_offset(round(scale * box.width), round(scale * box.height)).release().perform()
    browser.expect("#status", "Frozen")
    browser.type("n", "sign", Keys.ENTER)
    browser.expect("#classes strong", "sign")
    show(camera, browser, LATER[0])
    (found,) = wait_until(lambda: browser.texts(".box span"), "a find")
    style = browser.driver.execute_script("return document.querySelector('.box.sure').style.left")
    assert found.startswith("sign")
    assert float(style[:-1]) == pytest.approx(100 * LATER[1]["sign"].x / 640, abs=6)


def test_a_sound_is_shown_and_named(start, probe, browser, tone_encoder):
    start("sound_learner", encoder=tone_encoder)
    microphone = probe.attach("sound_learner").publisher(Audio, "audio")
    open_console(start, browser)
    sound = np.r_[tone("low", 8000), silence(8000)]
    probe.repeat(microphone, chunk(sound, 8000, START), probe.predictions)
    wait_until(lambda: browser.all("#picture")[0].is_displayed(), "a spectrogram")
    browser.type("n", "hum", Keys.ENTER)
    browser.expect("#classes strong", "hum")
    microphone.publish(chunk(sound, 8000, START + 5 * SECOND))
    browser.expect("#answer", "hum")


def test_a_detectors_boxes_are_named_and_standard_tools_are_served(
    start, probe, namespace, colour_encoder, tmp_path, request
):
    env = with_package("vision_msgs", VISION, request.config.cache.mkdir("vision_msgs"))
    start("camera_learner", env, encoder=colour_encoder)
    pixels = np.hstack([flat("red", 200), flat("green", 200)])
    sensor = probe.attach("camera_learner").publisher(Image, "image")
    probe.repeat(sensor, frame_message(pixels, START).serialise(), probe.predictions)
    probe.teach("desk")  # With no patches, its scenes and boxes share one memory.
    teacher = probe.publisher(Label, "camera_learner/label_stamped")
    box = RegionOfInterest(x_offset=20, y_offset=20, width=100, height=100)
    teacher.publish(Label(header=header(START), label="my cup", region=box))
    assert not probe.until(lambda: probe.taught[1:])[0].error

    named, drawn = (
        probe.collect(Objects, "camera_learner/objects"),
        probe.collect(Image, "camera_learner/debug_image"),
    )
    boxes = formats.detections(START, [(50, 60, 90, 90), (250, 60, 90, 90)])
    entries = [
        ("/image", START, frame_message(pixels, START).content),
        ("/camera_learner/detections", START + 1, boxes),
    ]
    script = formats.__file__.replace("formats", "publish_bag")
    detector = Process(
        "python", script, record(tmp_path / "bag", entries), namespace, "RELIABLE", env=env
    )
    listener = Process("python", "-c", LISTENER, namespace, env=env)
    try:
        probe.until(lambda: named and drawn and decode_image(drawn[-1])[100, 50, 1] == 150)
        listener.wait_for("[('desk', 0.9")
    finally:
        detector.stop()
        listener.stop()
    answers = [
        (o.detected, o.prediction.certain and o.prediction.label, o.region.x_offset)
        for o in named[-1].objects
    ]
    assert answers == [("cup", "my cup", 50), ("cup", False, 250)]


LISTENER = """
import sys, rclpy
from vision_msgs.msg import Classification
rclpy.init(args=[])
node = rclpy.create_node("tool", namespace=sys.argv[1])
show = lambda m: print([(r.class_id, r.score) for r in m.results], flush=True)
node.create_subscription(Classification, "camera_learner/classification", show, 1)
rclpy.spin(node)
"""
