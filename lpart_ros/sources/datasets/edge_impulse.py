"""Edge Impulse's export: loose files, whose classes and splits are in `info.labels`."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from lpart_ros.errors import InputError, one_line
from lpart_ros.memory.checks import check_label

INDEX = "info.labels"

Files = list[tuple[Path, str]]
"""Each file with its class."""

log = logging.getLogger(__name__)


def find_indexes(folder: Path) -> list[Path]:
    """Return the export's indexes: one at the top, one in each split, or both."""
    return [*folder.glob(INDEX), *sorted(folder.glob(f"*/{INDEX}"))]


def read_export(indexes: Sequence[Path], paths: Sequence[Path]) -> tuple[Files, Files]:
    """Return the training and the test files, of those `paths` that have one class."""
    entries = {path: entry for index in indexes for path, entry in _entries(index).items()}
    train: Files = []
    test: Files = []
    for path in filter(entries.__contains__, paths):
        label, is_test = entries[path]
        (test if is_test else train).append((path, label))
    if not train:
        raise InputError(f"{indexes[0]} gives no image or sound for training a single label")
    if others := [path for path in paths if path not in entries]:
        log.warning("passed over %d files with no single label, such as %s", len(others), others[0])
    return train, test


def _entries(index: Path) -> dict[Path, tuple[str, bool]]:
    try:
        return {
            index.parent / file["path"]: (
                check_label(file["label"]["label"]),
                file.get("category") == "testing",
            )
            for file in json.loads(index.read_bytes())["files"]
            if file.get("label", {}).get("type") == "label" and not file.get("boundingBoxes")
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{index} is not as Edge Impulse writes it: {one_line(error)}") from None
