"""What a learner keeps on disk: each label at once, and its whole memory now and then."""

from lpart_ros.state.keeper import Keeper
from lpart_ros.state.store import Store

__all__ = ["Keeper", "Store"]
