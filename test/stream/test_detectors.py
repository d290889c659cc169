import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.messages.types import frame_message, header, new
from lpart_ros.sensors.images import Region
from lpart_ros.settings import DetectorSettings
from lpart_ros.stream.box_mapping import PATIENCE, BoxMapper
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.outcomes import Named, Refused
from support.driver import Driver
from support.formats import detections
from support.inputs import START, flat, image
from support.recording import record

HD = 1280, 720


def yolo(stamp, x, y, width, height):
    def part(kind, **fields):
        return new(f"yolo_msgs/msg/{kind}", **fields)

    centre = part("Pose2D", position=part("Point2D", x=x + width / 2, y=y + height / 2), theta=0)
    pose = detections(0, [(0, 0, 2, 2)]).detections[0].results[0].pose.pose
    size = new("geometry_msgs/msg/Vector3", x=0, y=0, z=0)
    found = part(
        "Detection",
        class_id=41,
        class_name="cup",
        score=0.9,
        id="",
        bbox=part("BoundingBox2D", center=centre, size=part("Vector2", x=width, y=height)),
        bbox3d=part("BoundingBox3D", center=pose, size=size, frame_id=""),
        mask=part("Mask", height=0, width=0, data=[]),
        keypoints=part("KeyPoint2DArray", data=[]),
        keypoints3d=part("KeyPoint3DArray", data=[], frame_id=""),
    )
    return part("DetectionArray", header=header(stamp), detections=[found])


def test_a_bags_boxes_may_be_yolo_ross_or_isaacs(lpart, tmp_path, colour_encoder, caplog):
    entries = [
        ("/eye", START, frame_message(np.zeros((720, 1280, 3), np.uint8), START, "eye").content),
        ("/yolo/detections", START + 1, yolo(START, 800, 200, 100, 60)),
        ("/detections_output", START + 1, detections(START, [(400, 240, 50, 30)])),
    ]
    path = record(tmp_path / "bag", entries)

    def boxes(*more):
        encoder = "--preset", "lpart", "--encoder", colour_encoder
        lines = lpart("run", path, *encoder, "--json", "--detections", *more)
        return [[line[key] for key in ("x", "y", "width", "height", "detected")] for line in lines]

    assert boxes("/yolo/detections") == [[800, 200, 100, 60, "cup"]]
    assert boxes("/detections_output") == []
    assert "set detector.resize" in caplog.text
    assert boxes("/detections_output", "--set", "detector.resize=letterbox") == boxes(
        "/yolo/detections"
    )


@given(
    resize=st.sampled_from(["stretch", "letterbox", "pad"]),
    frame=st.sampled_from([HD, (640, 480), (480, 640), (320, 240)]),
    network=st.sampled_from([(640, 640), (960, 544)]),
    box=st.builds(Region, *[st.integers(10, 100)] * 4),
)
def test_a_box_comes_back_from_the_networks_pixels(resize, frame, network, box):
    scale = np.divide(network, frame)
    scale = scale if resize == "stretch" else scale.min()
    margin = (network - scale * np.array(frame)) / 2 * (resize == "letterbox")
    sent = Region.around(
        *scale * np.array(box.centre) + margin, *scale * np.r_[box.width, box.height]
    )
    mapped = BoxMapper(DetectorSettings(resize, *network)).map([sent], frame, is_isaac=True)
    assert mapped.is_trusted
    assert all(abs(vars(mapped.regions[0])[key] - value) <= 2 for key, value in vars(box).items())


def test_isaacs_yolov8_is_known_under_any_topic_name():
    boxes = Detections.from_message(detections(START, [(1, 1, 9, 9)], "41"), "/boxes")
    assert boxes.is_isaac("eye")
    assert not boxes.is_isaac("")
    mapper = BoxMapper(DetectorSettings())
    assert mapper.map([Region(1, 1, 9, 9)], (640, 640), is_isaac=True).is_trusted
    with pytest.raises(InputError, match="network's pixels"):
        mapper.map([Region(1, 1, 9, 9)], (640, 480), is_isaac=True)


def test_boxes_in_a_large_frame_are_learnt_once_they_have_left_the_networks_corner():
    mapper, near, far = BoxMapper(DetectorSettings()), Region(9, 9, 50, 50), Region(900, 9, 50, 50)
    early = [mapper.map([near], HD, False) for _ in range(3 * PATIENCE)]
    assert not any(mapped.is_trusted for mapped in early)
    assert sum("top left 640×640" in mapped.warning for mapped in early) == 1
    assert all(mapper.map([box], HD, False).is_trusted for box in (far, near))


@pytest.mark.parametrize(("resize", "is_learnt"), [("auto", False), ("none", True)])
def test_after_a_box_outside_the_frame_none_is_learnt(resize, is_learnt):
    driver = Driver("image", **{"detector.resize": resize})
    frame = flat("red")
    frame[:4, :4] = frame[4:, 4:] = 0
    driver.send(image(frame), START)
    for box in [(4, 4, 20, 20), (0, 0, 4, 4)]:
        driver.pipeline.detect(Detections.from_message(detections(START, [box])))
        driver.wait(0)
    assert len(driver.of(Named)) == 2
    assert (len(driver.of(Refused)), len(driver.memory) - 1) == (
        1 - is_learnt,
        is_learnt,
    )


def test_fractions_of_the_frame_are_refused():
    assert "in pixels" in Detections.from_message(detections(START, [(0.2, 0.2, 0.5, 0.5)])).fault
