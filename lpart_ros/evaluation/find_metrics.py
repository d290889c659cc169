"""Scores the `certain` things that were found against a truth with boxes.

Times are nanoseconds from the bag's start.
"""

from __future__ import annotations

import statistics
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from lpart_ros.evaluation.event_metrics import SLACK
from lpart_ros.memory import NOTHING
from lpart_ros.memory.checks import Spellings
from lpart_ros.sensors.images import Region
from lpart_ros.sources.label_files import Span
from lpart_ros.stream.outcomes import Thing

MIN_IOU = 0.25  # From this overlap a find is on its thing. The median IoU says how well it fits.


@dataclass
class _Score:
    boxes: int = 0
    wrong: int = 0
    overlaps: list[float] = field(default_factory=list)
    """The IoU of each right find."""

    def __add__(self, other: _Score) -> _Score:
        overlaps = self.overlaps + other.overlaps
        return _Score(self.boxes + other.boxes, self.wrong + other.wrong, overlaps)

    def figures(self) -> dict[str, Any]:
        right = len(self.overlaps)
        return {
            "boxes": self.boxes,
            "right": right,
            "wrong": self.wrong,
            "precision": right / (right + self.wrong) if right + self.wrong else None,
            "recall": right / self.boxes if self.boxes else None,
            "median_iou": statistics.median(self.overlaps) if right else None,
        }


class FindMetrics:
    """Matches each frame's finds to its true boxes: by name, by overlap, and one to one.

    If the truth gives boxes at moments, it is a sample, and only the frames that it names are
    scored. Otherwise every frame is. A row with no box excuses the finds of its name.
    """

    def __init__(self, truth: Sequence[Span]) -> None:
        self._spell = Spellings([]).spell
        self._truth = [replace(span, label=self._spell(span.label)) for span in truth]
        self._finds: dict[int, list[tuple[str, Region]]] = {}
        self._taught: list[tuple[int, int]] = []

    def see(self, time: int, things: Iterable[Thing] = ()) -> None:
        """Take note of a frame, and of any things that were found in it."""
        self._finds.setdefault(time, []).extend(
            (self._spell(thing.prediction.label), thing.region)
            for thing in things
            if thing.prediction.certain and thing.prediction.label not in (None, NOTHING)
        )

    def taught(self, first: int, last: int) -> None:
        """Leave out the frames of this time, and the spans that hold them: they had a label."""
        self._taught.append((first, last))

    def result(self) -> dict[str, Any]:
        """Return precision, recall and median IoU, in all and for each class."""
        frames = self._scored_frames()
        scores: dict[str, _Score] = defaultdict(_Score)
        for time, rows in frames.items():
            finds = self._finds[time]
            for name in {span.label for span in rows} | {label for label, _ in finds}:
                true = [span.region for span in rows if span.label == name]
                found = [region for label, region in finds if label == name]
                boxes = [region for region in true if region]
                overlaps = _match(boxes, found)
                scores[name].boxes += len(boxes)
                scores[name].overlaps += overlaps
                scores[name].wrong += 0 if None in true else len(found) - len(overlaps)
        classes = {
            name: score
            for name, score in sorted(scores.items())
            if name != NOTHING and (score.boxes or score.wrong)
        }
        return {
            **sum(classes.values(), _Score()).figures(),
            "frames": len(frames),
            "classes": {name: score.figures() for name, score in classes.items()},
        }

    def _scored_frames(self) -> dict[int, list[Span]]:
        """Return the rows of the truth for each frame that is scored."""
        times = sorted(self._finds)
        is_sample = any(span.region and span.start == span.end for span in self._truth)
        frames: dict[int, list[Span]] = defaultdict(list, {t: [] for t in times if not is_sample})
        for span in self._truth:
            if any(first < span.end and span.start <= last for first, last in self._taught):
                span = replace(span, region=None)
            for time in times[bisect_left(times, span.start) : bisect_left(times, span.end)]:
                frames[time].append(span)
        for time, moments in self._moments(times).items():
            frames[time] += moments
        for first, last in self._taught:
            for time in times[bisect_left(times, first) : bisect_left(times, last + 1)]:
                frames.pop(time, None)
        return frames

    def _moments(self, times: Sequence[int]) -> dict[int, list[Span]]:
        """Put each moment on its nearest frame.

        If frames were skipped, several moments may share one. Of each name, the nearest count.
        """
        named: dict[tuple[int, str], list[Span]] = defaultdict(list)
        for span in self._truth:
            after = bisect_left(times, span.start)
            near = [(abs(time - span.start), time) for time in times[max(after - 1, 0) : after + 1]]
            if span.start == span.end and near and min(near)[0] <= SLACK:
                named[min(near)[1], span.label].append(span)
        moments: dict[int, list[Span]] = defaultdict(list)
        for (time, _), spans in named.items():
            _, nearest = min((abs(span.start - time), span.start) for span in spans)
            moments[time] += [span for span in spans if span.start == nearest]
        return moments


def _match(boxes: Sequence[Region], found: Sequence[Region]) -> list[float]:
    """Return the IoUs of the pairing that has the most pairs, and then the most overlap."""
    ious = np.array([box.iou(one) for box in boxes for one in found])
    ious = ious.reshape(len(boxes), len(found))
    gains = np.where(ious >= MIN_IOU, len(boxes) + ious, 0)
    return [float(iou) for iou in ious[linear_sum_assignment(-gains)] if iou >= MIN_IOU]
