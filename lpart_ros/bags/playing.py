"""Does to a bag what a node would do."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

from lpart_ros.bags.messages import Message
from lpart_ros.errors import InputError
from lpart_ros.learning import Event, Label, Pipeline, Seen, Taught

MAX_WARNINGS = 10

log = logging.getLogger(__name__)


def play(messages: Iterable[Message], pipeline: Pipeline) -> Iterator[Event]:
    """Yield the pipeline's events. Refusals are warnings, unless nothing at all could be used."""
    seen = False
    refusals: dict[str, None] = {}
    count = 0
    for event in _events(messages, pipeline):
        seen = seen or isinstance(event, Seen)
        if not isinstance(event, Seen) and event.error:
            count += 1
            what = f"the label {event.label!r}" if isinstance(event, Taught) else "a message"
            if len(refusals) < MAX_WARNINGS:
                refusals[f"refused {what}: {event.error}"] = None
        yield event
    if refusals and not seen:
        raise InputError(f"the bag gave no sample; {next(iter(refusals))}")
    for refusal in refusals:
        log.warning(refusal)
    if count > len(refusals):
        log.warning("%d messages and labels were refused in all", count)


def _events(messages: Iterable[Message], pipeline: Pipeline) -> Iterator[Event]:
    for message in messages:
        if message.is_label:
            pipeline.label(Label.from_message(message.content), message.time)
        else:
            pipeline.receive(message.content, message.time)
        yield from pipeline.advance(message.time)
    yield from pipeline.advance(None)
