"""Stream time: a sensor's stamps, repaired where its clock stands still or jumps."""

from __future__ import annotations

from collections import deque

from lpart_ros.sensors.stamps import SECOND

JITTER = SECOND // 4  # A stamp may be so much too early, or vary so much against its arrival.
LEAP = SECOND  # A stamp that is so much later than its arrival explains may have jumped.
STEADY = SECOND  # A stream that has kept pace with its arrivals for so long runs in real time.
FROZEN = SECOND  # A stamp that stays the same for longer has stopped.
RECENT = 5 * SECOND
MAX_CLOCKS, MAX_ARRIVALS = 8, 4096

STOPPED = "the input's stamps do not advance, so its arrival times are used; check its driver"
JUMPED = "the input's stamps jump; check its clock, and that its topic has only one publisher"


class StreamClock:
    """Gives each message a time that never goes back. With a good clock, that is its stamp.

    Stamps that advance are believed at any pace, so a bag may be played at any speed. The time
    advances as the arrivals do instead when a stamp repeats, when it goes back, and when it leaps
    ahead in a stream that ran in real time. The result depends only on stamps and arrivals.
    """

    def __init__(self) -> None:
        self.offsets = [0]
        """Stamp minus time for each clock that the stream has had, the present one first."""
        self._arrivals: deque[tuple[int, int]] = deque(maxlen=MAX_ARRIVALS)
        self._stamp = self._time = self._length = 0
        self._step = SECOND // 10
        self._repeats = self._repeated_since = 0
        self._steady_lag = self._steady_since = 0
        self._jumps: deque[int] = deque(maxlen=2)
        self._has_leapt = False

    @property
    def offset(self) -> int:
        """Stamp minus time, for the present clock. Stamps that stand still do not change it."""
        return self.offsets[0]

    @property
    def time(self) -> int:
        """The newest message's."""
        return self._time

    @property
    def trouble(self) -> str:
        """What is wrong with the stamps now, if anything."""
        if self._repeats > 1 and self._time - self._repeated_since > FROZEN:
            return STOPPED
        return JUMPED if self._jumps and self._time - self._jumps[-1] < RECENT else ""

    def advance(self, stamp: int, now: int, length: int | None = None) -> int:
        """Return the time of a message that arrived at `now`. That stands in for a stamp of 0.

        `length` is how long its sound lasts, or None for a frame.
        """
        stamp = stamp or now
        if not self._arrivals:
            time = stamp
        elif stamp == self._stamp:
            time = self._expected(now, length)
        else:
            time = self._follow(stamp, self._expected(now, length), now - self._arrivals[-1][0])
            time = max(time, self._time + (length is None))
            self._step = min(time - self._time, LEAP)
        self._repeats = self._repeats + 1 if stamp == self._stamp else 0
        if not self._repeats:
            self._repeated_since = time
        if not self._arrivals or abs(now - time - self._steady_lag) > JITTER:
            self._steady_lag, self._steady_since = now - time, time
        self._stamp, self._time, self._length = stamp, time, length or 0
        self._arrivals.append((now, time + self._length))
        return time

    def has_passed(self, stamp: int) -> bool:
        """Return whether the present clock has passed a stamp since its last jump."""
        end = self._time + self._length
        return bool(self._jumps) and self._jumps[-1] <= stamp - self.offset <= end

    def time_at(self, moment: int) -> int | None:
        """Return the time that the stream had come to at a recent moment of the arrival clock."""
        earlier = (time + moment - now for now, time in reversed(self._arrivals) if now <= moment)
        return next(earlier, None)

    def _expected(self, now: int, length: int | None) -> int:
        """Return the next message's time, judged without its stamp."""
        waited = now - self._arrivals[-1][0]
        if length is None:
            return self._time + (waited if waited > 0 else self._step)
        is_continuous = waited < max(length, self._length) + LEAP
        return self._time + (self._length if is_continuous else waited)

    def _follow(self, stamp: int, expected: int, waited: int) -> int:
        """Return a new stamp's time on the clock that fits best, which may be a new one."""
        has_leapt, self._has_leapt = self._has_leapt, False
        earliest = self._time + self._length - JITTER
        fitting = [offset for offset in self.offsets if stamp - offset >= earliest]
        offset = min(fitting, key=lambda offset: abs(stamp - offset - expected), default=None)
        if offset is None:
            return self._switch(stamp - expected, expected)
        excess = stamp - offset - self._time - 1.5 * max(expected - self._time, waited)
        if len(self._jumps) > 1 and self._time - self._jumps[0] < RECENT and excess > JITTER:
            return self._switch(stamp - expected, expected)
        if excess > LEAP and has_leapt:  # Two in a row are a new pace, as of photographs.
            del self.offsets[0]
            self._jumps.pop()
            return stamp - self.offset
        if excess > LEAP and self._time - self._steady_since >= STEADY:
            self._has_leapt = True
            return self._switch(stamp - expected, expected)
        return stamp - offset if offset == self.offset else self._switch(offset, stamp - offset)

    def _switch(self, offset: int, time: int) -> int:
        self.offsets = [offset, *(other for other in self.offsets if other != offset)][:MAX_CLOCKS]
        self._jumps.append(time)
        return time
