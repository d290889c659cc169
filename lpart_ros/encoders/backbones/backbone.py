"""The encoder that a pretrained model makes."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass

from lpart_ros.arrays import Floats, Pixels
from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.backbones.runtimes import Runtime, gpu_runtime, onnx_runtime
from lpart_ros.encoders.devices import CPU, choose_device, describe_device
from lpart_ros.encoders.inputs import FrameInput, Input, WhisperInput, describe_input
from lpart_ros.files import expand
from lpart_ros.settings import BackboneSettings, Settings

POOLING = 1  # Raise this when `networks.py` gives other vectors.


@dataclass(frozen=True)
class Backbone:
    """An `Encoder` that needs no training."""

    name: str
    """The hub's name for it, or its folder."""
    input: Input
    identity: str
    hardware: str
    runtime: Runtime
    labels: int = 0

    @classmethod
    def load(cls, name: str, settings: Settings, preprocessing: Input | None = None) -> Backbone:
        """Load a model, with the given preprocessing or the one that the settings ask for."""
        device = choose_device(settings.device)
        files = ModelFiles.find(name)
        preprocessing = preprocessing or _input_for(files, settings.trunk)
        recipe = [files.digest(), files.normalisation, describe_input(preprocessing), POOLING]
        identity = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:16]
        if device == CPU:
            runtime = onnx_runtime(files, preprocessing, identity, settings.trunk)
        else:
            runtime = gpu_runtime(files, preprocessing, device, settings.trunk)
        name = str(files.folder.resolve()) if expand(name).is_dir() else name
        return cls(name, preprocessing, identity, describe_device(device), runtime)

    def encode(self, pictures: Pixels) -> Floats:
        """Return one row for each picture of a batch."""
        return self.runtime(pictures)[0]


def _input_for(files: ModelFiles, settings: BackboneSettings) -> Input:
    if files.kind == "sound":
        return WhisperInput.lasting(settings.window, files.config.get("num_mel_bins", 80))
    patch = files.config.get("patch_size", 1)  # A part of a patch would be cropped away.
    width, height = (max(1, round(s / patch)) * patch for s in (settings.width, settings.height))
    return FrameInput(width, 3, height)
