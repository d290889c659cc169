import gzip
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.sensors.images import FrameReader, decode_image, frame_size, read_image
from lpart_ros.sensors.images.depth import shade
from lpart_ros.settings import ImageSettings
from support.formats import pixels_as, scene
from support.inputs import START, header, image

GREY = cv2.normalize(scene()[..., 1], None, -30, 255, cv2.NORM_MINMAX)
TYPES = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}


def between(low, high, kind="u2", seed=0):
    noise = np.random.default_rng(seed).normal(0, (high - low) / 200, GREY.shape)
    return (low + GREY / 255 * (high - low) + noise).clip(min(low, 0)).astype(kind)


def film(frames, encoding="mono16", **settings):
    reader = FrameReader(ImageSettings(**settings))
    read = [reader.read(image(frame, encoding=encoding))[0] for frame in frames]
    return np.array([decode_image(frame)[..., 1] for frame in read], int)


def shows_the_scene(grey):
    return grey.std() > 0.6 * GREY.std() and np.corrcoef(grey.ravel(), GREY.ravel())[0, 1] > 0.98


def zstd(message, compress=gzip.compress):
    fields = message.height, message.width, 0, message.step, len(message.encoding)
    data = struct.pack("<IIBII", *fields) + message.encoding.encode() + compress(message.data)
    return SimpleNamespace(header=header(START), format="zstd", data=data)


@pytest.mark.parametrize("encoding", ["mono16", "16UC1"])
@pytest.mark.parametrize("ends", [(0, 1000), (0, 4000), (6743, 7077), (1200, 1350), (29300, 30900)])
def test_a_part_of_the_range_shows_the_scene_in_every_transport(ends, encoding, tmp_path):
    raw = image(values := between(*ends), encoding=encoding)
    messages = [raw, zstd(raw), zstd(raw, zstandard.compress)]
    for suffix in ("png", "tiff", "pgm"):
        data = cv2.imencode(f".{suffix}", values)[1].tobytes()
        messages += [SimpleNamespace(format=f"{encoding}; {suffix} compressed ", data=data)]
        (tmp_path / suffix).write_bytes(data)
        assert shows_the_scene(read_image(tmp_path / suffix)[..., 1])
    for message in messages:
        assert shows_the_scene(decode_image(FrameReader().read(message)[0])[..., 1])


@pytest.mark.parametrize("ends", [(0, 0.95), (20, 36), (293, 309), (-20, 10)])
def test_floats_that_are_not_depth_show_the_scene(ends):
    assert shows_the_scene(film([between(*ends, "f4")], "32FC1")[0])


@pytest.mark.parametrize("encoding", ["rgb16", "bgra16", "bayer_grbg16"])
@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_colour_camera_of_fewer_bits_gives_the_picture(encoding, bits):
    values = pixels_as(scene(), encoding) >> 16 - bits
    (frame,) = FrameReader().read(image(values, encoding=encoding))
    assert np.abs(decode_image(frame).astype(int) - scene()).mean() < 2.5


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_opencv_type_shows_the_scene(name, channels):
    values = between(0, 1 if "F" in name else 120 if name == "8S" else 240, TYPES[name])
    (grey,) = film([np.dstack([values] * channels)], f"{name}C{channels}")
    assert np.corrcoef(grey.ravel(), GREY.ravel())[0, 1] > 0.98
    assert np.ptp(grey) > 100


@pytest.mark.parametrize("padding", [0, 6])
def test_nv24_has_a_colour_for_each_pixel(padding):
    yuv = np.dstack([GREY.clip(16), scene()[..., 0], scene()[..., 2]])
    planes = [
        np.pad(yuv[..., 0], ((0, 0), (0, padding))),
        np.pad(yuv[..., 1:].reshape(48, -1), ((0, 0), (0, 2 * padding))),
    ]
    message = image(planes[0], encoding="nv24", width=64, data=b"".join(map(bytes, planes)))
    pairs = yuv[..., [0, 1, 0, 2]].reshape(48, 128, 2)
    expected = cv2.cvtColor(pairs, cv2.COLOR_YUV2RGB_YUYV)[:, ::2]
    assert np.abs(decode_image(message).astype(int) - expected).max() <= 1


def test_zstd_gives_the_picture_or_a_refusal():
    message = zstd(image(scene()))
    assert (frame_size(message), FrameReader().read(message)) == ((64, 48), [message])
    np.testing.assert_array_equal(decode_image(message), scene())
    for length in (0, 19, 40, len(message.data) - 30):
        with pytest.raises(InputError):
            decode_image(SimpleNamespace(format="zstd", data=message.data[:length]))


@pytest.mark.parametrize(
    "depths",
    [
        np.where(GREY > 30, between(1200, 1350), 0),  # A real camera's noise and holes.
        between(400, 6000),
        np.tile(np.arange(1200, 1328, 2), (48, 1)),  # A simulated table.
    ],
)
def test_depth_keeps_its_fixed_scale(depths):
    frames = [np.zeros_like(GREY, "u2"), depths.astype("u2"), between(1200, 1350)]
    np.testing.assert_array_equal(film(frames, "16UC1"), shade(np.array(frames)))


def test_what_is_no_number_is_black():
    values = between(293, 309, "f4")
    values[0, :3] = np.nan, np.inf, -np.inf
    (grey,) = film([values], "32FC1")
    assert not grey[0, :3].any()
    assert shows_the_scene(grey)


def test_a_frame_id_that_counts_the_frames_does_not_restart_the_exposure():
    reader, corners = FrameReader(), []
    for number, brightest in enumerate((4000, 900, 4000, 900), start=8):
        message = image(values := between(0, brightest), encoding="mono16")
        values[0, 0], message.header.frame_id = 800, str(number)
        message.data = values.tobytes()
        corners.append(decode_image(reader.read(message)[0])[0, 0, 0])
    assert corners == [50] * 4


def test_the_settings_overrule_the_guesses():
    values = between(1200, 1350)
    np.testing.assert_array_equal(film([values], "16UC1", content="depth")[0], shade(values))
    np.testing.assert_array_equal(film([values], "mono16", content="depth")[0], shade(values))
    fixed = film([values], "16UC1", content="intensity", black=1100, white=1355)
    np.testing.assert_array_equal(fixed[0], (values - 1100).clip(0, 255))


@given(heat=st.integers(7000, 60_000), side=st.integers(1, 24))
def test_a_hot_thing_does_not_make_the_scene_flicker(heat, side):
    frames = np.array([between(6743, 7077)] * 12)
    frames[3:9:2, :side, :side] = heat
    assert np.abs(np.diff(film(frames)[:, 24:], axis=0)).max() <= 6


def test_a_dark_scene_stays_dark_and_a_closed_shutter_changes_nothing():
    bright = between(0, 4000)
    shown = film([bright * 0, bright, bright // 8, bright * 0 + 65535, bright])
    assert shown[2].max() < 35
    np.testing.assert_array_equal(shown[1], shown[4])


def test_the_exposure_follows_a_drift_and_recovers_from_a_bad_frame():
    drift = film([between(6743 + 3 * n, 7077 + 3 * n) for n in range(200)])
    assert all(map(shows_the_scene, drift))
    assert shows_the_scene(film([between(0, 60_000), *[between(0, 1000)] * 220])[-1])
