"""Pretrained networks as encoders."""

from lpart_ros.encoders.trunks.hub import DEFAULT_TRUNKS, is_hub_name
from lpart_ros.encoders.trunks.trunk import Trunk

__all__ = ["DEFAULT_TRUNKS", "Trunk", "is_hub_name"]
