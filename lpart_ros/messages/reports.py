"""What a learner says, as messages."""

from __future__ import annotations

from typing import Any

import numpy as np

from lpart_ros.memory import Prediction
from lpart_ros.messages.types import IMAGE, Message, duration_message, header, new, region_message
from lpart_ros.stream.outcomes import Event, Found, Named, Seen, Taught, Things, Understood

REPORTS = {
    Seen: ("prediction", "lpart_msgs/msg/Prediction"),
    Event: ("event", "lpart_msgs/msg/Event"),
    Taught: ("taught", "lpart_msgs/msg/Taught"),
    Understood: ("understood", "lpart_msgs/msg/Understood"),
    Named: ("objects", "lpart_msgs/msg/Objects"),
    Found: ("found", "lpart_msgs/msg/Objects"),
}
"""Each outcome's topic, under the learner's name, and type."""


Report = Seen | Event | Taught | Understood | Named | Found


def report(outcome: Report, time: int) -> Message:
    """Return an outcome's message."""
    _, message_type = REPORTS[type(outcome)]
    if isinstance(outcome, Seen):
        sample = outcome.sample
        return Message(
            time, message_type, _prediction(outcome.prediction, sample.stamp, sample.frame_id)
        )
    place = outcome.stamp, outcome.frame_id
    if isinstance(outcome, Things):
        fields: dict[str, Any] = dict(zip(("width", "height"), outcome.size, strict=True))
        fields["objects"] = object_messages(outcome)
    elif isinstance(outcome, Event):
        fields = {name: vars(outcome)[name] for name in ("label", "began", "confidence", "id")}
        fields["region"] = region_message(outcome.region)
        fields["duration"] = duration_message(outcome.duration)
    elif isinstance(outcome, Understood):
        fields = {"id": outcome.id, "label": outcome.label}
        fields["region"] = region_message(outcome.region)
    else:
        fields = {name: vars(outcome)[name] for name in ("id", "label", "error")}
    return Message(time, message_type, new(message_type, header=header(*place), **fields))


def object_messages(things: Things) -> list[Any]:
    """Return an Object for each thing."""
    return [
        new(
            "lpart_msgs/msg/Object",
            region=region_message(thing.region),
            detected=thing.detected,
            id=thing.id,
            prediction=_prediction(thing.prediction, things.stamp, things.frame_id),
        )
        for thing in things.things
    ]


def mask_message(found: Found) -> Message:
    """Return an Image in which each thing's pixels hold the low 16 bits of its id."""
    width, height = found.size
    ids = np.zeros((height, width), "<u2")
    for thing in sorted(found.things, key=lambda thing: -thing.region.area):
        if thing.mask:
            box = thing.region
            on = thing.mask.within(box, (box.height, box.width), samples=1) > 0
            ids[box.y : box.y + box.height, box.x : box.x + box.width][on] = thing.id % 2**16
    layout = {"height": height, "width": width, "is_bigendian": 0, "step": 2 * width}
    content = {"encoding": "mono16", "data": ids.view(np.uint8).ravel()}
    return Message(
        0, IMAGE, new(IMAGE, header=header(found.stamp, found.frame_id), **layout | content)
    )


def _prediction(answer: Prediction, stamp: int, frame_id: str) -> Any:
    scores = [new("lpart_msgs/msg/Score", label=y, score=p) for y, p in answer.scores.items()]
    fields = vars(answer) | {"label": answer.label or "", "scores": scores}
    return new(REPORTS[Seen][1], header=header(stamp, frame_id), **fields)
