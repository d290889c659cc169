"""Finds a pretrained model's files: in a folder, in the hub's cache, or on the hub."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from lpart_ros.errors import InputError, one_line
from lpart_ros.files import expand

DEFAULT_BACKBONES = {"image": "facebook/dinov2-small", "sound": "openai/whisper-tiny"}
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
}
"""The default models' commits, so that a change on the hub changes no robot."""
KINDS = {
    "dinov2": "image",
    "dinov2_with_registers": "image",
    "vit": "image",
    "resnet": "image",
    "whisper": "sound",
}
"""The architectures that can be used. None runs code from the model's folder."""
CONFIG, PREPROCESSING, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
RESNET_STRIDE = 32

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    """A folder as `save_pretrained` writes it."""

    folder: Path
    config: dict[str, Any]
    preprocessing: dict[str, Any]

    @classmethod
    def find(cls, name: str) -> ModelFiles:
        """Open a folder or a hub's model. The network is used only for what is not here yet."""
        folder = expand(name)
        if not folder.is_dir():
            folder = _snapshot(name)
        for needed in (CONFIG, WEIGHTS):
            if not (folder / needed).is_file():
                raise InputError(f"{name} has no {needed}, so it is no model that can be used")
        config = _read(folder / CONFIG)
        if config.get("model_type") not in KINDS:
            known = ", ".join(KINDS)
            raise InputError(f"{name} is a {config.get('model_type')} model; use one of {known}")
        if not isinstance(config.get("patch_size", 1), int):
            raise InputError(f"{name} has patches that are not square; use another model")
        stated = folder / PREPROCESSING
        return cls(folder, config, _read(stated) if stated.is_file() else {})

    @property
    def kind(self) -> str:
        """What it encodes: image or sound."""
        return KINDS[self.config["model_type"]]

    @property
    def normalisation(self) -> tuple[list[float], list[float]]:
        """The colours' means and deviations. Unless they are stated, they are ImageNet's."""
        return (
            self.preprocessing.get("image_mean", [0.485, 0.456, 0.406]),
            self.preprocessing.get("image_std", [0.229, 0.224, 0.225]),
        )

    @property
    def patch(self) -> int:
        """The pixels from one patch, or one cell of a ResNet's last feature map, to the next."""
        return int(self.config.get("patch_size", RESNET_STRIDE)) if self.kind == "image" else 0

    def fingerprint(self, *recipe: Any) -> str:
        """Return a short hash of the weights, the normalisation and some plain data."""
        text = json.dumps([self._digest, self.normalisation, *recipe], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256()
        with (self.folder / WEIGHTS).open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()


def is_hub_name(name: str) -> bool:
    """Return whether this reads as owner/model, and not as the path of a missing file."""
    shaped = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)
    is_path = name.endswith(".safetensors") or Path(name).parent.exists()
    return name in DEFAULT_BACKBONES.values() or (bool(shaped) and not is_path)


def _snapshot(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if not is_hub_name(name):
        raise InputError(f"{name} is neither a model's folder nor a hub name such as owner/model")
    files = [CONFIG, PREPROCESSING, WEIGHTS]
    download = partial(snapshot_download, name, revision=REVISIONS.get(name), allow_patterns=files)
    with suppress(OSError, ValueError):
        folder = Path(download(local_files_only=True))
        if (folder / CONFIG).is_file() and (folder / WEIGHTS).is_file():
            return folder
    log.warning("downloading %s; this is needed only once", name)
    try:
        return Path(download())
    except Exception as error:  # The hub's errors and those of its transport have no common base.
        raise InputError(
            f"{name} is not on this machine, and could not be downloaded ({one_line(error)[:100]});"
            " check the name, and run `lpart download` where there is a network"
        ) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}); fetch the model again") from None
