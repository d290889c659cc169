"""Puts each label on the observations that it names, or refuses it."""

from __future__ import annotations

import logging
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.memory.checks import check_label
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sensors.windows import MAX_SOUND
from lpart_ros.settings import Settings
from lpart_ros.stream.arrivals import Delivery
from lpart_ros.stream.clock import StreamClock
from lpart_ros.stream.feeds import GRACE, Feed, Observation
from lpart_ros.stream.history import History
from lpart_ros.stream.outcomes import Label
from lpart_ros.stream.stamp_lookup import find_stamp, stream_time

TOLERANCE = 1.5  # Sample periods between a label and its sample.
MAX_SPAN = 600 * SECOND
MAX_WAITING = 1000
REACTION = 3 * SECOND  # A label in silence names a sound that ended up to so long before.
FRESH = SECOND // 2  # In a thinned stream, an older frame is not what the teacher sees.
MAX_RATE, MAX_BURST = 100, 1000  # Labels a second and at once, beyond one for each message.
TURN_ANSWERS = 25  # More answers at once would overflow the queue of a teacher's subscription.
LAST_TURNS = 20  # When the stream ends, labels get so many times the usual `teaching_time`.

HELD_UP = "the label was held up on its way, so what it names is not known; send it again"
TOO_MANY = "labels come faster than they can be taught; send this one again later"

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
    is_timed: bool
    """Whether it names a time, rather than the latest input."""


class LabelMatcher:
    """A label waits until the stream has passed what it names, so it may come early or late.

    `now` is the time of arrival: a node's clock, or the time at which a bag recorded a message.
    None says that the stream has ended. Observations and waiting labels are in stream time.
    """

    def __init__(self, feed: Feed, settings: Settings) -> None:
        self.feed = feed
        self._window = round(settings.label_window * SECOND)
        self.history = History(self._window + GRACE, round(settings.frame_budget * 1e6))
        self._arrival: int | None = None
        self.clock = StreamClock()
        self.teaching_time = math.inf
        """Seconds after which `settle` leaves the other labels for its next call."""
        self._time = 0  # That of the newest message, if it had a stamp.
        self._warned: set[str] = set()
        self._allowance, self._last_label = float(MAX_BURST), 0
        self._fresh: list[Observation] = []
        self._waiting: list[_Waiting] = []
        self._matched: list[Match] = []
        self._backlog: deque[tuple[float, Match]] = deque()
        self._for_next: list[Label] = []

    @property
    def has_backlog(self) -> bool:
        """Whether labels have found their observations, and wait to be taught."""
        return bool(self._backlog)

    def receive(self, message: Any, now: int) -> None:
        """Take a sensor's message."""
        if (reading := self.feed.open(message)) is None:
            return
        time = self.clock.advance(reading.stamp, now, reading.length)
        self._time = time if reading.stamp else 0
        self._warn_once(self.clock.trouble)
        # A frame keeps its own stamp. A window of sound has none, and gets one by the clock.
        offset = (reading.stamp or now) - time if self.feed.skips else self.clock.offset
        self._add(self.feed.receive(reading, time), offset)
        self._arrival = now
        self._allowance += 1
        self._place_held(now)

    def fresh(self, now: int | None) -> list[Observation]:
        """Return the observations that are new since the last call."""
        if self._arrival is not None and self.has_stopped(now):
            self._add(self.feed.flush(), self.clock.offset)
        fresh, self._fresh = self._fresh, []
        return fresh

    def submit(
        self,
        label: Label,
        now: int,
        asked: Sample | None = None,
        delivery: Delivery = Delivery.PROMPT,
    ) -> None:
        """Take a label, and the sample of any question that it answers.

        `settle` yields exactly one match for it, now or later.
        """
        with self._refusing(label):
            self._admit(now)
            label = replace(label, text=check_label(label.text))
            is_stale = self.feed.is_thinned and now - (self._arrival or now) > FRESH
            if label.stamp or label.sample_id:
                self._place(label, now, asked)
            elif delivery is not Delivery.PROMPT:
                sent = self.clock.time_at(now) if delivery is Delivery.DELAYED else None
                if sent is None:
                    raise InputError(HELD_UP)
                self._place(label, now, None, sent)
            elif is_stale:
                self._for_next.append(label)
            else:
                self._place(label, now, None)

    def settle(self, now: int | None) -> Iterator[Match]:
        """Yield the labels that need wait no longer, for as long as `teaching_time` allows."""
        if self._for_next and self.has_stopped(now):
            self._place_held(now or self._last_label)
        self._resolve(now)
        end = monotonic() + self.teaching_time * (LAST_TURNS if now is None else 1)
        longest = max(self._window / SECOND, self.teaching_time)
        self._backlog.extend((monotonic(), match) for match in self._matched)
        self._matched = []
        left = 0 if math.isinf(end) else len(self._backlog) - TURN_ANSWERS
        while self._backlog and (now is None or (monotonic() < end and len(self._backlog) > left)):
            since, match = self._backlog.popleft()
            is_late = monotonic() > (end if now is None else since + longest)
            yield Match(match.label, error=match.error or TOO_MANY) if is_late else match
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

    def _add(self, observations: list[Observation], offset: int) -> None:
        self._fresh += observations
        for observation in observations:
            observation.offset = offset
            self.history.add(observation)

    def _warn_once(self, text: str, *values: object) -> None:
        if text and text not in self._warned:
            self._warned.add(text)
            log.warning(text, *values)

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

    def _place(self, label: Label, now: int, asked: Sample | None, sent: int | None = None) -> None:
        """Match a label, or have it wait. `sent` is the stream time of one that was held up."""
        if label.region and not self.feed.skips:
            raise InputError("a sound has no regions; leave the label's empty")
        if not 0 <= label.duration <= MAX_SPAN:
            raise InputError(f"a label's duration must be from 0 to {MAX_SPAN // SECOND} s")
        if asked and not (label.duration and any(asked in o.samples for o in self.history)):
            kept = Observation(
                asked.time, asked.time, asked.frame_id, 0, None, (asked,), offset=asked.offset
            )
            self._matched.append(Match(label, (kept,)))
            return
        start, end = self._span(label, now) if sent is None else (sent, sent + label.duration)
        is_timed = bool(label.stamp) or sent is not None
        exact = next((o for o in self.history if o.time == start), None)
        if exact and start == end:
            self._matched.append(Match(label, (exact,)))
            return
        if len(self._waiting) >= MAX_WAITING:
            raise InputError(f"{MAX_WAITING} labels already wait for their {self.feed.noun}")
        # One that names input already here does not hold out long for the rest of it.
        here = not is_timed or start - self.feed.position < self.feed.period / 2
        patience = label.duration + (self.feed.patience if here else self._window)
        self._waiting.append(_Waiting(label, start, end, now + patience, is_timed))

    def _span(self, label: Label, now: int) -> tuple[int, int]:
        """Return the first and last stream time that a label names."""
        noun, window = self.feed.noun, f"{self._window / SECOND:g} s"
        present = None if self._arrival is None else self.feed.position + now - self._arrival
        if label.sample_id:
            for observation in self.history:
                if any(sample.id == label.sample_id for sample in observation.samples):
                    return observation.time, observation.time + label.duration
            raise InputError(f"no open question, and no sample of the last {window}, has that id")
        if label.stamp:
            time = label.stamp if present is None else self._on_stream(label.stamp, now, present)
            return time, time + label.duration
        latest = self.feed.latest()
        if present is None or latest is None or present - latest[1] > self._window + GRACE:
            raise InputError(f"there is no {noun} from the last {window} to name; check the input")
        return latest[0], latest[1] + label.duration

    def _on_stream(self, stamp: int, now: int, present: int) -> int:
        """Return the stream time of a label's stamp, which may be the sensor's or the robot's."""
        # Silence has no windows, and the newest come late. Older ones may have the same stamps.
        if not self.feed.skips and self.clock.has_passed(stamp):
            return stamp - self.clock.offset
        if source := find_stamp(stamp, self.history, self.clock):
            return source.time
        time = stream_time(stamp, self.history, self.clock, TOLERANCE * self.feed.period)
        reach = self._window + GRACE
        if present - reach <= time <= present + 2 * GRACE:
            lead = present + self.clock.offset - now
            if abs(stamp - now) < GRACE < lead / 2:
                self._warn_once(
                    "the sensor's clock is %.0f s ahead of this one, so a label that is stamped "
                    "with this one's time lands that much too early; copy the sensor's stamps",
                    lead / SECOND,
                )
            return time
        if 4 * abs(stamp - now) < abs(time - present) and abs(stamp - now) <= reach:
            return stamp - now + present + max(self._time - self.feed.position, 0)
        if time > present + reach:
            raise InputError(
                f"the label's stamp is {(time - present) / SECOND:.1f} s ahead of the stream; "
                f"copy the stamp from the {self.feed.noun} or its prediction"
            )
        return time

    def _sound_before(self, time: int) -> list[Observation]:
        """Return the windows of a sound that ended just before a time, newest first."""
        sound: list[Observation] = []
        for window in (o for o in self.history if o.time < time):
            gap = (sound[-1].start if sound else time) - window.time
            too_long = sound and sound[0].time - window.time > MAX_SOUND
            if too_long or gap > (self.feed.period // 2 if sound else REACTION):
                break
            sound.append(window)
        return sound

    def _match(self, entry: _Waiting, overdue: bool) -> Match | None:
        if self.feed.position < entry.end and not overdue:
            return None

        def distance(observation: Observation) -> int:
            return max(observation.start - entry.end, entry.start - observation.time, 0)

        if inside := [o for o in self.history if not distance(o)]:
            return Match(entry.label, tuple(reversed(inside)))
        # A label with no stamp means one input exactly; any other would be the wrong one.
        tolerance = TOLERANCE * self.feed.period if entry.is_timed else 0
        nearest, forgotten = min(self.history, key=distance, default=None), self.history.forgotten
        if forgotten and nearest and entry.end < nearest.start:
            oldest = min(o.start for o in self.history)
            if entry.end <= forgotten.time < oldest or distance(forgotten) < distance(nearest):
                late = f"the label is over {self._window / SECOND:g} s late; raise label_window"
                return Match(entry.label, error=late)
        is_moment = entry.is_timed and not entry.label.duration and not self.feed.skips
        sound = self._sound_before(entry.start) if is_moment else []
        if nearest and distance(nearest) <= tolerance:
            return Match(entry.label, tuple(reversed(sound if nearest in sound else [nearest])))
        if (self.feed.position < entry.end + tolerance or not self.feed.period) and not overdue:
            return None
        if sound:
            return Match(entry.label, tuple(reversed(sound)))
        if entry.is_timed and not entry.label.stamp:
            return Match(entry.label, error=HELD_UP)
        gap = f"; the nearest is {distance(nearest) / SECOND:.3f} s away" if nearest else ""
        return Match(entry.label, error=f"no {self.feed.noun} matches the label's time{gap}")
