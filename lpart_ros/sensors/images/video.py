"""H.264 and H.265, with one frame in each message, as Annex B."""

from __future__ import annotations

import re
from typing import Any

import av

from lpart_ros.errors import InputError
from lpart_ros.sensors.images import h264
from lpart_ros.sensors.images.raw import RawImage
from lpart_ros.sensors.images.sizes import MAX_PIXELS

CODECS = {"h264": re.compile(r"[hx]\.?264|\bavc"), "hevc": re.compile(r"[hx]\.?265|hevc")}
START_CODE = b"\0\0\1"
HEVC_PICTURES, HEVC_KEYS, HEVC_LEADING = range(32), range(16, 24), (8, 9)  # NAL unit types.
MAX_DELAY = 32  # Packets. A frame that has not come out by then was dropped by the decoder.
MAX_PREFIX = 1 << 16
OPTIONS = {"flags": "+output_corrupt", "max_pixels": str(MAX_PIXELS)}


def video_codec(form: str) -> str | None:
    """Return FFmpeg's decoder for a format such as `h264`, `libx265` or `hevc_nvenc`."""
    return next((name for name, known in CODECS.items() if known.search(form[:100].lower())), None)


class VideoDecoder:
    """Takes every packet in order. It gives no frame that was predicted from a missing one."""

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._context: Any = av.CodecContext.create(codec, "r")
        self._context.options = dict(OPTIONS)
        self._counter = h264.FrameCounter()
        self._headers: dict[int, Any] = {}
        self._prefix = b""
        self._number = self._keys = 0
        self._has_recovered = False

    @property
    def delay(self) -> int:
        """How many frames have gone in and not yet come out."""
        return len(self._headers)

    def decode(self, data: bytes, header: Any) -> list[RawImage]:
        """Return the frames that are now complete, in the order in which they were taken."""
        before, *units = filter(None, (b"\0" + data).split(START_CODE))
        if any(before) or not units:
            raise InputError(f"its {len(data)} bytes are not {self.codec} video in Annex B form")
        if self.codec == "h264":
            kinds = {unit[0] & 31 for unit in units}
            has_picture = not kinds.isdisjoint((h264.SLICE, h264.IDR))
        else:
            kinds = {unit[0] >> 1 & 63 for unit in units}
            has_picture = not kinds.isdisjoint(HEVC_PICTURES)
        if not has_picture:  # Some cameras send the parameter sets by themselves.
            self._prefix = self._prefix + data if len(self._prefix) < MAX_PREFIX else data
            return []
        data, self._prefix = self._prefix + data, b""
        if not self._can_decode(data):
            raise InputError("the video waits for a key frame: it has just begun, or lost a packet")
        if self.codec == "hevc" and self._keys == 1 and not kinds.isdisjoint(HEVC_LEADING):
            return []  # They refer to frames from before the first key frame.
        packet = av.Packet(data)
        packet.pts = self._number = self._number + 1
        self._headers[self._number] = header
        frames = self._receive(packet)
        oldest = self._number - MAX_DELAY * bool(self._context.has_b_frames)
        self._headers = {number: kept for number, kept in self._headers.items() if number >= oldest}
        return frames

    def flush(self) -> list[RawImage]:
        """Return the frames that were held back, at the end of the stream."""
        frames = self._receive(None) if self._headers else []
        self._reset()
        return frames

    def _can_decode(self, data: bytes) -> bool:
        """Return whether there has been a key frame since the last gap."""
        units = [unit for unit in data.split(START_CODE)[1:] if unit]
        if self.codec == "hevc":
            self._keys += any(unit[0] >> 1 & 63 in HEVC_KEYS for unit in units)
        else:
            if self._counter.has_gap(units):
                self._reset()
            # With intra refresh or an open GOP, a new start has an SPS but no IDR picture.
            self._keys += any(unit[0] & 31 in (h264.IDR, h264.SPS) for unit in units)
        return self._keys > 0

    def _receive(self, packet: Any) -> list[RawImage]:
        try:
            frames = [(f, self._header_of(f)) for f in self._context.decode(packet)]
        except av.FFmpegError:
            self._reset()
            raise InputError(
                f"the {self.codec} packet is damaged, or its parameter sets have not come"
            ) from None
        images = []
        for frame, header in frames:
            if header and not frame.is_corrupt:
                images.append(RawImage.of(frame.to_ndarray(format="rgb24"), "rgb8", header))
                self._has_recovered = True
            elif self._has_recovered and self.codec == "h264":
                self._reset()  # The next frames inherit the damage, but only H.265 flags them.
                break
        if frames and not images:
            raise InputError("the video frame is damaged, or refers to one that is missing")
        return images

    def _header_of(self, frame: Any) -> Any:
        """Return the header of the frame's own packet.

        Some publishers stamp B-frames as they send them. Such stamps are given out in turn.
        """
        if frame.pts not in self._headers:
            return None
        own, headers = self._headers[frame.pts], list(self._headers.values())
        stamps = [(header.stamp.sec, header.stamp.nanosec) for header in headers]
        del self._headers[frame.pts]
        if not self._context.has_b_frames or stamps != sorted(stamps):
            return own
        self._headers = dict(zip(self._headers, headers[1:], strict=True))
        return headers[0]

    def _reset(self) -> None:
        self._context.flush_buffers()
        self._headers, self._keys, self._has_recovered = {}, 0, False
