"""Holds a run's events against the truth: what a robot that acted on them would have got right.

Times are nanoseconds from the bag's start. Where no span names a thing, it is not there.
"""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpart_ros.memory import NOTHING, Prediction
from lpart_ros.memory.checks import Spellings, label_key
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.bags.clock import Sighting
from lpart_ros.sources.label_files import Span

SLACK = SECOND // 2  # Around a moment, and around a sound, which is heard in windows.
OVERRUN = SECOND  # How long an event may outlast its span, as people note times roughly.
LOST = 2 * SECOND  # A thing that was found counts as lost after this time with no event.


class EventMetrics:
    """Takes note of a run. A span in which anything was taught is left out."""

    def __init__(self, truth: Sequence[Span], is_sound: bool) -> None:
        spellings = Spellings([])
        self._truth = [Span(s.start, s.end, spellings.spell(s.label)) for s in truth]
        self._keys = np.array([label_key(span.label) for span in truth])
        self._starts = np.array([span.start for span in truth])
        self._ends = np.array([span.end for span in truth], float)
        self._slack = SLACK * (is_sound | (self._starts == self._ends))
        self._taught = np.zeros(len(truth), bool)
        self._moments: list[tuple[int, int]] = []
        self._counts = np.zeros((len(truth), 2), int)  # The samples in each span, and those right.
        self._sightings: list[Sighting] = []

    def see(self, time: int, answer: Prediction) -> None:
        """Take a sample's prediction."""
        here = self._touching(time, time, self._slack * (self._starts == self._ends))
        keys = self._keys[here]
        known = answer.certain and label_key(answer.label or "")
        is_right = np.where(keys == NOTHING, not known, keys == label_key(answer.label or ""))
        self._counts[here] += np.c_[np.ones(len(keys), int), is_right]

    def sight(self, sighting: Sighting) -> None:
        """Take an event that has ended."""
        self._sightings.append(sighting)

    def taught(self, first: int, last: int) -> None:
        """Take note that the samples of this time were given a label."""
        self._moments.append((first, last))
        reached = self._touching(first, last, self._slack)
        while (fresh := np.flatnonzero(reached & ~self._taught)).size:
            self._taught |= reached
            for span in (self._truth[index] for index in fresh):  # One sighting, noted in parts.
                joined = (self._starts <= span.end) & (span.start <= self._ends)
                reached |= joined & (self._keys == label_key(span.label))

    def result(self, start: int, end: int) -> dict[str, Any]:
        """Return the figures for a recording from `start` to `end`. Their times are seconds."""
        left_out = [
            (s.start, s.end) for s, out in zip(self._truth, self._taught, strict=True) if out
        ]
        left_out += self._moments
        found: dict[int, list[Sighting]] = defaultdict(list)
        mistakes, wrong_time = [], 0
        for sighting in self._sightings:
            hits = self._hits(sighting)
            for hit in hits:
                found[hit].append(sighting)
            excused = [(self._truth[hit].start, self._truth[hit].end) for hit in hits]
            excused += [(a, b) for a, b in left_out if a <= sighting.last and sighting.first <= b]
            for first, last in _outside(sighting.first, sighting.last, excused):
                if last - first > OVERRUN or not excused:
                    there = np.flatnonzero(self._touching(first + 1, max(first + 1, last - 1), 0))
                    truth = next((self._truth[index].label for index in there), None)
                    mistakes.append(_mistake("wrong", first, sighting.label, truth))
                    wrong_time += last - first
        wrong = len(mistakes)

        spans, classes = [], defaultdict(list)
        for index in np.flatnonzero(~self._taught & (self._keys != NOTHING)).tolist():
            row, faults = self._judge(index, found[index], end)
            spans.append(row)
            classes[row["label"]].append(row)
            mistakes += faults
        samples, right = self._counts[~self._taught].sum(0).tolist()
        seconds = max(sum(b - a for a, b in _outside(start, end, left_out)), 1) / SECOND
        return {
            **_recall(spans),
            "classes": {name: _recall(each) for name, each in sorted(classes.items())},
            "each_span": spans,
            "wrong_events": wrong,
            "wrong_events_per_hour": 3600 * wrong / seconds,
            "wrong_seconds": wrong_time / SECOND,
            "seconds": seconds,
            "accuracy": right / samples if samples else None,
            "tested": samples,
            "left_out": int(self._taught.sum()),
            "mistakes": sorted(mistakes, key=lambda mistake: mistake["time"]),
        }

    def _judge(
        self, index: int, sightings: Sequence[Sighting], end: int
    ) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Return a span's figures and its mistakes, given the events that found it."""
        span, slack = self._truth[index], int(self._slack[index])
        last = max(min(span.end, end), span.start)
        row = {"label": span.label, "start": span.start / SECOND, "end": last / SECOND}
        if not sightings:
            missed = _mistake("missed", span.start, None, span.label)
            return row | {"coverage": 0.0, "time_to_detect": None}, [missed]
        covered = [(one.first - slack, one.last + slack) for one in sightings]
        gaps = list(_outside(span.start, last, covered))
        lost = [
            _mistake("lost", a, None, span.label)
            for a, b in gaps
            if a > span.start and b - a > LOST
        ]
        coverage = 1 - sum(b - a for a, b in gaps) / max(last - span.start, 1)
        delay = max(min(one.announced for one in sightings) - span.start, 0) / SECOND
        return row | {"coverage": coverage, "time_to_detect": delay}, lost

    def _touching(self, first: int, last: int, slack: int | NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.asarray((self._starts - slack <= last) & (first < self._ends + slack))

    def _hits(self, sighting: Sighting) -> list[int]:
        """Return the spans that it found. One that was there long before must not just graze."""
        near = self._touching(sighting.first, sighting.last, self._slack)
        timely = sighting.first >= self._starts - OVERRUN
        lasting = sighting.last >= (self._starts + self._ends) / 2
        hits = near & (timely | lasting) & (self._keys == label_key(sighting.label))
        return list(np.flatnonzero(hits).tolist())


def _outside(first: int, last: int, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield the stretches from `first` to `last` that no span covers."""
    for start, end in sorted(spans):
        if first < start <= last:
            yield first, start
        first = max(first, end) if start <= last else first
    if first <= last:
        yield first, last


def _recall(spans: Sequence[dict[str, Any]]) -> dict[str, Any]:
    delays = [span["time_to_detect"] for span in spans if span["time_to_detect"] is not None]
    return {
        "spans": len(spans),
        "found": len(delays),
        "recall": len(delays) / len(spans) if spans else None,
        "coverage": statistics.mean(span["coverage"] for span in spans) if spans else None,
        "time_to_detect": statistics.median(delays) if delays else None,
    }


def _mistake(kind: str, time: int, said: str | None, truth: str | None) -> dict[str, Any]:
    return {"time": max(time, 0) / SECOND, "kind": kind, "said": said, "truth": truth}
