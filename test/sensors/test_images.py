import io
import json
import struct
import subprocess
import tracemalloc
import zlib
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpart_ros.encoders.inputs import FrameInput
from lpart_ros.errors import InputError
from lpart_ros.sensors.images import decode_image
from support.formats import (
    COLOUR_ENCODINGS,
    COMPRESSED,
    compressed,
    compressed_depth,
    raw,
    scene,
)
from support.inputs import image

RGB = scene()
GREY = ["mono8", "mono16", "8UC1"]
DEPTHS = np.array([[0, 0, 250, 500], [1000, 2000, 0, 4000], [3999, 8000, 0, 0]], np.uint16)

ORACLE = """
import json, sys, numpy, cv_bridge, sensor_msgs.msg
for fields in json.load(sys.stdin):
    message = sensor_msgs.msg.Image(**{**fields, "data": bytes.fromhex(fields["data"])})
    numpy.save(sys.stdout.buffer, cv_bridge.CvBridge().imgmsg_to_cv2(message, "rgb8"))
"""


def difference(one, other):
    assert (one.shape, one.dtype) == (other.shape, np.uint8)
    return np.abs(one.astype(int) - other)


@pytest.mark.parametrize("encoding", COLOUR_ENCODINGS)
@pytest.mark.parametrize("size", [(48, 64), (47, 63)])
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (7, True)])
def test_every_encoding_gives_the_picture(encoding, size, padding, big_endian):
    decoded = decode_image(raw(scene(*size), encoding, padding, big_endian))
    is_thinned = encoding.startswith(("bayer", "nv", "yu", "uy"))
    assert difference(decoded, scene(*size)).mean() <= 2.5 * is_thinned


@pytest.mark.parametrize("encoding", GREY)
def test_grey_fills_all_three_colours(encoding):
    assert not difference(decode_image(raw(RGB, encoding, 3, True)), RGB[..., [1, 1, 1]]).any()


def test_the_colours_are_cv_bridges(tmp_path):
    python = ["/usr/bin/python3", "-E"]
    if subprocess.run([*python, "-c", "import cv_bridge"], capture_output=True).returncode:
        pytest.skip("needs the system package python3-cv-bridge")
    noise = np.random.default_rng(0).integers(256, size=(12, 14, 3), dtype=np.uint8)
    unknown = ("8UC3", "8UC4", "nv12", "nv21", "yuyv", "uyvy", "yuv422_yuy2")
    encodings = [name for name in [*COLOUR_ENCODINGS, *GREY[:2]] if name not in unknown]
    messages = [raw(noise, name, big_endian=order) for name in encodings for order in (0, 1)]
    fields = [vars(m) | {"header": None, "data": m.data.hex()} for m in messages]
    with (tmp_path / "answers").open("w+b") as answers:
        request = json.dumps(fields).encode()
        subprocess.run([*python, "-c", ORACLE], input=request, stdout=answers, check=True)
        answers = io.BytesIO((tmp_path / "answers").read_bytes())
    for message in messages:
        assert difference(decode_image(message), np.load(answers)).max() <= 1, message.encoding


@pytest.mark.parametrize("encoding", ["yuyv", "nv12", "nv21"])
def test_yuv_that_cv_bridge_lacks_has_opencvs_colours(encoding):
    shape = (12, 14, 2) if encoding == "yuyv" else (18, 14)
    data = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    expected = cv2.cvtColor(data, getattr(cv2, f"COLOR_YUV2RGB_{encoding.upper()}"))
    assert difference(decode_image(image(data, encoding=encoding, height=12)), expected).max() <= 1


@pytest.mark.parametrize("step", [0, 64, 10**9])
def test_a_wrong_step_does_no_harm_where_there_is_no_padding(step):
    assert not difference(decode_image(image(RGB, encoding="RGB8", step=step)), RGB).any()


@pytest.mark.parametrize("form", COMPRESSED)
def test_every_compressed_format_gives_the_picture(form):
    assert difference(decode_image(compressed(RGB, form)), RGB).mean() < 2.5


@pytest.mark.parametrize("size", [(480, 640), (1081, 1919)])
def test_decoding_for_a_small_picture_gives_that_of_the_whole_frame(size):
    frame, preprocessing = scene(*size), FrameInput(182, 3, 140)
    expected = cv2.resize(frame, (182, 140), interpolation=cv2.INTER_AREA)
    messages = [raw(frame, name) for name in ("bgra16", "bayer_gbrg8", "uyvy", "nv21")]
    for message in [*messages, compressed(frame, "jpeg"), compressed(frame, "png")]:
        small = decode_image(message, (182, 140))
        assert len(small) <= size[0] / 2 + 1
        assert difference(preprocessing.prepare(small), expected).mean() < 1.5


def test_depth_has_one_scale_in_every_frame_and_format():
    expected = decode_image(image(DEPTHS, encoding="16UC1"))
    assert expected[..., 0].tolist() == [[0, 0, 213, 181], [149, 117, 0, 85], [85, 53, 0, 0]]
    assert not difference(decode_image(image(DEPTHS[1:2], encoding="16UC1")), expected[1:2]).any()
    metres = (DEPTHS / 1000).astype(np.float32)
    metres[DEPTHS == 0] = np.nan, np.inf, -np.inf, 0, -1
    png = cv2.imencode(".png", DEPTHS)[1].tobytes()
    for message in [
        image(metres, encoding="32FC1"),
        image(metres.astype(">f4"), encoding="32FC1", is_bigendian=1),
        image(DEPTHS.astype(">u2"), encoding="16UC1", is_bigendian=1),
        SimpleNamespace(format="16UC1; png compressed ", data=png),
        *(compressed_depth(DEPTHS, e, c) for e in ("16UC1", "32FC1") for c in ("", "png", "rvl")),
    ]:
        assert difference(decode_image(message), expected).max() <= 1


@given(seed=st.integers(0, 999), holes=st.sampled_from([0, 0.3, 0.9, 1]))
def test_rvl_gives_what_png_does(seed, holes):
    rng = np.random.default_rng(seed)
    depths = (rng.integers(1, 2**16, (9, 11)) * (rng.random((9, 11)) >= holes)).astype(np.uint16)
    rvl, png = (decode_image(compressed_depth(depths, "16UC1", codec)) for codec in ("rvl", "png"))
    assert not difference(rvl, png).any()


def png_stating(width, height):
    data = bytearray(compressed(RGB, "png").data)
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return SimpleNamespace(format="png", data=bytes(data))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image(RGB, data=b"short"), "does not fit its 5 bytes"),
        (image(RGB, width=0, height=0, step=0, data=b""), "0×0"),
        (image(np.full((2, 2, 5), 0, np.uint8), encoding="8UC5"), "'8UC5'"),
        (image(RGB, encoding="sepia"), "'sepia'"),
        (SimpleNamespace(format="jpeg", data=b""), "not a whole JPEG"),
        (SimpleNamespace(format="jpeg", data=b"\xff\xd8\xff junk"), "not a whole JPEG"),
        (SimpleNamespace(format="jpeg", data=compressed(RGB, "jpeg").data[:900]), "not a whole"),
        (SimpleNamespace(format="theora", data=b"\0\0\0\1"), "is video"),
        (image(RGB, width=2**32 - 1, height=2**32 - 1), "80 million pixels"),
        (png_stating(10_000, 10_000), "80 million pixels"),
        (png_stating(30_000, 30_000), "80 million pixels"),
        (SimpleNamespace(format="16UC1; compressedDepth rvl", data=b"\1" * 40), "80 million"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause_before_it_takes_memory(message, cause):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            decode_image(message)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def frame_or_refusal(message):
    for size in (None, (1, 1)):
        with suppress(InputError):
            pixels = decode_image(message, size)
            assert (pixels.ndim, pixels.shape[-1], pixels.dtype) == (3, 3, np.uint8)
            assert pixels.size


SIDES = st.integers(0, 9) | st.integers(0, 2**32 - 1)


@settings(max_examples=1000)
@given(
    encoding=st.sampled_from([*COLOUR_ENCODINGS, *GREY, "16UC1", "32FC1", "8UC0"]) | st.text(),
    sides=st.tuples(st.integers(1, 9), st.integers(1, 9)),
    per_pixel=st.sampled_from([1, 1.5, 2, 3, 4, 6, 8]),
    changes=st.dictionaries(st.sampled_from(["height", "width", "step", "is_bigendian"]), SIDES),
    seed=st.integers(0, 99),
)
def test_any_raw_message_gives_a_frame_or_a_refusal(encoding, sides, per_pixel, changes, seed):
    data = np.random.default_rng(seed).bytes(int(sides[0] * sides[1] * per_pixel))
    frame_or_refusal(image(np.empty(sides), encoding=encoding, **changes | {"data": data}))


WHOLE = [compressed(scene(8, 8), form) for form in COMPRESSED]
WHOLE += [compressed_depth(DEPTHS, e, c) for e in ("16UC1", "32FC1") for c in ("png", "rvl")]


@settings(max_examples=1000)
@given(
    whole=st.sampled_from(WHOLE),
    form=st.none() | st.sampled_from([message.format for message in WHOLE]) | st.text(),
    place=st.integers(0, 200),
    junk=st.binary(max_size=6),
    length=st.none() | st.integers(0, 700),
)
def test_any_compressed_message_gives_a_frame_or_a_refusal(whole, form, place, junk, length):
    data = (whole.data[:place] + junk + whole.data[place + len(junk) :])[:length]
    frame_or_refusal(SimpleNamespace(format=form or whole.format, data=data))
