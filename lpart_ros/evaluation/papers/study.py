"""One data set of a reproduction: where it comes from, and where its results are kept."""

from __future__ import annotations

import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lpart_ros.errors import InputError
from lpart_ros.evaluation.splits import PreparedSplits, Splits
from lpart_ros.files import write_atomically
from lpart_ros.settings import Settings, load_preset
from lpart_ros.sources.datasets import Dataset, Split, open_dataset

DECISIVE = ("sound.", "lpart.", "glart.", "train.", "arlet.")
QUICK_SAMPLES = 600
QUICK = {"train.min_steps": 60, "train.epochs": 1, "train.channels": 8, "train.batch_size": 32}


@dataclass(frozen=True)
class Options:
    """What `lpart reproduce` was asked for."""

    out: Path
    root: str
    sets: tuple[str, ...]
    trials: int | None
    seed: int
    quick: bool
    encoder_labels: tuple[str, ...]
    changes: tuple[tuple[str, str], ...]

    def seeds(self, default: int, most: bool = False) -> range:
        """Return the seeds of an experiment's trials. With `most`, `--trials` can only lower it."""
        count = self.trials or (2 if self.quick else default)
        return range(self.seed, self.seed + (min(count, default) if most else count))


@dataclass(frozen=True)
class Study:
    """A trial uses only its name, options and settings, since a worker may have no files."""

    name: str
    options: Options
    presets: tuple[str, ...]
    """Those that its trials use. The first decides the pictures."""

    @property
    def folder(self) -> Path:
        """Holds this set's finished trials."""
        return self.options.out / "trials" / Path(self.name).name

    @property
    def is_substitute(self) -> bool:
        """Whether class folders stand in for the official files."""
        return bool(self.options.root) and (Path(self.options.root) / self.name / "train").is_dir()

    @property
    def title(self) -> str:
        """The name, marked if the data is a substitute."""
        return f"{self.name} (substitute)" if self.is_substitute else self.name

    def settings(self, preset: str, **changes: Any) -> Settings:
        """Return a preset as this study uses it."""
        # As in the paper, a note is one spectrogram.
        notes = {"train.window": 4, "sound.hop": 4, "train.min_steps": 2000}
        layers = (notes if self.name == "nsynth" else {}) | (QUICK if self.options.quick else {})
        return load_preset(preset, layers | dict(self.options.changes) | changes)

    def open(self) -> Dataset:
        """Open the data set."""
        source = str(Path(self.options.root) / self.name) if self.is_substitute else self.name
        dataset = open_dataset(source, self.options.root)
        if self.options.quick:
            return replace(dataset, train=_some(dataset.train), test=_some(dataset.test))
        return dataset

    def pictures(self) -> Splits:
        """Read the data set."""
        return Splits.read(self.open(), self.settings(self.presets[0]))

    def vectors(self, share: float) -> PreparedSplits:
        """Return what the encoder that saw this share of the labels made of the pictures."""
        arrays = self.load_arrays(f"vectors_{share}")
        return PreparedSplits(
            **{name: a if a.ndim == 2 else a.tolist() for name, a in arrays.items()}
        )

    def begin(self) -> dict[str, Any]:
        """Check that the data is there and that earlier trials fit it. Return what decides them."""
        dataset = self.open()
        recipe = {
            "substitute": self.is_substitute,
            "train": len(dataset.train),
            "test": len(dataset.test),
            "seed": self.options.seed,
            "settings": {
                preset: {
                    name: value
                    for name, value, _ in self.settings(preset).walk()
                    if name.startswith(DECISIVE)
                }
                for preset in self.presets
            },
        }
        path = self.folder / "recipe.json"
        if path.exists() and json.loads(path.read_bytes()) != recipe:
            raise InputError(
                f"{self.folder} holds trials with other data or settings; choose another --out"
            )
        write_atomically(path, json.dumps(recipe, indent=1).encode())
        return recipe

    def save_arrays(self, name: str, **arrays: Any) -> None:
        """Keep arrays for later trials or for a figure."""
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        write_atomically(self.folder / f"{name}.npz", buffer.getvalue())

    def load_arrays(self, name: str) -> dict[str, Any]:
        """Undo `save_arrays`."""
        with np.load(self.folder / f"{name}.npz") as arrays:
            return dict(arrays)


def _some(split: Split) -> Split:
    return split.only(np.random.default_rng(0).permutation(len(split))[:QUICK_SAMPLES].tolist())
