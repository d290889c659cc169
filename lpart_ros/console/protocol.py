"""What the page needs of the learners."""

from __future__ import annotations

from typing import Any, Protocol

from lpart_ros.stream.outcomes import Label

Json = dict[str, Any]


class Robot(Protocol):
    """One learner. Any thread may call it, and a failure is an `InputError`."""

    def watch(self, after: int) -> Json:
        """Return its view once that is newer than a version, or after a second."""

    def knowledge(self) -> Json:
        """Return its labels and its open questions."""

    def picture(self, label_id: str) -> bytes:
        """Return the picture of a label, as a PNG."""

    def teach(self, label: Label) -> str:
        """Give a label, and return its id."""

    def correct(self, action: str, fields: dict[str, str]) -> str:
        """Call one of `CORRECTIONS`, and return what it did."""


class Robots(Protocol):
    """The learners in sight."""

    def names(self) -> list[str]:
        """Return their nodes' names."""

    def get(self, name: str) -> Robot:
        """Return one."""


CORRECTIONS = {
    "undo": ("std_srvs/srv/Trigger", ()),
    "redo": ("std_srvs/srv/Trigger", ()),
    "remove_label": ("lpart_msgs/srv/RemoveLabel", ("id",)),
    "rename_class": ("lpart_msgs/srv/RenameClass", ("label", "to")),
    "forget_class": ("lpart_msgs/srv/ForgetClass", ("label",)),
}
"""Each service's type and fields."""
