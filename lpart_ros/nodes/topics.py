"""Where one stream is answered and taught: a `Pipeline` between topics."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from lpart_msgs import msg
from std_msgs.msg import Empty

from lpart_ros.messages.reports import REPORTS, report
from lpart_ros.messages.types import DETECTIONS, LABEL_TOPICS
from lpart_ros.nodes.diagnostics import Diagnostics
from lpart_ros.nodes.display import Display
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.message_queue import ReceivedMessage
from lpart_ros.nodes.messages import current_message, message_class, question_message
from lpart_ros.nodes.services import offer_services
from lpart_ros.nodes.subscription import DEEP, LABEL_DEPTH, LATCHED, AutoQosSubscription
from lpart_ros.stream.detections import Detections
from lpart_ros.stream.outcomes import (
    Current,
    Event,
    Found,
    Label,
    Named,
    Outcome,
    Question,
    Refused,
    Seen,
    Taught,
)
from lpart_ros.stream.pipeline import Pipeline

IDLE = 0.05  # Seconds for which a stream with no new message is passed over.
TEACHING_TIME = 0.1  # Seconds of teaching, after which frames have their turn again.


class LearnerTopics:
    """The topics and services of one stream. A fleet's `robot` undoes only its own changes."""

    def __init__(
        self,
        endpoints: Endpoints,
        pipeline: Pipeline,
        diagnostics: Diagnostics,
        robot: str = "",
    ) -> None:
        self.endpoints, self.pipeline = endpoints, pipeline
        pipeline.matcher.teaching_time = TEACHING_TIME
        self._diagnostics = diagnostics
        self._origin = f" from {robot}" if robot else ""
        self._display = Display(endpoints, pipeline)
        offer_services(endpoints, pipeline.learner, robot)
        self._reports = {
            outcome: endpoints.publisher(
                message_class(kind), topic, LABEL_DEPTH if outcome is Taught else DEEP
            )
            for outcome, (topic, kind) in REPORTS.items()
            if pipeline.has_frames or outcome not in (Named, Found)
        }
        self._current = endpoints.publisher(msg.Current, "current", LATCHED)
        self._current.publish(msg.Current())
        self._present: dict[tuple[str, int], Event] = {}
        self._questions = endpoints.publisher(msg.Question, "question", LATCHED)
        self._handled = endpoints.publisher(Empty, "handled", DEEP)
        self._unhandled = self._arrival = 0
        self._refusal, self._advanced = "", 0.0

    def subscribers(self) -> list[AutoQosSubscription]:
        """Subscribe to the labels and, for a camera, to a detector's boxes."""
        node, prefix, quiet = self.endpoints.node, self.endpoints.prefix, bool(self._origin)
        subscribers = [
            AutoQosSubscription(
                node, f"{prefix}/{topic}", [message_type], LABEL_DEPTH, "reliable", quiet=quiet
            )
            for message_type, topic in LABEL_TOPICS.items()
        ]
        if self.pipeline.decoder:
            subscribers.append(
                AutoQosSubscription(node, f"{prefix}/detections", DETECTIONS, 10, lazy=True)
            )
        return subscribers

    def take(self, received: ReceivedMessage, message: Any = None) -> None:
        """Take a message, which may have been read already."""
        self._unhandled += 1
        message = message or received.read()
        if received.type in LABEL_TOPICS:
            self.pipeline.label(Label.from_message(message), received.time, received.delivery)
        elif received.type in DETECTIONS:
            self.pipeline.detect(Detections.from_message(message, received.topic))
        else:
            self._arrival = received.wall_time
            self.pipeline.receive(message, received.time)

    def advance(self, now: int | None) -> None:
        """Do the work that is due, and publish what comes of it."""
        if now is not None and not self._unhandled and time.monotonic() < self._advanced + IDLE:
            return
        self._advanced = time.monotonic()
        pipeline = self.pipeline
        with self._diagnostics.advancing(pipeline):
            for outcome in pipeline.advance(now):
                self._publish(outcome)
                with self._diagnostics.surviving():
                    self._display.note(outcome)
        with self._diagnostics.surviving():
            self._display.refresh()
        if pipeline.matcher.has_backlog:
            return
        count, self._unhandled = self._unhandled, 0
        if count and self._handled.get_subscription_count():
            for _ in range(count):
                self._handled.publish(Empty())

    def _publish(self, outcome: Outcome) -> None:
        if isinstance(outcome, Question):
            self._questions.publish(question_message(outcome))
            return
        if isinstance(outcome, Current):
            event = outcome.event
            self._current.publish(current_message(event, event if event.began else None))
            return
        if isinstance(outcome, Refused):
            self._refusal = outcome.error
            self._diagnostics.refuse(f"refused a message{self._origin}: {outcome.error}")
            return
        if isinstance(outcome, Taught) and outcome.error:
            if self._refusal and not self.pipeline.latest:  # Its teacher may not see this log.
                error = f"{outcome.error}. All input was refused: {self._refusal}"
                outcome = replace(outcome, error=error)
            self._diagnostics.warn(f"refused a label{self._origin}: {outcome.error}")
        self._reports[type(outcome)].publish(report(outcome, 0).serialise())
        if isinstance(outcome, Seen):
            self._diagnostics.answered(self._arrival)
        elif isinstance(outcome, Event) and not self.pipeline.watcher:
            key = outcome.label, outcome.id
            self._present.pop(key, None)
            if outcome.began:
                self._present[key] = outcome
            latest = next(reversed(self._present.values()), None)
            self._current.publish(current_message(outcome, latest))
