from contextlib import closing

import numpy as np
import pytest

from lpart_ros.console.annotator import BagAnnotator
from lpart_ros.errors import InputError
from lpart_ros.messages.types import COMPRESSED_IMAGE, IMAGE, VIDEO
from lpart_ros.sensors.images import decode_file, decode_image
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.examples import bag_examples
from lpart_ros.sources.bags.topics import find_sensor
from support.inputs import COLOURS, PERIOD, START, flat
from support.recording import footage, record, said
from support.video import CARRIERS, encode, packet

NAMES = [name for name in COLOURS for _ in range(4)] * 2
PLAIN, STAMPED = (f"audio_common_msgs/msg/{name}" for name in ("AudioData", "AudioDataStamped"))


def video(carrier, codec="h264"):
    packets = encode([flat(name, 64) for name in NAMES], codec, "bframes=3")
    return [
        ("/eye", START + place * PERIOD, packet(*sent, codec, carrier))
        for place, sent in enumerate(packets)
    ]


@pytest.mark.parametrize("carrier", CARRIERS)
def test_video_is_taught_as_plain_frames_are(lpart, tmp_path, colour_encoder, carrier):
    labels = [said(name, 0.4 * number + 0.01) for number, name in enumerate(COLOURS)]
    entries = sorted(video(carrier) + labels, key=lambda entry: entry[1])
    path = record(tmp_path / "bag", entries)
    lpart("bag", path, "--out", tmp_path / "copy")
    assert Bag(tmp_path / "copy").type == COMPRESSED_IMAGE
    (spans := tmp_path / "spans.csv").write_text("0,0.4,red\n0.4,0.8,green\n0.8,1.2,blue\n")
    for source in ([path], [tmp_path / "copy"], [path, "--label-file", spans]):
        lines = lpart("run", *source, "--preset", "lpart", "--encoder", colour_encoder, "--json")
        assert [round(10 * (line["stamp"] - 1000)) for line in lines] == list(range(24))
        assert [line["label"] for line in lines[12:]] == NAMES[12:]


def test_video_can_be_scrubbed_and_trained_on(tmp_path):
    entries = sorted([*video(VIDEO[1], "h265"), said("green", 0.41)], key=lambda entry: entry[1])
    bag = Bag(record(tmp_path / "bag", entries))
    assert bag_examples(bag, Settings(), 1, 0).labels == [None] * 4 + ["green"] + [None] * 19
    with closing(BagAnnotator(bag, tmp_path / "labels.csv")) as annotator:
        annotator._reader.join()
        shown = [np.frombuffer(annotator.frame(n * PERIOD), np.uint8) for n in range(24)]
    assert [list(COLOURS)[decode_file(jpeg)[0, 0].argmax()] for jpeg in shown] == NAMES


def test_a_recording_may_begin_between_key_frames(tmp_path, caplog):
    entries = video(VIDEO[0], "h265")
    frames = [decode_image(m.content) for m in Bag(record(tmp_path / "late", entries[2:]))]
    assert np.abs(np.array(frames, int)[:, 0, 0] - [COLOURS[n] for n in NAMES[8:]]).max() < 6
    assert "waits for a key frame" in caplog.text
    with pytest.raises(InputError, match=r"no message on /eye can be used.*key frame"):
        list(Bag(record(tmp_path / "short", entries[2:4])))


@pytest.mark.parametrize(
    ("types", "best"),
    [
        ({"/c/image_raw": IMAGE, "/c/image_raw/compressed": COMPRESSED_IMAGE}, "/c/image_raw"),
        ({"/c/image/ffmpeg": VIDEO[0], "/c/image/zstd": COMPRESSED_IMAGE}, "/c/image/zstd"),
        ({"/c/image_raw": IMAGE, "/c/compressed_video": VIDEO[1]}, "/c/image_raw"),
        ({"/c/image_raw": IMAGE, "/c/image_rect_color": IMAGE}, "/c/image_raw"),
        ({"/c/image_mono": IMAGE, "/c/image_color": IMAGE}, "/c/image_color"),
        ({"/c/image_rect": IMAGE, "/c/image_rect_color": IMAGE}, "/c/image_rect_color"),
        ({"/image": IMAGE, "/camera_learner/debug_image": IMAGE}, "/image"),
        ({"/audio/audio": PLAIN, "/audio/audio_stamped": STAMPED}, "/audio/audio_stamped"),
        ({"/c/color/image_raw": IMAGE, "/c/depth/image_raw": IMAGE}, ""),
        ({"/c/color": IMAGE, "/c/mono": IMAGE}, ""),
        ({"/image0": IMAGE, "/image1/compressed": COMPRESSED_IMAGE}, ""),
        ({"/c/image": IMAGE, "/c/raw": PLAIN}, ""),
    ],
)
def test_one_sensor_on_several_topics_needs_no_choice(types, best):
    assert find_sensor(types, dict.fromkeys(types, 9)) == best


def test_the_topic_that_lost_frames_is_not_the_one_taken(tmp_path):
    entries = footage(NAMES[:9], topic="/c/raw") + [
        ("/c/h264", t, m) for _, t, m in video(VIDEO[1])
    ]
    assert Bag(record(tmp_path / "bag", entries)).topic == "/c/h264"


def test_another_type_on_the_detections_topic_is_named(tmp_path):
    path = record(tmp_path / "bag", [*footage(["red"]), said("cup", 0, "/boxes")])
    with pytest.raises(InputError, match=r"/boxes carries std_msgs/msg/String.*yolo_msgs"):
        Bag(path, detections="boxes")
