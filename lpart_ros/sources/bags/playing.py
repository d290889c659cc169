"""Does to a bag what a node would do."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

from lpart_ros.errors import InputError
from lpart_ros.messages.types import Message
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.bags.prefetch import prefetch
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.outcomes import Label, Outcome, Refused, Seen, Taught
from lpart_ros.stream.pipeline import Pipeline

MAX_WARNINGS = 10

log = logging.getLogger(__name__)


def play(
    messages: Iterable[Message], pipeline: Pipeline, clock: Clock | None = None
) -> Iterator[Outcome]:
    """Yield the pipeline's outcomes. Refusals are warnings, unless nothing at all could be used."""
    if pipeline.can_prefetch and pipeline.decoder:
        messages = prefetch(messages, pipeline.decoder, pipeline.sampler)
    seen = False
    refusals: dict[str, None] = {}
    count = 0
    for outcome in _outcomes(messages, pipeline, clock):
        seen = seen or isinstance(outcome, Seen)
        if isinstance(outcome, Taught | Refused) and outcome.error:
            count += 1
            what = f"the label {outcome.label!r}" if isinstance(outcome, Taught) else "a message"
            if len(refusals) < MAX_WARNINGS:
                refusals[f"refused {what}: {outcome.error}"] = None
        yield outcome
    if refusals and not seen:
        raise InputError(f"the bag gave no sample; {next(iter(refusals))}")
    for refusal in refusals:
        log.warning(refusal)
    if count > len(refusals):
        log.warning("%d messages and labels were refused in all", count)


def _outcomes(
    messages: Iterable[Message], pipeline: Pipeline, clock: Clock | None
) -> Iterator[Outcome]:
    for message in messages:
        if message.is_label:
            pipeline.label(Label.from_message(message.content), message.time)
        elif message.is_sensed:
            pipeline.receive(message.content, message.time)
            if clock:
                clock.note(message.time, pipeline.matcher.clock.time)
        else:
            pipeline.detect(Detections.from_message(message.content, message.topic))
        yield from pipeline.advance(message.time)
    yield from pipeline.advance(None)
