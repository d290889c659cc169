"""Settings as ROS parameters."""

from __future__ import annotations

import difflib
from collections.abc import Collection
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from lpart_ros.settings import DEFAULT_PRESET, Group, Settings, load_preset, preset_names

G = TypeVar("G", bound=Group)


def declare(node: Node, defaults: G, writable: Collection[str] = ()) -> G:
    """Declare a group's settings, and return them with the node's overrides, checked.

    An empty override counts as none, which is how a launch file leaves a setting alone.
    """
    names = [name for name, _, _ in defaults.walk()]
    overrides = _overrides(node)
    settings = defaults.updated({name: overrides[name] for name in names if name in overrides})
    for name, value, rule in settings.walk():
        descriptor = ParameterDescriptor(
            description=rule.description,
            additional_constraints=rule.allowed,
            read_only=name not in writable,
        )
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    # A file under `/**` may hold other nodes' parameters, so only likely slips are reported.
    for name in overrides:
        close = difflib.get_close_matches(name, names, n=1, cutoff=0.7)
        if close and not node.has_parameter(name):
            node.get_logger().warning(f"there is no parameter {name}; did you mean {close[0]}?")
    return settings


def declare_preset(node: Node, writable: Collection[str]) -> Settings:
    """Declare `preset`, and a learner's settings with that preset's values as their defaults."""
    preset = str(_overrides(node).get("preset", DEFAULT_PRESET))
    description = f"{', '.join(preset_names())}, or a YAML file. Other parameters beat it."
    descriptor = ParameterDescriptor(description=description, read_only=True)
    node.declare_parameter("preset", preset, descriptor, ignore_override=True)
    return declare(node, load_preset(preset), writable)


def _overrides(node: Node) -> dict[str, Any]:
    """Return what the node was started with. Declaring them instead would refuse 1 for 1.0."""
    values = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    return {name: value for name, value in values.items() if value not in ("", None)}
