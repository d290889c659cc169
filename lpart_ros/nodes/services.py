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
from lpart_ros.nodes.endpoints import Endpoints
from lpart_ros.nodes.messages import picture_message
from lpart_ros.state import Keeper, Store


def offer_services(
    endpoints: Endpoints, keeper: Keeper, is_sound: bool, own: list[str] | None
) -> None:
    """Create the services. None takes a path. If there are `own` labels, undo takes only those."""

    def undo(store: Store, _: Any) -> str:
        if own is None:
            return store.undo()
        if not (last := next((i for i in reversed(own) if i in keeper.labels), "")):
            raise InputError("this robot has no recent label to undo; remove one by its id")
        return store.remove(last)

    def correction(change: Callable[[Store, Any], str]) -> Callable[[Any], str]:
        return lambda request: keeper.correct(lambda store: change(store, request))

    jobs = {
        "undo": (Trigger, correction(undo)),
        "remove_label": (RemoveLabel, correction(lambda store, r: store.remove(r.id))),
        "rename_class": (RenameClass, correction(lambda store, r: store.rename(r.label, r.to))),
        "forget_class": (ForgetClass, correction(lambda store, r: store.forget(r.label))),
        "pause": (SetBool, correction(lambda store, r: store.pause(r.data))),
        "reset": (Trigger, correction(lambda store, _: store.reset())),
        "save": (Trigger, lambda _: keeper.save()),
    }

    def answer(job: Callable[[Any], str], request: Any, response: Any) -> Any:
        try:
            response.message, response.success = job(request), True
            endpoints.node.get_logger().info(response.message)
        except Exception as error:  # The caller hears of it, and the node goes on.
            response.message = one_line(error)
        return response

    def list_classes(_: Any, response: Any) -> Any:
        classes = keeper.classes
        response.labels, response.counts = list(classes), list(classes.values())
        return response

    def list_labels(_: Any, response: Any) -> Any:
        response.ids, response.labels = list(keeper.labels), list(keeper.labels.values())
        return response

    def get_picture(request: Any, response: Any) -> Any:
        with suppress(InputError, sqlite3.Error):
            response.image = picture_message(keeper.picture(request.id), is_sound)
        return response

    endpoints.service(GetPicture, "get_picture", get_picture)
    endpoints.service(ListLabels, "list_labels", list_labels)
    endpoints.service(ListClasses, "list_classes", list_classes)
    for name, (kind, job) in jobs.items():
        endpoints.service(kind, name, partial(answer, job))
