"""ARLET: an encoder that is trained from the stream. Importing this loads torch."""

from lpart_ros.encoders.arlet.encoder import Arlet, train_arlet

__all__ = ["Arlet", "train_arlet"]
