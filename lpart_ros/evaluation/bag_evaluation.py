"""Plays a bag to a learner, and has a `EventMetrics` watch. A state is only read."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from lpart_ros.errors import InputError
from lpart_ros.evaluation.event_metrics import EventMetrics
from lpart_ros.learning import Event, Learner, Perceiver, Seen, Taught
from lpart_ros.learning.assembly import build_learner
from lpart_ros.memory import NOTHING
from lpart_ros.memory.checks import label_key
from lpart_ros.progress import progress_bar
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.bags.playing import play
from lpart_ros.sources.label_files import Span
from lpart_ros.state import Keeper, media
from lpart_ros.stream.pipeline import Pipeline

log = logging.getLogger(__name__)


def rehearse(
    bag: Bag, truth: Sequence[Span], settings: Settings, state: Path | None, progress: bool = False
) -> dict[str, Any]:
    """Return `EventMetrics.result`. The truth is never taught; the bag's own labels may be."""
    if not (state or (settings.learn and bag.label_count)):
        raise InputError("nothing would be known; give --state, or labels without --frozen")
    perceiver, learner = build_learner(settings, bag.kind, bag.topic)
    known, count = _load(state, learner, perceiver, settings) if state else ({}, 0)
    verdict, clock = EventMetrics(truth, bag.kind == "sound"), Clock(bag.start)
    messages = (
        m for m in progress_bar(bag, "playing", progress) if settings.learn or not m.is_label
    )
    met: dict[str, int] = {}
    for outcome in play(messages, Pipeline(perceiver, learner, settings), clock):
        if isinstance(outcome, Seen):
            sample, time = outcome.sample, clock.time(outcome.sample.stamp)
            verdict.see(time, outcome.prediction)
            # The state may have been taught on this very recording.
            for label_id, kept in known.get(sample.stamp, ()):
                if kept == media.pack(sample):
                    verdict.taught(met.setdefault(label_id, time), time)
        elif isinstance(outcome, Event) and (sighting := clock.sighting(outcome)):
            verdict.sight(sighting)
        elif isinstance(outcome, Taught) and not outcome.error:
            last, count = clock.time(outcome.stamp + outcome.duration), count + 1
            verdict.taught(last - outcome.duration, last)

    result = verdict.result(clock.first or 0, clock.now)
    if result["left_out"] == len(truth):
        raise InputError("every span of the truth was taught; score on another recording")
    if met:
        log.warning("the state was taught on this recording; another would be a fairer test")
    taught = {NOTHING, *map(label_key, learner.classes)}
    if strangers := sorted({span.label for span in truth if label_key(span.label) not in taught}):
        log.warning("the truth names what was never taught: %s", ", ".join(strangers[:10]))
    return result | {"encoder_labels": perceiver.encoder.labels, "stream_labels": count}


def _load(
    state: Path, learner: Learner, perceiver: Perceiver, settings: Settings
) -> tuple[dict[int, list[tuple[str, bytes]]], int]:
    """Make the learner what a state holds. Return its samples by stamp, and its count of labels."""
    reading = replace(settings, learn=False)
    with closing(Keeper(learner, perceiver, state, reading, strict=True)) as keeper:
        known: dict[int, list[tuple[str, bytes]]] = {}
        for label_id in (labels := keeper.store.labels()):
            for kept in keeper.store.samples(label_id):
                known.setdefault(kept.stamp, []).append((label_id, kept.media))
    learner.learning = settings.learn
    return known, len(labels)
