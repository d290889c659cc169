"""Plays a bag to a learner, and scores its events and its finds. A state is only read."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from lpart_ros.errors import InputError
from lpart_ros.evaluation.event_metrics import EventMetrics
from lpart_ros.evaluation.find_metrics import FindMetrics
from lpart_ros.learner import Learner, open_learner
from lpart_ros.memory import NOTHING
from lpart_ros.memory.checks import label_key
from lpart_ros.progress import progress_bar
from lpart_ros.recognition.media import Clip
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.bags.playing import play
from lpart_ros.sources.label_files import Span
from lpart_ros.stream.outcomes import Event, Found, Seen, Taught
from lpart_ros.stream.pipeline import Pipeline

SLACK = SECOND // 1000
JPEG_NOISE = 4  # Grey levels by which compression may change a picture, on average.

log = logging.getLogger(__name__)


def evaluate_on_truth(
    bag: Bag, truth: Sequence[Span], settings: Settings, state: Path | None, progress: bool = False
) -> dict[str, Any]:
    """Return `EventMetrics.result`, and for a truth with boxes `FindMetrics.result` as `finds`.

    The truth is never taught; the bag's own labels may be.
    """
    has_boxes = any(span.region for span in truth)
    if has_boxes and bag.kind == "sound":
        raise InputError("a sound has no regions; leave the boxes out of the truth")
    if not (state or (settings.learn and bag.label_count)):
        raise InputError("nothing would be known; give --state, or labels without --frozen")
    learner = open_learner(replace(settings, learn=False), bag.kind, state, strict=True)
    learner.detach()
    learner.tune(settings)
    known, count = _TaughtSamples(learner), len(learner.labels)
    metrics, clock = EventMetrics(truth, bag.kind == "sound"), Clock(bag.start)
    messages = (
        m for m in progress_bar(bag, "playing", progress) if settings.learn or not m.is_label
    )
    met: dict[str, int] = {}
    pipeline, finds = Pipeline(learner, settings, bag.topic), FindMetrics(truth)
    for outcome in play(messages, pipeline, clock):
        if isinstance(outcome, Seen):
            sample, time = outcome.sample, clock.time(outcome.sample.time)
            metrics.see(time, outcome.prediction)
            finds.see(time)
            # The state may have been taught on this very recording.
            for label_id in known.labels_of(sample):
                metrics.taught(met.setdefault(label_id, time), time)
                finds.taught(met[label_id], time)
        elif isinstance(outcome, Found) and has_boxes:
            finds.see(clock.time(outcome.time), outcome.things)
        elif isinstance(outcome, Event) and (sighting := clock.sighting(outcome)):
            metrics.sight(sighting)
        elif isinstance(outcome, Taught) and not outcome.error:
            last, count = clock.time(outcome.time + outcome.duration), count + 1
            metrics.taught(last - outcome.duration, last)
            finds.taught(last - outcome.duration, last)

    result = metrics.result(clock.first or 0, clock.now)
    if has_boxes:
        result["finds"] = finds.result()
    if result["left_out"] == len(truth) and not (has_boxes and result["finds"]["boxes"]):
        raise InputError("every span of the truth was taught; score on another recording")
    if met:
        log.warning("the state was taught on this recording; another would be a fairer test")
    taught = {NOTHING, *map(label_key, learner.classes)}
    if strangers := sorted({span.label for span in truth if label_key(span.label) not in taught}):
        log.warning("the truth names what was never taught: %s", ", ".join(strangers[:10]))
    return result | {"encoder_labels": learner.encoder.labels, "stream_labels": count}


class _TaughtSamples:
    """Knows the samples that a state's labels named, by their stamps and their pictures."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._spans: list[tuple[int, int, str]] = []
        for label_id in learner.labels:
            for one in learner.store.record(label_id).with_role("named"):
                span = one.media.span if isinstance(one.media, Clip) else (0, 0)
                first, last = (one.stamp + round(seconds * SECOND) for seconds in span)
                self._spans.append((first - SLACK, last + SLACK, label_id))

    def labels_of(self, sample: Sample) -> set[str]:
        """Return the ids of the labels that named this very sample."""
        near = {label_id for first, last, label_id in self._spans if first <= sample.stamp <= last}
        return {label_id for label_id in near if self._shows(label_id, sample)}

    def _shows(self, label_id: str, sample: Sample) -> bool:
        preprocessing = self._learner.encoder.input
        record = replace(self._learner.store.record(label_id), region=None)  # Whole frames.
        pictures = map(preprocessing.prepare, record.signals(preprocessing))
        return any(cv2.absdiff(picture, sample.picture).mean() < JPEG_NOISE for picture in pictures)
