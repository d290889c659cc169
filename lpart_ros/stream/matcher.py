"""Puts each label on the observations that it names, or refuses it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.learning.records import Label, Sample
from lpart_ros.memory.checks import check_label
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sensors.windows import MAX_SOUND
from lpart_ros.settings import Settings
from lpart_ros.stream.feeds import GRACE, Feed, Observation
from lpart_ros.stream.history import History

TOLERANCE = 1.5  # Sample periods between a label and its sample.
MAX_SPAN = 600 * SECOND
MAX_WAITING = 1000
REACTION = 3 * SECOND  # A label in silence names a sound that ended up to so long before.
FRESH = SECOND // 2  # In a thinned stream, an older frame is not what the teacher sees.
MAX_RATE, MAX_BURST = 100, 1000  # Labels a second and at once, beyond one for each message.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Match:
    """A label with the observations that it names, oldest first, or with the reason for none."""

    label: Label
    observations: tuple[Observation, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class _Waiting:
    label: Label
    start: int
    end: int
    deadline: int


class LabelMatcher:
    """A label waits until the stream has passed what it names, so it may come early or late.

    `now` is the time of arrival: a node's clock, or the time at which a bag recorded a message.
    It only decides how long to wait when the stream stops. None says that it has ended.
    """

    def __init__(self, feed: Feed, settings: Settings) -> None:
        self.feed = feed
        self._window = round(settings.label_window * SECOND)
        self.history = History(self._window + GRACE, round(settings.frame_budget * 1e6))
        self._arrival: int | None = None
        self._stamp, self._warned = 0, False
        self._allowance, self._last_label = float(MAX_BURST), 0
        self._fresh: list[Observation] = []
        self._waiting: list[_Waiting] = []
        self._matched: list[Match] = []
        self._for_next: list[Label] = []

    def receive(self, message: Any, now: int) -> None:
        """Take a sensor's message."""
        if (reading := self.feed.open(message)) is None:
            return
        stamp = reading.stamp
        back = self._stamp - stamp if stamp else (self._arrival or now) - now
        if back > max(TOLERANCE * self.feed.period, SECOND // 10):
            # The clock has jumped back, as in a bag that loops: old stamps will mean new samples.
            self._add(self.feed.flush(), now)
            self._resolve(None)
            self.history.rewind(stamp or now)
        self._stamp = stamp
        self._add(self.feed.receive(reading, now), now)
        self._arrival = now
        self._allowance += 1
        self._place_held(now)

    def fresh(self, now: int | None) -> list[Observation]:
        """Return the observations that are new since the last call."""
        if self._arrival is not None and self.has_stopped(now):
            self._add(self.feed.flush(), self._arrival)
        fresh, self._fresh = self._fresh, []
        return fresh

    def submit(self, label: Label, now: int, asked: Sample | None = None) -> None:
        """Take a label, and the sample of any question that it answers.

        `settle` yields exactly one match for it, now or later.
        """
        with self._refusing(label):
            self._admit(now)
            label = replace(label, text=check_label(label.text))
            is_stale = self.feed.is_thinned and now - (self._arrival or now) > FRESH
            if is_stale and not (label.stamp or label.sample_id):
                self._for_next.append(label)
            else:
                self._place(label, now, asked)

    def settle(self, now: int | None) -> Iterator[Match]:
        """Yield the labels that need wait no longer."""
        if self._for_next and self.has_stopped(now):
            self._place_held(now or self._last_label)
        self._resolve(now)
        while self._matched:
            yield self._matched.pop(0)
        self.history.trim(min((entry.start for entry in self._waiting), default=None))

    def has_stopped(self, now: int | None) -> bool:
        """Return whether the next message is overdue."""
        return now is None or self._arrival is None or now - self._arrival >= self.feed.patience

    @contextmanager
    def _refusing(self, label: Label) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._matched.append(Match(label, error=str(error)))

    def _place_held(self, now: int) -> None:
        while self._for_next:
            with self._refusing(label := self._for_next.pop(0)):
                self._place(label, now, None)

    def _add(self, observations: list[Observation], now: int) -> None:
        self._fresh += observations
        for observation in observations:
            self.history.add(observation, now)

    def _resolve(self, now: int | None) -> None:
        waiting, self._waiting = self._waiting, []
        stopped = bool(waiting) and self.has_stopped(now)
        for entry in waiting:
            # While the stream still moves towards a label, however slowly, the label waits.
            hopeless = stopped or entry.start > self.feed.position + self._window + GRACE
            overdue = now is None or (hopeless and now >= entry.deadline)
            if match := self._match(entry, overdue):
                self._matched.append(match)
            else:
                self._waiting.append(entry)

    def _admit(self, now: int) -> None:
        earned = MAX_RATE * max(now - self._last_label, 0) / SECOND
        self._allowance, self._last_label = min(self._allowance + earned, MAX_BURST), now
        if self._allowance < 1:
            raise InputError(f"labels come too fast; the limit is {MAX_RATE} a second")
        self._allowance -= 1

    def _place(self, label: Label, now: int, asked: Sample | None) -> None:
        if label.region and not self.feed.skips:
            raise InputError("a sound has no regions; leave the label's empty")
        if not 0 <= label.duration <= MAX_SPAN:
            raise InputError(f"a label's duration must be from 0 to {MAX_SPAN // SECOND} s")
        if (
            asked
            and not label.region
            and not (label.duration and any(asked in o.samples for o in self.history))
        ):
            kept = Observation(asked.stamp, asked.stamp, asked.frame_id, 0, None, (asked,))
            self._matched.append(Match(label, (kept,)))
            return
        start, end = self._span(label, now)
        exact = next((o for o in self.history if o.stamp == start), None)
        if exact and start == end:
            self._matched.append(Match(label, (exact,)))
            return
        if len(self._waiting) >= MAX_WAITING:
            raise InputError(f"{MAX_WAITING} labels already wait for their {self.feed.noun}")
        # One that names input already here does not hold out long for the rest of it.
        here = not label.stamp or start - self.feed.position < self.feed.period / 2
        patience = label.duration + (self.feed.patience if here else self._window)
        self._waiting.append(_Waiting(label, start, end, now + patience))

    def _span(self, label: Label, now: int) -> tuple[int, int]:
        """Return the first and last stamp that a label names."""
        noun, window = self.feed.noun, f"{self._window / SECOND:g} s"
        present = None if self._arrival is None else self.feed.position + now - self._arrival
        if label.sample_id:
            for observation in self.history:
                if any(sample.id == label.sample_id for sample in observation.samples):
                    return observation.stamp, observation.stamp + label.duration
            raise InputError(f"no open question, and no sample of the last {window}, has that id")
        if label.stamp:
            stamp = label.stamp if present is None else self._on_stream(label.stamp, now, present)
            return stamp, stamp + label.duration
        latest = self.feed.latest()
        if present is None or latest is None or present - latest[1] > self._window + GRACE:
            raise InputError(f"there is no {noun} from the last {window} to name; check the input")
        return latest[0], latest[1] + label.duration

    def _on_stream(self, stamp: int, now: int, present: int) -> int:
        """Return a label's stamp on the sensor's clock, which may be far from the robot's."""
        reach = self._window + GRACE
        if present - reach <= stamp <= present + 2 * GRACE:
            is_copied = any(observation.stamp == stamp for observation in self.history)
            if abs(stamp - now) < GRACE < (present - now) / 2 and not (is_copied or self._warned):
                self._warned = True
                log.warning(
                    "the sensor's clock is %.0f s ahead of this one, so a label that is stamped "
                    "with this one's time lands that much too early; copy the sensor's stamps",
                    (present - now) / SECOND,
                )
            return stamp
        if 4 * abs(stamp - now) < abs(stamp - present) and abs(stamp - now) <= reach:
            return stamp - now + present + max(self._stamp - self.feed.position, 0)
        if stamp > present + reach:
            raise InputError(
                f"the label's stamp is {(stamp - present) / SECOND:.1f} s ahead of the stream; "
                f"copy the stamp from the {self.feed.noun} or its prediction"
            )
        return stamp

    def _sound_before(self, stamp: int) -> list[Observation]:
        """Return the windows of a sound that ended just before a stamp, newest first."""
        sound: list[Observation] = []
        for window in (o for o in self.history if o.stamp < stamp):
            gap = (sound[-1].start if sound else stamp) - window.stamp
            too_long = sound and sound[0].stamp - window.stamp > MAX_SOUND
            if too_long or gap > (self.feed.period // 2 if sound else REACTION):
                break
            sound.append(window)
        return sound

    def _match(self, entry: _Waiting, overdue: bool) -> Match | None:
        if self.feed.position < entry.end and not overdue:
            return None

        def distance(observation: Observation) -> int:
            return max(observation.start - entry.end, entry.start - observation.stamp, 0)

        if inside := [o for o in self.history if not distance(o)]:
            return Match(entry.label, tuple(reversed(inside)))
        # A label with no stamp means one input exactly; any other would be the wrong one.
        tolerance = TOLERANCE * self.feed.period if entry.label.stamp else 0
        nearest, forgotten = min(self.history, key=distance, default=None), self.history.forgotten
        if forgotten and nearest and entry.end < nearest.start:
            oldest = min(o.start for o in self.history)
            if entry.end <= forgotten.stamp < oldest or distance(forgotten) < distance(nearest):
                late = f"the label is over {self._window / SECOND:g} s late; raise label_window"
                return Match(entry.label, error=late)
        is_moment = entry.label.stamp and not entry.label.duration and not self.feed.skips
        sound = self._sound_before(entry.start) if is_moment else []
        if nearest and distance(nearest) <= tolerance:
            return Match(entry.label, tuple(reversed(sound if nearest in sound else [nearest])))
        if (self.feed.position < entry.end + tolerance or not self.feed.period) and not overdue:
            return None
        if sound:
            return Match(entry.label, tuple(reversed(sound)))
        gap = f"; the nearest is {distance(nearest) / SECOND:.3f} s away" if nearest else ""
        return Match(entry.label, error=f"no {self.feed.noun} matches the label's time{gap}")
