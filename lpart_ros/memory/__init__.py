"""Concept memories: they learn vectors one at a time, and a name for some of them."""

from lpart_ros.memory.fam import Fam
from lpart_ros.memory.glart import Glart
from lpart_ros.memory.graph import ConceptGraph
from lpart_ros.memory.lpart import Lpart
from lpart_ros.memory.protocol import NOTHING, Memory, Prediction
from lpart_ros.settings import Settings

__all__ = [
    "NOTHING",
    "ConceptGraph",
    "Fam",
    "Glart",
    "Lpart",
    "Memory",
    "Prediction",
    "build_memory",
]


def build_memory(settings: Settings) -> Memory:
    """Return the empty memory that the settings ask for."""
    if settings.memory == "graph":
        return ConceptGraph(**vars(settings.graph))
    if settings.memory == "glart":
        return Glart(**vars(settings.glart))
    return Lpart(**vars(settings.lpart))
