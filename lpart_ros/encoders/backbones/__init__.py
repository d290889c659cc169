"""Pretrained networks as encoders."""

from lpart_ros.encoders.backbones.backbone import Backbone
from lpart_ros.encoders.backbones.hub import DEFAULT_BACKBONES, is_hub_name

__all__ = ["DEFAULT_BACKBONES", "Backbone", "is_hub_name"]
