"""What a learner keeps on disk: each label at once, and what it has learnt now and then."""

from lpart_ros.state.checkpoint import Checkpoint
from lpart_ros.state.store import LabelStore

__all__ = ["Checkpoint", "LabelStore"]
