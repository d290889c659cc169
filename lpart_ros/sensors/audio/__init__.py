"""Sound messages of every family to samples."""

from lpart_ros.sensors.audio.decoder import Arrival, AudioDecoder

__all__ = ["Arrival", "AudioDecoder"]
