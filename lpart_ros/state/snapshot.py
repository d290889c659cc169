"""A tree of plain data and arrays as one safetensors file, with a checksum."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from lpart_ros.arrays import Tree
from lpart_ros.errors import StateError, one_line
from lpart_ros.memory import Memory, build_memory
from lpart_ros.recognition.vectors import MEMORY_PART
from lpart_ros.settings import Settings
from lpart_ros.state.folders import MEMORY, SAVING, staging

ARRAY = "$array"


def write_snapshot(folder: Path, tree: Tree) -> None:
    """Write a state's snapshot. The tree's keys are the program's, never a user's text."""
    arrays: dict[str, NDArray[Any]] = {}

    def set_aside(array: NDArray[Any]) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {ARRAY: name}

    text = json.dumps(tree, default=set_aside)
    metadata = {"tree": text, "checksum": _checksum(text, arrays)}
    try:
        # Unlike `save`, `save_file` lets other threads run.
        with staging(folder, SAVING) as partial:
            safetensors.numpy.save_file(arrays, partial / MEMORY, metadata)
    except safetensors.SafetensorError as error:
        raise OSError(f"{folder / MEMORY} cannot be written: {one_line(error)}") from None


def read_snapshot(path: Path) -> Tree:
    """Undo `write_snapshot`."""
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata()
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata["checksum"] != _checksum(metadata["tree"], arrays):
            raise ValueError("its checksum is wrong")
        return dict(
            json.loads(
                metadata["tree"], object_hook=lambda d: arrays[d[ARRAY]] if ARRAY in d else d
            )
        )
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged_snapshot(path, error) from None


def stated_checksum(path: Path) -> str:
    """Return what tells a snapshot that can be read from all others."""
    with safetensors.safe_open(path, "np") as file:
        return str(file.metadata()["checksum"])


def saved_memory(snapshot: Tree) -> Memory:
    """Return a snapshot's concept memory, with its default settings."""
    memory = build_memory(Settings(memory=snapshot["facts"]["memory"]))
    memory.restore(snapshot["parts"][MEMORY_PART]["tree"]["memory"])
    return memory


def damaged_snapshot(path: Path, error: Exception) -> StateError:
    """Return the error for a snapshot that cannot be used."""
    return StateError(
        f"{path} is damaged ({one_line(error)[:80]}), and is left as it is. Every label is safe, "
        f"but not the unlabelled stream: run `lpart state relearn {path.parent} --preset P`"
    )


def _checksum(text: str, arrays: dict[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256(text.encode())
    for _, array in sorted(arrays.items()):
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.reshape(-1).data)
    return digest.hexdigest()
