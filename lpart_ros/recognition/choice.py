"""Chooses the recognition that suits an encoder."""

from __future__ import annotations

from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import WhisperInput
from lpart_ros.recognition.calibration import calibration_name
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
    return _class_for(encoder, settings)(encoder, settings)


def calibration_for(encoder: Encoder, settings: Settings) -> str:
    """Name the calibration of that recognition. The memory alone has none."""
    is_calibrated = _class_for(encoder, settings) is not VectorRecognition
    return calibration_name(encoder.input.kind) if is_calibrated else ""


def _class_for(encoder: Encoder, settings: Settings) -> type[VectorRecognition]:
    if encoder.patch and settings.spot:
        return PictureRecognition
    if encoder.name and isinstance(encoder.input, WhisperInput):
        return SoundRecognition
    return VectorRecognition
