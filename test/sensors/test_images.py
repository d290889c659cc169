from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.sensors.images import decode_image
from support.inputs import flat, image

RGB = np.random.default_rng(0).integers(256, size=(5, 7, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (image(RGB), RGB),
        (image(np.full((6, 2), 128, np.uint8), encoding="nv12", height=4), np.full((4, 2, 3), 130)),
        (image(RGB[..., ::-1], encoding="bgr8"), RGB),
        (image(RGB[..., ::-1], encoding="8UC3"), RGB),
        (image(np.dstack([RGB, RGB[..., 0]]), encoding="rgba8"), RGB),
        (image(RGB[..., 0], encoding="mono8"), RGB[..., [0, 0, 0]]),
        (image(np.pad(RGB, ((0, 0), (0, 2), (0, 0))), width=7), RGB),
        (image((RGB * np.uint16(256) + 255).astype(">u2"), encoding="rgb16", is_bigendian=1), RGB),
    ],
)
def test_raw_frames_become_rgb(message, expected):
    np.testing.assert_array_equal(decode_image(message), expected)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_compressed_frames_become_rgb(suffix):
    data = cv2.imencode(suffix, flat("red")[..., ::-1])[1].tobytes()
    decoded = decode_image(SimpleNamespace(format="rgb8; compressed bgr8", data=data))
    np.testing.assert_allclose(decoded, flat("red"), atol=3)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image(RGB, data=b"short"), "does not fit its 5 bytes"),
        (image(RGB, width=0, height=0, step=0, data=b""), "0×0"),
        (image(np.full((2, 2, 3), np.nan, np.float32), encoding="32FC3"), "'32FC3'"),
        (image(RGB, encoding="sepia"), "'sepia'"),
        (SimpleNamespace(format="jpeg", data=b""), "not a whole JPEG"),
        (SimpleNamespace(format="jpeg", data=b"\xff\xd8\xff junk"), "not a whole JPEG"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(message)


@given(
    shape=st.tuples(st.integers(1, 6), st.integers(1, 24)),
    width=st.integers(0, 8),
    encoding=st.sampled_from(
        ["rgb8", "mono16", "bayer_rggb8", "yuyv", "nv12", "32FC1", "8SC3", "8UC0"]
    ),
)
def test_any_header_gives_a_frame_or_a_refusal(shape, width, encoding):
    with suppress(InputError):
        pixels = decode_image(image(np.ones(shape, np.uint8), encoding=encoding, width=width))
        assert (pixels.shape, pixels.dtype) == ((shape[0], width, 3), np.uint8)
