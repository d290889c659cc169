import shutil
import sqlite3
import tracemalloc
from contextlib import closing, suppress

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lpart_ros.errors import InputError
from lpart_ros.messages.types import frame_message
from lpart_ros.sensors.images import decode_image
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag, is_bag
from lpart_ros.sources.bags.examples import bag_examples
from support.formats import audio_data, audio_info, sound_bytes
from support.inputs import COLOURS, PERIOD, START, tone
from support.recording import footage, record, said

KINDS = [
    ("bag", None),
    ("bag", "LZ4"),
    ("bag", "BZ2"),
    *((storage, mode) for storage in ("mcap", "db3") for mode in (None, "FILE", "MESSAGE")),
    ("mcap", "STORAGE"),
]
NOISE = np.random.default_rng(0).integers(256, size=(200, 48, 48, 3), dtype=np.uint8)


def noise(count=200):
    times = range(START, START + count * PERIOD, PERIOD)
    return [("/eye", t, frame_message(NOISE[n % 200], t).content) for n, t in enumerate(times)]


def only_file(path):
    return path if path.is_file() else next(f for f in path.iterdir() if f.suffix != ".yaml")


def frames(path):
    return np.array([decode_image(message.content) for message in Bag(path)])


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_every_kind_of_bag_gives_its_frames_and_labels(tmp_path, storage, compression, caplog):
    labels = [
        said(name, n / 10 + 0.01, "/r2/camera_learner/label") for n, name in enumerate(COLOURS)
    ]
    path = record(tmp_path / "run", [*footage(COLOURS), *labels], storage, compression)
    for source in (path, only_file(path)):
        bag = Bag(source)
        assert (bag.topic, bag.label_topics, len(bag)) == ("/camera", [labels[0][0]], 6)
        assert bag_examples(bag, Settings(), 1, 0).labels == list(COLOURS)
        assert is_bag(str(source))
    assert not caplog.text


@pytest.mark.parametrize(("storage", "compression"), KINDS)
@pytest.mark.parametrize("tail", [b"", bytes(100_000)], ids=["cut", "zeroed"])
def test_a_bag_that_was_cut_off_gives_what_it_holds(tmp_path, storage, compression, tail, caplog):
    path = record(tmp_path / "run", noise(), storage, compression)
    data = only_file(path).read_bytes()
    only_file(path).write_bytes(data[: round(0.9 * len(data))] + tail)
    if path.is_dir():
        (path / "metadata.yaml").unlink()
    held = frames(path)[:-1]
    assert len(held) >= 125
    np.testing.assert_array_equal(held[:150], NOISE[: len(held)][:150])
    assert "is not whole" in caplog.text
    assert is_bag(str(path))


def test_messages_that_were_left_in_the_write_ahead_log_are_read(tmp_path):
    path = record(tmp_path / "run", noise(5), "db3")
    with closing(sqlite3.connect(only_file(path), isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 1e9, data FROM messages"
        )
        shutil.copytree(path, tmp_path / "crashed")
    assert len(frames(tmp_path / "crashed")) == 10


@pytest.mark.parametrize("storage", ["mcap", "db3", "bag"])
def test_a_split_bag_is_read_in_the_order_of_time(tmp_path, storage, caplog):
    (folder := tmp_path / "50% run #2?").mkdir()
    for number in range(11):
        part = record(tmp_path / f"part{number}", noise(22)[2 * number :][:2], storage)
        only_file(part).rename(folder / f"run_{number}.{storage}")
    if storage != "bag":
        names = sorted(file.name for file in folder.iterdir())
        listing = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
        (folder / "metadata.yaml").write_text(yaml.dump(listing))
    np.testing.assert_array_equal(frames(folder), NOISE[:22])
    assert not caplog.text
    (folder / f"run_10.{storage}").write_bytes(b"")
    assert len(frames(folder)) == 20
    assert f"run_10.{storage}" in caplog.text


def test_an_old_bag_with_no_type_definitions_is_read(tmp_path):
    path = record(tmp_path / "run", noise(3), "db3")
    with closing(sqlite3.connect(only_file(path))) as database, database:
        database.executescript("DROP TABLE message_definitions; DROP TABLE schema")
    np.testing.assert_array_equal(frames(path), NOISE[:3])


@pytest.mark.parametrize("storage", ["mcap", "db3", "bag"])
def test_ten_times_the_bag_takes_no_more_memory(tmp_path, storage):
    def peak(count):
        path = record(tmp_path / str(count), noise(count), storage)
        tracemalloc.start()
        try:
            assert sum(1 for _ in Bag(path)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(400) + 1e6 > peak(4000)


def test_several_candidates_are_listed(tmp_path):
    cameras = [*footage(["red"], topic="/left"), *footage(["red"], topic="/right")]
    labels = [said("mug", 1, topic) for topic in ("/a/label", "/b/label", "/chatter")]
    path = record(tmp_path / "bag", cameras + labels)
    with pytest.raises(InputError, match="name one of /left, /right"):
        Bag(path)
    with pytest.raises(InputError, match="no image or sound topic /rear"):
        Bag(path, "/rear")
    with pytest.raises(InputError, match="name one of /a/label, /b/label as"):
        Bag(path, "left")
    assert Bag(path, "left", "/chatter").label_topics == ["/chatter"]


def test_the_sound_learners_labels_are_not_put_on_frames(tmp_path):
    path = record(tmp_path / "bag", [*footage(["red"]), said("bell", 1, "/sound_learner/label")])
    assert Bag(path).label_topics == []


@pytest.mark.parametrize("storage", ["mcap", "bag"])
def test_a_format_that_was_stated_late_holds_from_the_start(tmp_path, storage):
    stereo = np.c_[tone("low", 48000), tone("high", 48000)]
    chunks = audio_data(sound_bytes(stereo, "F32LE"))
    entries = [("/mic/audio", START + n, chunk) for n, chunk in enumerate(chunks)]
    entries += [("/other/audio_info", START + 1000, audio_info("U8"))]
    entries += [("/mic/audio_info", START + 2000, audio_info("F32LE", 48000, 2))]
    messages = [message.content for message in Bag(record(tmp_path / "run", entries, storage))]
    assert {(message.sample_rate, message.channels) for message in messages} == {(48000, 2)}
    np.testing.assert_array_equal(np.concatenate([m.samples for m in messages]), stereo.ravel())


def test_what_is_not_a_usable_bag_is_refused(tmp_path):
    (tmp_path / "junk.bag").write_bytes(b"\xff\x00 junk")
    record(tmp_path / "blind", [said("mug", 0)])
    for name, cause in [
        ("junk.bag", "cannot be read"),
        ("no", "no bag"),
        ("blind", "holds /camera_learner/label"),
    ]:
        with pytest.raises(InputError, match=cause):
            Bag(tmp_path / name)


def test_a_damaged_message_costs_only_itself(tmp_path, caplog):
    path = record(tmp_path / "bag", noise(9), "db3")
    with closing(sqlite3.connect(only_file(path))) as database, database:
        database.execute("UPDATE messages SET data = substr(data, 1, 60) WHERE id = 4")
    assert len(list(Bag(path))) == 8
    assert "passed over 1 messages: their bytes" in caplog.text


@pytest.fixture(scope="module", params=["mcap", "db3", "bag"])
def small_file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "run"
    file = only_file(record(path, footage(COLOURS), request.param))
    return file, file.read_bytes()


@given(place=st.floats(0, 1), junk=st.binary(min_size=1, max_size=12), is_cut=st.booleans())
def test_any_damage_gives_messages_or_a_refusal(small_file, place, junk, is_cut):
    file, data = small_file
    start = int(place * len(data))
    file.write_bytes(data[:start] + junk + (b"" if is_cut else data[start + len(junk) :]))
    with suppress(InputError):
        assert len(list(Bag(file))) <= 3


def test_files_that_overlap_in_time_are_played_together(tmp_path):
    record(tmp_path / "camera.bag", footage(COLOURS), "bag")
    record(tmp_path / "labels.bag", [said("pen", 0.15), said("cat", 0, "/detector/labels")], "bag")
    assert bag_examples(Bag(tmp_path), Settings(), 1, 0).labels == [None, "pen", None]
