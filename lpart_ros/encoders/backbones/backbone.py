"""The encoder that a pretrained model makes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from lpart_ros.arrays import Pixels
from lpart_ros.encoders.backbones.hub import ModelFiles
from lpart_ros.encoders.backbones.runtimes import Runtime, gpu_runtime, onnx_runtime
from lpart_ros.encoders.devices import CPU, choose_device, describe_device
from lpart_ros.encoders.inputs import FrameInput, Input, WhisperInput, describe_input
from lpart_ros.encoders.protocol import Encoder, Outputs
from lpart_ros.files import expand
from lpart_ros.settings import BackboneSettings, Settings

VERSIONS = {"image": 1, "sound": 1}  # Raise one when `networks.py` gives other vectors for it.


@dataclass(frozen=True, kw_only=True)
class Backbone(Encoder):
    """An `Encoder` that needs no training."""

    takes_batches: ClassVar[bool] = True
    input: Input
    identity: str
    patch: int
    name: str
    revision: str
    version: int
    hardware: str
    runtime: Runtime

    @classmethod
    def load(cls, name: str, settings: Settings, preprocessing: Input | None = None) -> Backbone:
        """Load a model, with the given preprocessing or the one that the settings ask for."""
        device = choose_device(settings.device)
        files = ModelFiles.find(name)
        preprocessing = preprocessing or _input_for(files, settings.trunk)
        version = VERSIONS[files.kind]
        identity = files.fingerprint(describe_input(preprocessing), version)
        if device == CPU:
            # One exported image network serves every size.
            key = files.fingerprint(version) if files.patch else identity
            runtime = onnx_runtime(files, preprocessing, key, settings.trunk)
        else:
            runtime = gpu_runtime(files, preprocessing, device, settings.trunk)
        is_folder = expand(name).is_dir()
        return cls(
            input=preprocessing,
            identity=identity,
            patch=files.patch,
            name=str(files.folder.resolve()) if is_folder else name,
            revision="" if is_folder else files.folder.name,
            version=version,
            hardware=describe_device(device),
            runtime=runtime,
        )

    def run(self, pictures: Pixels) -> Outputs:
        """Return the vectors of a batch and, for images, the patches."""
        return self.runtime(pictures)


def _input_for(files: ModelFiles, settings: BackboneSettings) -> Input:
    if files.kind == "sound":
        return WhisperInput.lasting(settings.window, files.config.get("num_mel_bins", 80))
    patch = files.config.get("patch_size", 1)  # A part of a patch would be cropped away.
    width, height = (max(1, round(s / patch)) * patch for s in (settings.width, settings.height))
    return FrameInput(width, 3, height)
