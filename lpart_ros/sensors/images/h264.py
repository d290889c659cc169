"""Finds gaps in an H.264 stream, which FFmpeg conceals with no error and no flag.

The section numbers are those of ITU-T H.264.
"""

from __future__ import annotations

from collections.abc import Iterable

from lpart_ros.errors import InputError

SLICE, IDR, SPS = 1, 5, 7
HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
HEADER_BYTES = 512


class FrameCounter:
    """Follows `frame_num`, which rises by one after each picture that others may refer to."""

    def __init__(self) -> None:
        self._bits = 0
        self._expected: int | None = None

    def has_gap(self, units: Iterable[bytes]) -> bool:
        """Take a frame's NAL units, and return whether a reference picture before it is missing."""
        for unit in units:
            kind, is_reference = unit[0] & 31, bool(unit[0] >> 5)
            if kind == SPS:
                self._bits = _frame_num_bits(_BitReader(unit))
            elif kind in (SLICE, IDR) and self._bits:
                header = _BitReader(unit)  # 7.3.3
                for _ in ("first_mb_in_slice", "slice_type", "pic_parameter_set_id"):
                    header.golomb()
                number, expected = header.read(self._bits), self._expected
                self._expected = (number + is_reference) % 2**self._bits
                return kind == SLICE and expected not in (None, number)
        return False


class _BitReader:
    def __init__(self, unit: bytes) -> None:
        payload = unit[1:HEADER_BYTES].replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(payload, "big"), 8 * len(payload)

    def read(self, count: int) -> int:
        if count > self._left:
            raise InputError("the H.264 packet is damaged")
        self._left -= count
        number, self._value = divmod(self._value, 1 << self._left)
        return number

    def golomb(self) -> int:
        """Read an unsigned Exp-Golomb code (9.1)."""
        return self.read(2 * (self._left - self._value.bit_length()) + 1) - 1


def _frame_num_bits(sps: _BitReader) -> int:
    """Read a sequence parameter set as far as log2_max_frame_num (7.3.2.1.1)."""
    profile = sps.read(24) >> 16
    sps.golomb()  # Its id.
    if profile in HIGH_PROFILES:
        is_444 = sps.golomb() == 3
        sps.read(is_444)
        for _ in ("bit_depth_luma", "bit_depth_chroma"):
            sps.golomb()
        has_scaling_lists = sps.read(2) & 1
        for number in range((12 if is_444 else 8) * has_scaling_lists):
            if sps.read(1):
                _skip_scaling_list(sps, 16 if number < 6 else 64)
    return min(sps.golomb() + 4, 16)


def _skip_scaling_list(sps: _BitReader, length: int) -> None:
    scale = 8
    for _ in range(length):
        code = sps.golomb()
        if not (scale := (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256):
            return
