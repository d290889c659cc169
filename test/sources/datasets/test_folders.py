import json

import numpy as np
import pytest
import soundfile

from lpart_ros.errors import InputError
from lpart_ros.sources.datasets import open_dataset
from support.inputs import tone


def classes(root, files=""):
    """Make empty files, and return the classes of the training and the test files."""
    for name in files.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    dataset = open_dataset(str(root))
    return " ".join(dataset.train.labels), " ".join(dataset.test.labels)


@pytest.mark.parametrize(
    ("files", "train", "test"),
    [
        ("pets/cat/a.png pets/dog/a.png tools/saw/a.png", "pets/cat pets/dog tools/saw", ""),
        ("train/pets/cat/a.png train/saw/a.png val/pets/cat/a.png", "pets/cat saw", "pets/cat"),
        ("digits/0/a.png digits/1/a.png letters/a/a.png", "digits/0 digits/1 letters/a", ""),
        ("mug/day1/a.png mug/2024-05-01/a.png pen/DCIM/100CANON/a.png", "mug mug pen", ""),
        (
            "pets/cat/take1/a.png pets/cat/take2/a.png ink/pen/1/a.png",
            "ink/pen pets/cat pets/cat",
            "",
        ),
        ("mug/day1/a.png mug/day2/a.png", "mug mug", ""),
        ("day1/mug/a.png day1/pen/a.png day2/mug/a.png", "mug pen mug", ""),
        ("test1/a.png test2/a.png", "test1 test2", ""),
        ("mug/a.png mug/more/a.png pen/a.png", "mug mug pen", ""),
        ("unzipped/mug/a.png unzipped/pen/a.png", "mug pen", ""),
        ("unzipped/train/0/a.png unzipped/train/1/a.png unzipped/test/1/a.png", "0 1", "1"),
        ("mug/train/a.png mug/test/a.png pen/train/a.png", "mug pen", "mug"),
        ("training_set/mug/a.png test_set/mug/a.png", "mug", "mug"),
        ("train/mug/a.png test/a.png val/mug/a.png", "mug", "mug"),
        ("train/mug/a.png test/mug/a.png val/pen/a.png", "mug", "mug"),
        ("bus/a.png car/a.png train/a.png", "bus car train", ""),
        ("knock/a.m4a knock/b.AMR ring/a.3gp ring/b.mp4", "knock knock ring ring", ""),
        ("mug/a.jpg mug/a.mov", "mug", ""),
    ],
)
def test_each_layout_gives_its_classes(tmp_path, files, train, test):
    assert classes(tmp_path, files) == (train, test)


@pytest.mark.parametrize(
    "files",
    [
        "training/mug.1.jpg training/pen.1.jpg testing/mug.2.jpg",
        "Train/a.wav Valid/a.wav extra/a.wav",
        "train/a.jpg",
        "train/cat.1.jpg train/dog.1.jpg test1/1.jpg",
        "a.jpg b.jpg",
        "train/images/a.jpg valid/images/a.jpg",
        "images/train/a.jpg images/val/a.jpg labels/train/a.txt",
    ],
)
def test_files_with_no_class_are_refused(tmp_path, files):
    with pytest.raises(InputError, match="named after its class"):
        classes(tmp_path, files)


def test_nesting_and_loose_files_are_reported(tmp_path, caplog):
    classes(tmp_path, "mug/day1/a.png pen/a.png stray.png")
    assert "mug/day1 have the class 'mug'" in caplog.text
    assert "stray.png" in caplog.text


def test_links_are_followed_but_not_in_circles(tmp_path):
    classes(tmp_path, "elsewhere/a.png set/mug/a.png")
    (tmp_path / "set/pen").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/mug/up").symlink_to(tmp_path / "set")
    assert classes(tmp_path / "set") == ("mug pen", "")


@pytest.mark.parametrize("at_top", [True, False])
def test_an_export_of_edge_impulse_has_the_classes_of_its_index(tmp_path, at_top, caplog):
    labels = {"training/a.jpg": "mug", "training/b.jpg": "0.5", "testing/c.jpg": "mug"}
    indexes = {}
    for path, name in (labels | {"training/d.jpg": None}).items():
        split, file = path.split("/")
        label = {"type": "label", "label": name} if name else {"type": "unlabeled"}
        entry = {"path": path if at_top else file, "category": split, "label": label}
        indexes.setdefault(tmp_path if at_top else tmp_path / split, []).append(entry)
    for folder, entries in indexes.items():
        folder.mkdir(exist_ok=True)
        (folder / "info.labels").write_text(json.dumps({"version": 1, "files": entries}))
    assert classes(tmp_path, " ".join([*labels, "training/d.jpg"])) == ("mug 0.5", "mug")
    assert "d.jpg" in caplog.text
    (folder / "info.labels").write_text("[")
    with pytest.raises(InputError, match=r"info\.labels is not as"):
        classes(tmp_path)


def test_a_folders_sound_is_on_the_channel_that_carries_it_or_the_one_that_is_set(tmp_path):
    (tmp_path / "hum").mkdir()
    soundfile.write(tmp_path / "hum/a.wav", np.c_[np.zeros(8000), tone("low", 8000, 1)], 8000)
    assert open_dataset(str(tmp_path)).train.read(0).samples.any()
    assert not open_dataset(str(tmp_path), channel=0).train.read(0).samples.any()
