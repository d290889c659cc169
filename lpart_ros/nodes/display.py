"""What a learner publishes for people and for other tools. Each is made only if subscribed to."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any

import numpy as np

from lpart_ros.messages.reports import mask_message, object_messages, report
from lpart_ros.messages.types import (
    COMPRESSED_IMAGE,
    IMAGE,
    Message,
    frame_message,
    header,
    new,
    region_message,
)
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.messages import message_class
from lpart_ros.nodes.subscription import DEEP
from lpart_ros.sensors.images import encode_file
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.clock import STOPPED
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.outcomes import Found, Outcome, Seen, Things
from lpart_ros.stream.pipeline import Pipeline
from lpart_ros.stream.views import View, annotate, view_of

VIEW, CLASSIFICATION = "lpart_msgs/msg/View", "vision_msgs/msg/Classification"
PERIOD = 0.1  # Seconds between two pictures.
TINY = 128  # A picture with fewer rows is shown enlarged, so it gets the best JPEG quality.
LINGER = SECOND  # How long boxes are shown on later frames.


class Display:
    """Publishes `~/view`, `~/debug_image`, `~/found_mask` and `~/classification`."""

    def __init__(self, endpoints: Endpoints, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._views = endpoints.publisher(message_class(VIEW), "view", 2)
        self._images = endpoints.publisher(message_class(IMAGE), "debug_image", 2)
        self._masks: Any = pipeline.watcher and endpoints.publisher(
            message_class(IMAGE), "found_mask", 2
        )
        self._classes: Any = None
        with suppress(ImportError):
            self._classes = endpoints.publisher(
                message_class(CLASSIFICATION), "classification", DEEP
            )
        self._things: dict[type, Things] = {}
        self._shown: tuple[object, ...] = ()
        self._framed: tuple[Observation, Seen] | None = None
        """In a fleet, the latest sample that came with its frame: a box can be drawn on that."""
        self._due = 0.0

    def note(self, outcome: Outcome) -> None:
        """Take an outcome."""
        if (latest := self._pipeline.latest) and latest[0].frame and not self._pipeline.decoder:
            self._framed = latest
        if isinstance(outcome, Things):
            self._things[type(outcome)] = outcome
            if isinstance(outcome, Found) and self._masks.get_subscription_count():
                self._masks.publish(mask_message(outcome).serialise())
        elif isinstance(outcome, Seen) and self._classes and self._classes.get_subscription_count():
            kind, sample = "vision_msgs/msg/ObjectHypothesis", outcome.sample
            results = [new(kind, class_id=y, score=p) for y, p in outcome.prediction.scores.items()]
            _send(
                self._classes,
                CLASSIFICATION,
                header=header(sample.stamp, sample.frame_id),
                results=results,
            )

    def refresh(self) -> None:
        """Show the latest sample, if that is due and a subscriber has not had it."""
        if time.monotonic() < self._due or not self._pipeline.latest:
            return
        observation, seen = self._framed or self._pipeline.latest
        viewers, debuggers = (p.get_subscription_count() for p in (self._views, self._images))
        recent = [t for t in self._things.values() if abs(t.stamp - seen.sample.stamp) < LINGER]
        state = id(seen), seen.sample.stamp, viewers, debuggers, *map(id, recent)
        is_new, self._shown = state != self._shown, state
        if not (is_new and (viewers or debuggers)):
            return
        self._due = time.monotonic() + PERIOD
        view, sample = view_of(observation, seen, self._pipeline.decoder), seen.sample
        if viewers:
            is_tiny = len(view.pixels) < TINY
            jpeg = encode_file(view.pixels, ".jpg", quality=100 if is_tiny else 85)
            self._send_view(view, jpeg, seen, recent)
        if debuggers:
            pixels = annotate(view, seen.prediction, [t for frame in recent for t in frame.things])
            self._images.publish(frame_message(pixels, sample.stamp, sample.frame_id).serialise())

    def _send_view(self, view: View, jpeg: bytes, seen: Seen, recent: list[Things]) -> None:
        prediction, data = report(seen, 0).content, np.frombuffer(jpeg, np.uint8)
        if (clock := self._pipeline.matcher.clock).trouble == STOPPED:
            # A console labels a view by its stamp, so each needs one of its own.
            prediction.header = header(seen.sample.time + clock.offset, seen.sample.frame_id)
        _send(
            self._views,
            VIEW,
            prediction=prediction,
            image=new(COMPRESSED_IMAGE, header=prediction.header, format="jpeg", data=data),
            width=view.size[0],
            height=view.size[1],
            has_frame=view.has_frame,
            scene=region_message(view.scene),
            objects=[message for frame in recent for message in object_messages(frame)],
        )


def _send(publisher: Any, message_type: str, **fields: Any) -> None:
    publisher.publish(Message(0, message_type, new(message_type, **fields)).serialise())
