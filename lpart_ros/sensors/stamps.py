"""Time. Stamps are whole nanoseconds, so that a label can name a frame exactly."""

from typing import Any

SECOND = 1_000_000_000


def nanoseconds(time: Any) -> int:
    """Read a `builtin_interfaces` Time or Duration."""
    return int(time.sec) * SECOND + int(time.nanosec)


def time_fields(stamp: int) -> dict[str, int]:
    """Return the fields of a `builtin_interfaces` Time or Duration."""
    return {"sec": stamp // SECOND, "nanosec": stamp % SECOND}
