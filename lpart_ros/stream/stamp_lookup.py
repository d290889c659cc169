"""Finds what a label's stamp refers to, in a stream whose clock may have stopped or jumped."""

from __future__ import annotations

from itertools import dropwhile, takewhile

from lpart_ros.errors import InputError
from lpart_ros.stream.clock import FROZEN, StreamClock
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.history import History


def find_stamp(stamp: int, history: History, clock: StreamClock) -> Observation | None:
    """Return the newest observation that has exactly this stamp."""
    rest = dropwhile(lambda o: o.stamp != stamp, history)
    run = list(takewhile(lambda o: o.stamp == stamp, rest))
    if len(run) > 2 and run[0].time - run[-1].time > FROZEN:
        raise InputError(
            f"{len(run)} frames have that stamp, since the camera's clock stands still; "
            "leave the label's stamp at zero to name the newest"
        )
    return run[0] if run and not _will_recur(stamp, history, clock) else None


def stream_time(stamp: int, history: History, clock: StreamClock, tolerance: float) -> int:
    """Return a stamp's time by the clock of an observation near it, or else by the present one."""
    if len(clock.offsets) == 1 or _will_recur(stamp, history, clock):
        return stamp - clock.offset
    near = (o.offset for o in history if abs(o.stamp - stamp) <= tolerance)
    return stamp - next((offset for offset in near if offset in clock.offsets), clock.offset)


def _will_recur(stamp: int, history: History, clock: StreamClock) -> bool:
    """Return whether stamps are repeating, as in a looped bag, and this one is still to come."""
    older = iter(history)
    newest = next(older, None)
    if not newest or not 0 < stamp - newest.stamp <= history.window:
        return False
    return any(o.stamp == newest.stamp and o.offset in clock.offsets[1:] for o in older)
