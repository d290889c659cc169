"""Writes what a run gave, beside the bag's own times."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from lpart_ros.memory import Prediction
from lpart_ros.messages.reports import Report, report
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.bags.reader import Bag
from lpart_ros.sources.bags.writer import check_new, write_bag
from lpart_ros.sources.label_files import as_cell, as_seconds, write_table
from lpart_ros.stream.outcomes import Event, Outcome, Seen, Things

FIGURES = ("confidence", "certain", "entropy", "scarcity", "novelty", "node")


def write_results(
    path: Path, outcomes: Iterable[Outcome], bag: Bag, clock: Clock, what: str
) -> str:
    """Write a .csv file or else a bag, and say what it holds."""
    if path.suffix.lower() != ".csv":
        messages = (
            report(outcome, bag.start + clock.now)
            for outcome in outcomes
            if isinstance(outcome, Report)
        )
        return write_bag(path, bag.kind, messages)
    check_new(path)
    return f"{path}: {write_table(path, ROWS[what](outcomes, clock))} {what}"


def _sample_rows(outcomes: Iterable[Outcome], clock: Clock) -> Iterator[list[object]]:
    yield ["time", "stamp", "label", *FIGURES]
    for seen in outcomes:
        if isinstance(seen, Seen):
            yield _row(clock.time(seen.sample.time), seen.sample.stamp, seen.prediction)


def _object_rows(outcomes: Iterable[Outcome], clock: Clock) -> Iterator[list[object]]:
    yield ["time", "stamp", "label", *FIGURES, "x", "y", "width", "height", "detected"]
    for frame in outcomes:
        if isinstance(frame, Things):
            for thing in frame.things:
                box = *astuple(thing.region), as_cell(thing.detected)
                yield [*_row(clock.time(frame.time), frame.stamp, thing.prediction), *box]


def _row(time: int, stamp: int, answer: Prediction) -> list[object]:
    figures = [vars(answer)[name] for name in FIGURES]
    rounded = [round(x, 4) if isinstance(x, float) else x for x in figures]
    return [as_seconds(time), as_seconds(stamp), as_cell(answer.label or ""), *rounded]


def _event_rows(outcomes: Iterable[Outcome], clock: Clock) -> Iterator[list[object]]:
    yield ["start", "end", "label", "confidence"]
    for event in outcomes:
        if isinstance(event, Event) and (whole := clock.sighting(event)):
            times = as_seconds(whole.first), as_seconds(whole.last)
            yield [*times, as_cell(whole.label), round(whole.confidence, 4)]


ROWS = {"predictions": _sample_rows, "events": _event_rows, "objects": _object_rows}
