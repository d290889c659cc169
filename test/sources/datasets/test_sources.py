import gzip
import itertools
import os
import pickle
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

from lpart_ros.errors import InputError
from lpart_ros.settings import Settings
from lpart_ros.sources.datasets import open_dataset
from lpart_ros.sources.datasets.pictures import input_for, prepare
from lpart_ros.sources.datasets.streams import draw_stream
from support.inputs import tone

IMAGES = np.random.default_rng(0).integers(256, size=(3, 32, 32, 3), dtype=np.uint8)
NUMBERS = np.array([9, 0, 3], np.uint8)
PLANES = IMAGES.transpose(0, 3, 1, 2).reshape(3, -1)
BATCHES = [*(f"data_batch_{i}" for i in range(1, 6)), "test_batch"]


def write_idx(folder, suffix):
    folder.mkdir(parents=True, exist_ok=True)
    for split in ("train", "t10k"):
        for name, array in (("images-idx3", IMAGES[..., 0]), ("labels-idx1", NUMBERS)):
            data = (
                bytes([0, 0, 8, array.ndim])
                + np.array(array.shape, ">u4").tobytes()
                + array.tobytes()
            )
            (folder / f"{split}-{name}-ubyte{suffix}").write_bytes(
                gzip.compress(data) if suffix else data
            )


@pytest.mark.parametrize(
    ("name", "folder", "suffix", "first"),
    [("mnist", "MNIST/raw", "", "9"), ("fashion-mnist", "", ".gz", "Ankle boot")],
)
def test_idx_files(tmp_path, name, folder, suffix, first):
    write_idx(tmp_path / folder, suffix)
    dataset = open_dataset(name, str(tmp_path))
    assert dataset.test.labels[0] == first
    np.testing.assert_array_equal(dataset.train.read(1), IMAGES[1][..., [0, 0, 0]])


def test_svhn_files(tmp_path):
    for split in ("train", "test"):
        savemat(
            tmp_path / f"{split}_32x32.mat", {"X": np.moveaxis(IMAGES, 0, 3), "y": [[9], [10], [3]]}
        )
    dataset = open_dataset("svhn", str(tmp_path))
    assert dataset.train.labels == ["9", "0", "3"]
    np.testing.assert_array_equal(dataset.test.read(2), IMAGES[2])


@pytest.mark.parametrize("protocol", [None, 2, 5])
def test_cifar_files(tmp_path, protocol):
    for name in BATCHES:
        if protocol:
            batch = {"data": PLANES, "labels": NUMBERS.tolist()}
            (tmp_path / name).write_bytes(pickle.dumps(batch, protocol))
        else:
            np.column_stack([NUMBERS, PLANES]).tofile(tmp_path / f"{name}.bin")
    dataset = open_dataset("cifar10", str(tmp_path))
    assert (len(dataset.train), dataset.test.labels) == (15, ["truck", "airplane", "cat"])
    np.testing.assert_array_equal(dataset.train.read(4), IMAGES[1])


def test_a_cifar_pickle_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / BATCHES[0]).write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(InputError, match="damaged"):
        open_dataset("cifar10", str(tmp_path))
    assert not (tmp_path / "made").exists()


def test_nsynth_files(tmp_path):
    for split, note in (
        ("valid", "synth_lead_synthetic_000-060-100"),
        ("test", "bass_acoustic_001-024-025"),
    ):
        (folder := tmp_path / f"nsynth-{split}" / "audio").mkdir(parents=True)
        soundfile.write(folder / f"{note}.wav", tone("low", 16000), 16000)
    dataset = open_dataset("nsynth", str(tmp_path))
    assert (dataset.kind, dataset.train.labels, dataset.test.labels) == (
        "sound",
        ["synth_lead"],
        ["bass"],
    )


def test_missing_and_damaged_files_are_named(tmp_path):
    with pytest.raises(InputError, match="train-images-idx3-ubyte is not in"):
        open_dataset("mnist", str(tmp_path))
    write_idx(tmp_path, "")
    os.truncate(tmp_path / "t10k-images-idx3-ubyte", 100)
    with pytest.raises(InputError, match="damaged"):
        open_dataset("mnist", str(tmp_path))


def test_a_folder_passes_over_what_desktops_leave_in_it(colours, tmp_path):
    root = shutil.copytree(colours, tmp_path / "my [set]")
    for junk in ("train/.DS_Store", "train/red/._0.png", "train/red/Thumbs.db", "train/notes.txt"):
        (root / junk).write_text("junk")
    shutil.copytree(root / "train/blue", root / "train/red/.thumbnails")
    (root / "train/red/0.png").rename(root / "train/red/0.PNG")
    assert open_dataset(str(root)).train.labels == open_dataset(str(colours)).train.labels


def test_an_unreadable_file_is_named(colours, tmp_path):
    root = shutil.copytree(colours, tmp_path / "set")
    (root / "train/blue/0.png").write_text("junk")
    with pytest.raises(InputError, match=r"blue/0\.png"):
        open_dataset(str(root)).train.read(0)


def test_a_sound_file_is_one_sample_however_quiet_or_long(tmp_path):
    (folder := tmp_path / "train" / "hum").mkdir(parents=True)
    soundfile.write(folder / "long.wav", tone("low", 8000, 3), 8000)
    soundfile.write(folder / "quiet.wav", tone("low", 8000) / 1000, 8000)
    split, settings = open_dataset(str(tmp_path)).train, Settings()
    pictures = prepare(split, input_for(split, settings.train), settings)
    assert (len(pictures.best), np.bincount(pictures.owners).tolist()) == (2, [12, 2])
    assert pictures.examples(["hum", None]).label_count == 1


@given(count=st.integers(1, 300), rate=st.floats(0, 1), seed=st.integers(0, 99))
def test_a_stream_shows_each_sample_once_with_its_own_label(count, rate, seed):
    labels = [str(index) for index in range(count)]
    stream = draw_stream(labels, rate, seed)
    assert sorted(stream.order) == list(range(count))
    assert abs(stream.label_count - rate * count) <= 1
    assert all(kept in (None, y) for kept, y in zip(stream.labels_by_index(), labels, strict=True))


@pytest.mark.parametrize(("order", "runs"), [("by-class", [3]), ("episodes", range(4, 10))])
def test_other_orders_keep_the_same_labels(order, runs):
    labels = list("abc") * 300
    stream = draw_stream(labels, 0.1, 0, order)
    assert len(list(itertools.groupby(labels[index] for index in stream.order))) in runs
    shuffled = draw_stream(labels, 0.1, 0).reshuffled(1)
    assert stream.labels_by_index() == shuffled.labels_by_index()


def test_class_folders_with_no_split_are_trained_on_whole_and_scored_on_a_quarter(colours):
    dataset = open_dataset(str(colours / "train"))
    assert (len(dataset.train), len(dataset.test)) == (36, 0)
    split = dataset.with_test()
    assert (len(split.train), split.test.labels) == (27, sorted(["blue", "green", "red"] * 3))
    seen = {split.train.read(index).tobytes() for index in range(27)}
    assert not seen & {split.test.read(index).tobytes() for index in range(9)}


def test_a_folder_as_a_camera_and_a_desktop_leave_it(tmp_path, caplog):
    upright = np.zeros((32, 16, 3), np.uint8)
    upright[:16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # It is shown turned clockwise.
    drawing = np.zeros((2, 2, 4), np.uint8)
    drawing[0, :, 3] = 255
    (folder := tmp_path / "Train" / "Ku\u0308che 台所").mkdir(parents=True)
    (tmp_path / "Train" / "__MACOSX").mkdir()
    Image.fromarray(upright).save(tmp_path / "Train" / "__MACOSX" / "a.png")
    Image.fromarray(np.rot90(upright)).save(folder / "1 é.JPG", exif=exif)
    Image.fromarray(drawing).save(folder / "2.PNG")
    Image.fromarray(np.full((3, 5), 257 * 200, np.uint16)).save(folder / "3.Tif")
    (folder / "4.HEIC").touch()
    split = open_dataset(str(tmp_path)).train
    assert split.labels == ["Küche 台所"] * 3
    np.testing.assert_allclose(split.read(0), upright, atol=8)
    assert split.read(1)[:, 0].tolist() == [[0, 0, 0], [128, 128, 128]]
    np.testing.assert_array_equal(split.read(2), np.full((3, 5, 3), 200))
    assert "4.HEIC" in caplog.text
