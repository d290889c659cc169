"""Settings and presets. Nothing here imports torch or ROS."""

from lpart_ros.settings.declaration import Group, Rule, Value
from lpart_ros.settings.groups import (
    ARLET,
    ORDERS,
    PRETRAINED,
    TEMPORARY,
    ArletSettings,
    ArtSettings,
    AudioSettings,
    BackboneSettings,
    ConsoleSettings,
    GlartSettings,
    GraphSettings,
    LpartSettings,
    MicrophoneSettings,
    ReplaySettings,
    Settings,
    SoundSettings,
    TrainSettings,
)
from lpart_ros.settings.presets import DEFAULT_PRESET, load_preset, preset_names

__all__ = [
    "ARLET",
    "DEFAULT_PRESET",
    "ORDERS",
    "PRETRAINED",
    "TEMPORARY",
    "ArletSettings",
    "ArtSettings",
    "AudioSettings",
    "BackboneSettings",
    "ConsoleSettings",
    "GlartSettings",
    "GraphSettings",
    "Group",
    "LpartSettings",
    "MicrophoneSettings",
    "ReplaySettings",
    "Rule",
    "Settings",
    "SoundSettings",
    "TrainSettings",
    "Value",
    "load_preset",
    "preset_names",
]
