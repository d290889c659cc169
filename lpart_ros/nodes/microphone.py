"""`microphone`: a sound device as the topic `audio`."""

from __future__ import annotations

import time
from typing import Any

from lpart_msgs.msg import Audio
from rclpy.node import Node

from lpart_ros.errors import LpartError
from lpart_ros.nodes.messages import audio_message, header
from lpart_ros.nodes.parameters import declare
from lpart_ros.nodes.running import Spin
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import MicrophoneSettings

DEPTH = 200
BUFFER = 0.5  # Seconds that the device holds while this process is kept waiting.


class Microphone(Node):
    """Stamps each chunk by counting samples, so that scheduling adds no jitter."""

    def __init__(self) -> None:
        super().__init__("microphone")
        self._settings = declare(self, MicrophoneSettings())
        self._publisher = self.create_publisher(Audio, "audio", DEPTH)
        self._next = 0

    def run(self, spin: Spin) -> None:
        """Record until the process is stopped."""
        try:
            import sounddevice
        except OSError as error:
            raise LpartError(f"{error}; install it, as with `apt install libportaudio2`") from None
        settings = self._settings
        try:
            device = sounddevice.query_devices(settings.input or None, "input")
            rate = settings.sample_rate or round(device["default_samplerate"])
            with sounddevice.InputStream(
                rate, device=device["index"], channels=settings.channels, latency=BUFFER,
                blocksize=max(1, round(settings.chunk * rate)),
            ) as stream:  # fmt: skip
                self.get_logger().info(f"recording from {device['name']!r} at {rate} Hz")
                while True:
                    self._publish(rate, *stream.read(stream.blocksize))
                    spin(0)
        except (sounddevice.PortAudioError, ValueError) as error:
            inputs = [d["name"] for d in sounddevice.query_devices() if d["max_input_channels"]]
            remedy = f"check input (one of {inputs}), sample_rate and channels"
            raise LpartError(
                f"cannot record: {error}; {remedy if inputs else 'connect a microphone'}"
            ) from None

    def _publish(self, rate: int, samples: Any, overflowed: bool) -> None:
        length = len(samples) * SECOND // rate
        lead = self._next + length - self.get_clock().now().nanoseconds
        if overflowed or lead < -2 * BUFFER * SECOND:  # The first chunk, or one after a loss.
            self._next -= lead
        elif lead > 0:  # A device's clock may run a little fast, and a virtual one has none.
            self._next -= min(lead, length // 1000)
            time.sleep(min(lead, length) / SECOND)
        stamped = header(self._next, self._settings.frame_id)
        self._publisher.publish(audio_message(stamped, rate, samples))
        self._next += length
