"""Chooses the recognition that suits an encoder."""

from __future__ import annotations

from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import WhisperInput
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.recognition.protocol import Recognition
from lpart_ros.recognition.sounds.recognition import SoundRecognition
from lpart_ros.recognition.vectors import VectorRecognition
from lpart_ros.settings import ARLET, Settings


def build_recognition(encoder: Encoder, settings: Settings) -> Recognition:
    """Return a recognition that has learnt nothing yet."""
    if encoder.name == ARLET:
        from lpart_ros.recognition.arlet import ArletPart  # It loads torch.

        return VectorRecognition(encoder, settings, ArletPart(encoder))
    if encoder.patch and settings.spot:
        return PictureRecognition(encoder, settings)
    if encoder.name and isinstance(encoder.input, WhisperInput):
        return SoundRecognition(encoder, settings)
    return VectorRecognition(encoder, settings)
