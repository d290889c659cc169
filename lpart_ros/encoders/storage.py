"""The file of a trained encoder: safetensors, with a description as JSON in its header."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn

from lpart_ros.errors import InputError, LpartError, one_line
from lpart_ros.files import write_atomically

PLAIN, OVER_BACKBONE = 1, 2
"""The formats: a VAE on pictures, and one on a backbone's vectors."""
METADATA_KEY = "lpart_ros"


def write_encoder(path: Path, description: dict[str, Any], network: nn.Module) -> None:
    """Write a network's weights and their description to one file."""
    tensors = {name: t.cpu().contiguous() for name, t in network.state_dict().items()}
    write_atomically(path, safetensors.torch.save(tensors, {METADATA_KEY: json.dumps(description)}))


@contextmanager
def read_encoder(path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """Give the description and the weights. What is amiss with them becomes an `InputError`."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads(file.metadata()[METADATA_KEY])
        if description["format"] > OVER_BACKBONE:
            raise InputError(f"{path} is from a newer lpart_ros; upgrade this one")
        yield description, safetensors.torch.load_file(path)
    except LpartError:
        raise
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = one_line(error)[:80]
        raise InputError(
            f"{path} is not a whole encoder ({cause}); make one with `lpart train`"
        ) from None
