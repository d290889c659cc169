"""The papers' data sets, from the files that their makers publish."""

from __future__ import annotations

import gzip
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.errors import InputError, one_line
from lpart_ros.sources.datasets.dataset import Dataset, Split
from lpart_ros.sources.datasets.folders import split_of_files

DIGITS = tuple("0123456789")
CLOTHES = (
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
)
THINGS = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")


def read_digits() -> Dataset:
    """Return scikit-learn's 8 × 8 digits. Every fourth is a test sample."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    images, labels = np.rint(digits.images * 255 / 16).astype(np.uint8), digits.target.astype(str)
    held = np.arange(len(labels)) % 4 == 3
    train, test = (Split.of_images(images[rows], labels[rows].tolist()) for rows in (~held, held))
    return Dataset("digits", "image", train, test)


def read_official(name: str, root: Path) -> Dataset:
    """Read one of `READERS` from `root`, or from the folder that torchvision makes there."""
    try:
        train, test = (READERS[name](root, training) for training in (True, False))
    except InputError:
        raise
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"the files of {name} in {root} are damaged ({one_line(error)}); download them again"
        ) from None
    return Dataset(name, "sound" if name == "nsynth" else "image", train, test)


def _find(root: Path, folders: tuple[str, ...], *names: str) -> Path:
    for path in (root / folder / name for folder in (*folders, "") for name in names):
        if path.exists():
            return path
    raise InputError(f"{names[0]} is not in {root}; put the official files there, unpacked")


def _named(images: Pixels, numbers: Any, classes: tuple[str, ...]) -> Split:
    if len(images) != len(numbers):
        raise ValueError(f"{len(images)} images have {len(numbers)} labels")
    return Split.of_images(images, [classes[number] for number in numbers])


def _idx(folders: tuple[str, ...], classes: tuple[str, ...], root: Path, training: bool) -> Split:
    def array(name: str) -> Pixels:
        path = _find(root, (*folders, "raw"), name, f"{name}.gz", name.replace("-idx", ".idx"))
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
        return np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape)

    prefix = "train" if training else "t10k"
    return _named(
        array(f"{prefix}-images-idx3-ubyte"), array(f"{prefix}-labels-idx1-ubyte"), classes
    )


def _svhn(root: Path, training: bool) -> Split:
    from scipy.io import loadmat

    data = loadmat(_find(root, ("svhn",), f"{'train' if training else 'test'}_32x32.mat"))
    return _named(np.moveaxis(data["X"], 3, 0).copy(), data["y"].ravel() % 10, DIGITS)


class _ArraysOnly(pickle.Unpickler):
    """CIFAR-10's Python version is pickled. This reads arrays from it, and can run nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        return {
            "_reconstruct": np.empty(0).__reduce__()[0],
            "_frombuffer": np.empty(0).__reduce_ex__(5)[0],
            "ndarray": np.ndarray,
            "dtype": np.dtype,
            "encode": str.encode,
        }[name]


def _cifar10(root: Path, training: bool) -> Split:
    pixels, numbers = [], []
    for name in [f"data_batch_{i}" for i in range(1, 6)] if training else ["test_batch"]:
        path = _find(root, ("cifar-10-batches-py", "cifar-10-batches-bin"), name, f"{name}.bin")
        if path.suffix == ".bin":
            records = np.fromfile(path, np.uint8).reshape(-1, 1 + 3 * 32 * 32)
            batch = {"data": records[:, 1:], "labels": records[:, 0]}
        else:
            with path.open("rb") as file:
                batch = _ArraysOnly(file, encoding="latin1").load()
        pixels.append(batch["data"])
        numbers += list(batch["labels"])
    return _named(
        np.concatenate(pixels).reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), numbers, THINGS
    )


def _nsynth(root: Path, training: bool) -> Split:
    """As in the LPART paper, the validation split is the stream, and the class is the family."""
    folder = _find(root, ("nsynth",), f"nsynth-{'valid' if training else 'test'}/audio")
    paths = sorted(folder.glob("[!.]*.wav"))
    if not paths:
        raise InputError(f"{folder} holds no WAV file; unpack the official archive again")
    return split_of_files([(path, path.stem.rsplit("_", 2)[0]) for path in paths])


READERS: dict[str, Callable[[Path, bool], Split]] = {
    "mnist": partial(_idx, ("MNIST/raw", "MNIST", "mnist"), DIGITS),
    "fashion-mnist": partial(_idx, ("FashionMNIST/raw", "FashionMNIST", "fashion-mnist"), CLOTHES),
    "svhn": _svhn,
    "cifar10": _cifar10,
    "nsynth": _nsynth,
}
