"""A learner's services, which correct what it was taught."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from lpart_msgs.srv import (
    ForgetClass,
    GetPicture,
    ListClasses,
    ListLabels,
    RemoveLabel,
    RenameClass,
)
from std_srvs.srv import SetBool, Trigger

from lpart_ros.errors import InputError, one_line
from lpart_ros.learner import Learner
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.messages import picture_message, roi_message
from lpart_ros.state import LabelStore


def offer_services(endpoints: Endpoints, learner: Learner, robot: str) -> None:
    """Create the services. None takes a path. A fleet's `robot` undoes only its own changes."""

    def correction(change: Callable[[LabelStore, Any], str]) -> Callable[[Any], str]:
        return lambda request: learner.correct(lambda store: change(store, request))

    jobs = {
        "undo": (Trigger, correction(lambda store, _: store.undo(robot))),
        "redo": (Trigger, correction(lambda store, _: store.redo(robot))),
        "remove_label": (RemoveLabel, correction(lambda store, r: store.remove(r.id, robot))),
        "rename_class": (RenameClass, correction(lambda s, r: s.rename(r.label, r.to, robot))),
        "forget_class": (ForgetClass, correction(lambda store, r: store.forget(r.label, robot))),
        "pause": (SetBool, correction(lambda store, r: store.pause(r.data))),
        "reset": (Trigger, correction(lambda store, _: store.reset())),
        "purge": (Trigger, lambda _: learner.purge()),
        "save": (Trigger, lambda _: learner.save()),
    }

    def answer(job: Callable[[Any], str], request: Any, response: Any) -> Any:
        try:
            response.message, response.success = job(request), True
            endpoints.node.get_logger().info(response.message)
        except Exception as error:  # The caller hears of it, and the node goes on.
            response.message = one_line(error)
        return response

    def list_classes(_: Any, response: Any) -> Any:
        classes = learner.classes
        response.labels, response.counts = list(classes), list(classes.values())
        return response

    def list_labels(_: Any, response: Any) -> Any:
        labels = learner.labels.values()
        response.ids, response.labels = list(learner.labels), [label.name for label in labels]
        response.regions = [roi_message(label.region) for label in labels]
        return response

    def get_picture(request: Any, response: Any) -> Any:
        is_sound = learner.encoder.input.kind == "sound"
        with suppress(InputError, sqlite3.Error):
            response.image = picture_message(learner.picture(request.id), is_sound)
        return response

    endpoints.service(GetPicture, "get_picture", get_picture)
    endpoints.service(ListLabels, "list_labels", list_labels)
    endpoints.service(ListClasses, "list_classes", list_classes)
    for name, (kind, job) in jobs.items():
        endpoints.service(kind, name, partial(answer, job))
