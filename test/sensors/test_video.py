from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.sensors.images import FrameReader, decode_image
from lpart_ros.sensors.images.video import video_codec
from lpart_ros.sensors.stamps import frame_of, stamp_of
from support.inputs import PERIOD, START
from support.video import CARRIERS, ENCODERS, encode, packet, pan

PICTURES = pan()
STREAMS = [(codec, f"bframes={count}") for codec in ENCODERS for count in (0, 3)]
STREAMS += [("h264", "bframes=2:open-gop=1"), ("h264", "bframes=0:cqm=jvt:cqm4=" + "9," * 15 + "7")]


@cache
def stream(codec, options):
    return encode(PICTURES, codec, options)


def shown(messages):
    """Return the numbers of the frames that come out. Each must be the picture of its stamp."""
    reader, frames = FrameReader(), []
    for message in messages:
        with suppress(InputError):
            frames += reader.read(message)
    with suppress(InputError):
        frames += reader.flush()
    numbers = [(stamp_of(frame) - START) // PERIOD for frame in frames]
    for number, frame in zip(numbers, frames, strict=True):
        assert np.abs(decode_image(frame).astype(int) - PICTURES[number]).mean() < 3
        assert frame_of(frame) == "eye"
    return numbers


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize(("codec", "options"), STREAMS)
def test_every_frame_comes_out_in_order_with_its_stamp(codec, options, carrier):
    assert shown(packet(*p, codec, carrier) for p in stream(codec, options)) == list(range(24))


@pytest.mark.parametrize(("codec", "options"), STREAMS)
def test_packets_may_be_stamped_as_they_are_sent(codec, options):
    sent = [packet(n, data, codec) for n, (_, data) in enumerate(stream(codec, options))]
    assert shown(sent) == list(range(24))


@pytest.mark.parametrize(("codec", "options"), STREAMS)
def test_a_late_start_waits_for_a_key_frame(codec, options):
    messages = [packet(*p, codec) for p in stream(codec, options)[2:]]
    with pytest.raises(InputError, match="waits for a key frame"):
        FrameReader().read(messages[0])
    assert shown(messages) == list(range(8, 24))


@pytest.mark.parametrize(("codec", "options"), STREAMS)
def test_no_lost_packet_gives_a_wrong_frame(codec, options):
    messages = [packet(*p, codec) for p in stream(codec, options)]
    for first in range(12):
        for count in (1, 2):
            numbers = shown(messages[:first] + messages[first + count :])
            assert numbers[-8:] == list(range(16, 24))


def test_intra_refresh_and_half_a_packet_give_no_wrong_frame():
    refreshed = stream("h264", "bframes=0:intra-refresh=1")
    assert shown(packet(*p, "h264") for p in refreshed[2:])[-4:] == [20, 21, 22, 23]
    cut = [(n, data[: len(data) // (1 + (n == 3))]) for n, data in stream("h264", "bframes=0")]
    assert shown(packet(*p, "h264") for p in cut) == [0, 1, 2, *range(8, 24)]


@pytest.mark.parametrize("codec", ENCODERS)
def test_parameter_sets_may_come_by_themselves_and_a_stream_may_start_again(codec):
    (_, first), *rest = stream(codec, "bframes=0")
    cut = first.rindex(b"\0\0\1")
    messages = [packet(*p, codec) for p in [(0, first[:cut]), (0, first[cut:]), *rest]]
    assert shown(messages[:6] + messages) == [*range(5), *range(24)]


@given(st.sampled_from(STREAMS), st.integers(0, 3), st.integers(0, 60), st.binary(max_size=9))
def test_any_packet_gives_frames_or_a_refusal(kind, damaged, place, junk):
    reader, frames = FrameReader(), []
    for index, (number, data) in enumerate(stream(*kind)):
        sent = data[:place] + junk if index == damaged else data
        with suppress(InputError):
            frames += reader.read(packet(number, sent, kind[0]))
    assert stamp_of((frames + reader.flush())[-1]) == START + 23 * PERIOD


@pytest.mark.parametrize(
    ("codec", "forms"),
    [
        ("h264", ["H.264", "libx264", "h264_nvenc", "h264;yuv420p;bgr8;rgb8"]),
        ("hevc", ["h265", "libx265", "hevc_vaapi", "hevc;nv12;bgr8;bgr8"]),
        (None, ["jpeg", "avif", "rgb8; png compressed bgr8"]),
    ],
)
def test_the_codec_is_known_by_each_publishers_name(codec, forms):
    assert {video_codec(form) for form in forms} == {codec}
