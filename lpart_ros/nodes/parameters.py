"""Settings as ROS parameters."""

from __future__ import annotations

import sys
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import yaml
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from lpart_ros.nodes.rclpy_private import parameter_overrides
from lpart_ros.settings import (
    DEFAULT_PRESET,
    ConsoleSettings,
    Group,
    MicrophoneSettings,
    ReplaySettings,
    Rule,
    Settings,
    load_preset,
    preset_names,
)
from lpart_ros.settings.declaration import nearest_name, no_such_setting
from lpart_ros.settings.presets import ROS_PARAMETERS, flatten

G = TypeVar("G", bound=Group)
TYPO_SIMILARITY = 0.87  # max_rat is this similar to max_rate, and max_range is less so.
KNOWN_NAMES = {"preset"} | {
    name
    for kind in (Settings, ConsoleSettings, MicrophoneSettings, ReplaySettings)
    for name, _, _ in kind().walk()
}


def declare(node: Node, defaults: G, read_only: bool = True) -> G:
    """Declare a group's settings, and return them with the node's overrides, checked.

    An empty override counts as none, which is how a launch file leaves a setting alone.
    """
    names = [name for name, _, _ in defaults.walk()]
    overrides = _overrides(node)
    settings = defaults.updated({name: overrides[name] for name in names if name in overrides})
    for name, value, rule in settings.walk():
        node.declare_parameter(name, value, _descriptor(rule, read_only), ignore_override=True)
    for name in overrides:
        if not (node.has_parameter(name) or name.startswith(ROS_PARAMETERS) or name in KNOWN_NAMES):
            _report(node, name, names)
    return settings


def _descriptor(rule: Rule, read_only: bool) -> Any:
    descriptor = ParameterDescriptor(
        description=rule.description,
        additional_constraints=rule.allowed,
        read_only=read_only,
        dynamic_typing=rule.kind is float,  # Else `ros2 param set` refuses 1 for 1.0.
    )
    if rule.bounds:
        limits = dict(zip(("from_value", "to_value"), map(rule.kind, rule.bounds), strict=True))
        if rule.kind is int:
            descriptor.integer_range = [IntegerRange(**limits)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(**limits)]
    return descriptor


def _report(node: Node, name: str, names: Collection[str]) -> None:
    """Refuse a misspelt name. A name that all nodes were given may well be another node's."""
    names = [*names, "preset"]
    nearest = nearest_name(name, names)
    is_in_group = any(
        known.startswith(name.partition(".")[0] + ".") for known in names if "." in name
    )
    is_bare = any(known.endswith(f".{name}") for known in names)
    is_typo = is_in_group or (not is_bare and nearest_name(name, names, TYPO_SIMILARITY))
    if is_typo or (nearest and name not in _given_to_all()):
        raise no_such_setting(name, nearest)
    node.get_logger().warning(f"ignoring a parameter: {no_such_setting(name, nearest)}")


def _given_to_all() -> set[str]:
    """Return the names under `/**` in this process's parameter files."""
    names: set[str] = set()
    for option, path in pairwise(sys.argv):
        if option == "--params-file":
            with suppress(OSError, yaml.YAMLError, AttributeError):
                paths = (name for name, _ in flatten(yaml.safe_load(Path(path).read_bytes())))
                parts = (path.partition(".ros__parameters.") for path in paths)
                names.update(name for nodes, _, name in parts if "*" in nodes)
    return names


def declare_preset(node: Node) -> Settings:
    """Declare `preset`, and a learner's settings with that preset's values as their defaults."""
    preset = str(_overrides(node).get("preset", DEFAULT_PRESET))
    description = f"{', '.join(preset_names())}, or a YAML file. Other parameters beat it."
    descriptor = ParameterDescriptor(description=description, read_only=True)
    node.declare_parameter("preset", preset, descriptor, ignore_override=True)
    return declare(node, load_preset(preset), read_only=False)


def _overrides(node: Node) -> dict[str, Any]:
    """Return what the node was started with. Declaring them instead would refuse 1 for 1.0."""
    values = parameter_overrides(node)
    return {name: value for name, value in values.items() if value not in ("", None)}
