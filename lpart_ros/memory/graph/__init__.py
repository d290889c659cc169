"""The concept graph: nodes summarise the stream, and labels spread between those that are alike."""

from lpart_ros.memory.graph.memory import ConceptGraph

__all__ = ["ConceptGraph"]
