"""Frames as video, and as the messages that carry it."""

from fractions import Fraction

import av
import numpy as np

from lpart_ros.messages.types import COMPRESSED_IMAGE, VIDEO, header, new
from support.formats import scene
from support.inputs import PERIOD, START

ENCODERS = {"h264": "x264", "h265": "x265"}
CARRIERS = (COMPRESSED_IMAGE, *VIDEO)


def pan(count=24):
    """Return frames that differ far more from each other than from their encoded selves."""
    return [np.roll(scene(), 9 * number, 1) // 2 + np.uint8(4 * number) for number in range(count)]


def encode(pictures, codec, options="bframes=0"):
    """Return each packet's frame number and bytes, in the order of sending."""
    encoder = av.CodecContext.create(f"lib{ENCODERS[codec]}", "w")
    encoder.height, encoder.width = pictures[0].shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 10)
    quiet = ":log-level=none:pools=none" * (codec == "h265")
    common = f"qp=12:keyint=8:scenecut=0:b-adapt=0{quiet}"
    encoder.options = {f"{ENCODERS[codec]}-params": f"{common}:{options}"}
    packets = []
    for number, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        frame.pts = number
        packets += encoder.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + encoder.encode(None)]


def packet(number, data, codec, carrier=COMPRESSED_IMAGE):
    stamped, data = header(START + number * PERIOD, "eye"), np.frombuffer(data, np.uint8)
    if carrier == COMPRESSED_IMAGE:
        return new(carrier, header=stamped, format=codec, data=data)
    if carrier.endswith("CompressedVideo"):
        return new(carrier, timestamp=stamped.stamp, frame_id="eye", data=data, format=codec)
    layout = {"width": 64, "height": 48, "pts": number, "flags": 0, "is_bigendian": False}
    return new(carrier, header=stamped, encoding=f"lib{ENCODERS[codec]}", data=data, **layout)
