"""The small copy of a taught sample, from which any encoder can encode it again."""

from __future__ import annotations

import io

import numpy as np
import soundfile
import soxr

from lpart_ros.encoders.inputs import MAX_RATE, Input, Signal, SoundInput
from lpart_ros.learning import Sample
from lpart_ros.sensors.images import decode_file, encode_file
from lpart_ros.sensors.sound import Sound, read_sound

MAX_LOSSLESS = 64 * 64 * 3  # Values. A larger picture is a fifth of the size as a JPEG.


def pack(sample: Sample) -> bytes:
    """Return a sample as a PNG, JPEG or FLAC file."""
    if sample.sound is None:
        return encode_file(
            sample.picture, ".png" if sample.picture.size <= MAX_LOSSLESS else ".jpg"
        )
    rate, file = min(sample.sound.rate, MAX_RATE), io.BytesIO()
    samples = soxr.resample(sample.sound.samples, sample.sound.rate, rate)
    # Encoders measure from the peak, so a quiet sound may use all 16 bits.
    soundfile.write(file, samples / (1.01 * abs(samples).max() + 1e-20), rate, format="FLAC")
    return file.getvalue()


def unpack(media: bytes, preprocessing: Input) -> Signal:
    """Undo `pack`. A sound is cut or padded, about its middle, to the encoder's window."""
    if not isinstance(preprocessing, SoundInput):
        return decode_file(np.frombuffer(media, np.uint8))
    sound = read_sound(io.BytesIO(media))
    length = round(preprocessing.window * sound.rate)
    padded = np.pad(sound.samples, length)
    return Sound(padded[(len(padded) - length) // 2 :][:length], sound.rate)
