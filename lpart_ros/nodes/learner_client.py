"""The console's topics and services to one learner."""

from __future__ import annotations

import base64
import io
import threading
import time
from typing import Any

import numpy as np
import soundfile
from lpart_msgs import msg, srv
from rclpy.node import Node

from lpart_ros.console.protocol import CORRECTIONS, Json
from lpart_ros.errors import InputError
from lpart_ros.messages.types import label_message
from lpart_ros.nodes.messages import message_class
from lpart_ros.nodes.subscription import DEEP, LATCHED
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import nanoseconds
from lpart_ros.stream.outcomes import Label

POLL, TIMEOUT = 1.0, 8.0  # Seconds to wait for a view, and for an answer.
IDLE = 3.0  # Seconds after a page's last request, when its topics are unsubscribed.
MAX_QUESTIONS = 12


class LearnerClient:
    """A `Robot`. `version` counts all changes; `revision`, those to labels and questions."""

    def __init__(self, node: Node, name: str) -> None:
        self._node, self._name = node, name
        self._changed, self._teaching = threading.Condition(), threading.Lock()
        self._version = self._revision = time.time_ns() // 10**6  # Differs after a restart.
        self._view: Any = None
        self._viewed = 0.0
        self._questions: dict[str, Json] = {}
        self._answers: list[Any] = []
        self._process: list[Any] = []
        self._wanted_until = 0.0
        self._views: Any = None
        self._labels = node.create_publisher(msg.Label, f"{name}/label_stamped", DEEP)
        node.create_subscription(msg.Taught, f"{name}/taught", self._on_taught, DEEP)
        node.create_subscription(msg.Question, f"{name}/question", self._on_question, LATCHED)
        services = {"list_labels": srv.ListLabels, "get_picture": srv.GetPicture}
        services |= {action: message_class(kind) for action, (kind, _) in CORRECTIONS.items()}
        self._clients = {s: node.create_client(kind, f"{name}/{s}") for s, kind in services.items()}

    @property
    def is_running(self) -> bool:
        """Whether the learner is running."""
        return bool(self._process)

    def maintain(self) -> None:
        """Notice a restart, and subscribe to the view only while a page looks at it."""
        publishers = self._node.get_publishers_info_by_topic(f"{self._name}/view")
        process = sorted(list(publisher.endpoint_gid) for publisher in publishers)
        if process != self._process:
            with self._changed:
                if not all(one in process for one in self._process):
                    self._view, self._questions = None, {}
                self._process = process
                self._announce()
        is_wanted = time.monotonic() < self._wanted_until
        if is_wanted and not self._views:
            topic = f"{self._name}/view"
            self._views = self._node.create_subscription(msg.View, topic, self._on_view, 1)
        elif self._views and not is_wanted:
            self._node.destroy_subscription(self._views)
            self._views = None

    def watch(self, after: int) -> Json:
        """Return the view once it is newer than a version, or after a second."""
        self._wanted_until = time.monotonic() + IDLE
        with self._changed:
            self._changed.wait_for(lambda: self._version != after, POLL)
            view, state = self._view, {"version": self._version, "revision": self._revision}
        state["age"] = round(time.monotonic() - self._viewed)
        return state | {"view": view and _describe(view)} if state["version"] != after else state

    def knowledge(self) -> Json:
        """Return its labels and its open questions."""
        held = self._call("list_labels")
        labels = [{"id": i, "label": y} for i, y in zip(held.ids, held.labels, strict=True)]
        return {"labels": labels, "questions": list(self._questions.values())[::-1]}

    def picture(self, label_id: str) -> bytes:
        """Return the picture of a label, as a PNG."""
        if not (data := self._call("get_picture", id=label_id).image.data):
            raise InputError("that label has no picture")
        return bytes(data)

    def teach(self, label: Label) -> str:
        """Give a label, and return its id."""
        message = label_message(label.text, label.stamp, label.duration, 0, label.region)
        message.content.sample_id = label.sample_id

        def answer() -> Any:
            return next((taught for taught in self._answers if taught.label == label.text), None)

        with self._teaching, self._changed:
            if not self._labels.get_subscription_count():
                raise InputError(f"{self._name} is not listening")
            self._answers = []
            self._labels.publish(message.serialise())
            if not (taught := self._changed.wait_for(answer, TIMEOUT)):
                raise InputError(f"{self._name} has not answered yet")
            if not taught.error or "no open question" in taught.error:
                self._questions = {i: q for i, q in self._questions.items() if i != label.sample_id}
                self._announce()
        if taught.error:
            raise InputError(taught.error)
        return str(taught.id)

    def correct(self, action: str, fields: dict[str, str]) -> str:
        """Call one of `CORRECTIONS`, and return what it did."""
        if not (reply := self._call(action, **fields)).success:
            raise InputError(reply.message)
        with self._changed:
            self._announce()
        return str(reply.message)

    def _call(self, service: str, **fields: str) -> Any:
        client, done = self._clients[service], threading.Event()
        if client.wait_for_service(POLL):
            reply = client.call_async(client.srv_type.Request(**fields))
            reply.add_done_callback(lambda _: done.set())
            if done.wait(TIMEOUT):
                return reply.result()
            client.remove_pending_request(reply)
        raise InputError(f"{self._name} does not answer")

    def _announce(self, revised: bool = True) -> None:
        self._version, self._revision = self._version + 1, self._revision + revised
        self._changed.notify_all()

    def _on_view(self, view: Any) -> None:
        with self._changed:
            self._view, self._viewed = view, time.monotonic()
            self._announce(revised=False)

    def _on_taught(self, taught: Any) -> None:
        with self._changed:
            self._answers = [*self._answers[-100:], taught]
            self._announce()

    def _on_question(self, question: Any) -> None:
        described = {name: getattr(question, name) for name in ("sample_id", "guess")}
        described["image"] = _inline("image/png", question.image.data)
        if question.audio.samples:
            wave, audio = io.BytesIO(), question.audio
            soundfile.write(wave, np.clip(audio.samples, -1, 1), audio.sample_rate, format="WAV")
            described["audio"] = _inline("audio/wav", wave.getvalue())
        with self._changed:
            newest = [*self._questions.items(), (question.sample_id, described)]
            self._questions = dict(newest[-MAX_QUESTIONS:])
            self._announce()


def _describe(view: Any) -> Json:
    return _answer(view.prediction) | {
        "stamp": str(nanoseconds(view.prediction.header.stamp)),
        "image": _inline("image/jpeg", view.image.data),
        "width": view.width,
        "height": view.height,
        "has_frame": view.has_frame,
        "scene": vars(Region.from_message(view.scene)),
        "objects": [
            _answer(thing.prediction)
            | {"region": vars(Region.from_message(thing.region)), "detected": thing.detected}
            for thing in view.objects
        ],
    }


def _answer(prediction: Any) -> Json:
    return {name: getattr(prediction, name) for name in ("label", "confidence", "certain")}


def _inline(kind: str, data: Any) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
