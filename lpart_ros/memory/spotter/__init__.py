"""Finds a named thing anywhere in a frame, from the trunk's grid of patch vectors."""

from lpart_ros.memory.spotter.spotter import Spotter

__all__ = ["Spotter"]
