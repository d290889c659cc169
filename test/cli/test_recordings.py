"""From a recording with no labels to a verdict."""

import csv

import pytest
from rosbags.highlevel import AnyReader

from lpart_ros.messages.types import header, label_message
from lpart_ros.sensors.images import Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.bags import Bag
from lpart_ros.stream.outcomes import Label
from support.inputs import START
from support.recording import footage, record, said

LESSON = ["red"] * 20 + ["green"] * 20 + ["blue"] * 20


def write(path, text):
    path.write_text(text)
    return path


@pytest.fixture
def run(lpart, colour_encoder):
    return lambda *words, **status: lpart(*words, "--encoder", colour_encoder, **status)


@pytest.fixture
def state(run, tmp_path):
    bag = record(tmp_path / "lesson", footage(LESSON))
    labels = write(tmp_path / "lesson.csv", "start,end,label\n0,2,=mug\n2,4,pen\n")
    run("run", bag, "--label-file", labels, "--state", tmp_path / "state")
    return tmp_path / "state"


@pytest.mark.parametrize("lead", [0, None, -900 * SECOND, 10**9 * SECOND])
@pytest.mark.parametrize("rows", ["0.5,2.5,mug\n2.5,4.5,pen", "2.44,mug\n2.46,pen"])
def test_a_files_times_count_from_the_bags_start_on_any_clock(run, tmp_path, lead, rows):
    entries = [said("hello", -0.5, "/chatter"), *footage(LESSON + LESSON[::20], lead)]
    bag = record(tmp_path / "bag", entries)
    lines = run("run", bag, "--label-file", write(tmp_path / "labels.csv", rows), "--json")
    assert [line["certain"] and line["label"] for line in lines[-3:]] == ["mug", "pen", False]


def test_predictions_and_events_are_written_as_csv(run, state, tmp_path):
    bag = record(tmp_path / "bag", footage(LESSON[::-1], lead=10**6 * SECOND))
    options = ["--state", state, "--frozen", "--out"]
    assert "60 predictions" in run("run", bag, *options, tmp_path / "samples.csv")
    run("run", bag, "--events", *options, tmp_path / "events.CSV")
    samples, events = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("samples.csv", "events.CSV")
    )
    assert list(samples[41].values())[:3] == ["4.1", "1001004.1", "'=mug"]
    assert [list(row.values())[:3] for row in events] == [
        ["2", "3.9", "pen"],
        ["4", "5.9", "'=mug"],
    ]
    assert "exists" in run("run", bag, *options, tmp_path / "samples.csv", status=1)
    (result,) = run("eval", bag, "--state", state, "--truth", tmp_path / "events.CSV", "--json")
    assert (result["recall"], result["mistakes"]) == (1, [])


@pytest.mark.parametrize("what", [[], ["--events"]])
def test_a_written_table_teaches_the_same_names(run, tmp_path, what):
    names = ['=1+1;@a\t"b",\r\n3,4,c', "'-time;label"]
    lesson = [*footage(LESSON + LESSON[::20]), said(names[0], 0.55), said(names[1], 2.55)]
    bag, out = record(tmp_path / "bag", lesson), tmp_path / "out.csv"
    run("run", bag, *what, "--out", out)
    lines = run("run", bag, "--label-file", out, "--json")
    assert [line["certain"] and line["label"] for line in lines[-3:-1]] == names


def test_a_files_boxes_become_the_regions_of_its_labels(tmp_path):
    labels = write(tmp_path / "boxes.csv", "time,label,x,y,width,height\n1,mug,1,2,3,4\n2,hall")
    bag = Bag(record(tmp_path / "bag", footage(LESSON)), label_file=str(labels))
    regions = [Label.from_message(message.content).region for message in bag if message.is_label]
    assert regions == [Region(1, 2, 3, 4), None]


def test_predictions_are_written_as_a_bag_that_plays_beside_the_source(run, state, tmp_path):
    bag, out = record(tmp_path / "bag", footage(LESSON)), tmp_path / "out"
    lines = run("run", bag, "--state", state, "--frozen", "--json", "--out", out)
    with AnyReader([out]) as reader:
        held = [(c.topic, t, reader.deserialize(d, c.msgtype)) for c, t, d in reader.messages()]
    predictions = [(t, m) for topic, t, m in held if topic == "/camera_learner/prediction"]
    assert [(t / SECOND, m.label) for t, m in predictions] == [
        (x["stamp"], x["label"]) for x in lines
    ]
    assert sum(topic == "/camera_learner/event" for topic, _, _ in held) == 4


def test_the_verdict_counts_what_was_found_missed_and_wrong(run, state, tmp_path):
    colours = [c for c in ("red", "blue", "green", "blue", "red", "blue") for _ in range(20)]
    bag = record(tmp_path / "bag", footage([*colours, "blue"], lead=500 * SECOND))
    rows = "start,end,label\n0,2,=MUG\n2,4,nothing\n4,6,pen\n6.5,7.5,pen\n"
    options = ["--state", state, "--frozen", "--truth", write(tmp_path / "truth.csv", rows)]
    before = {file: file.read_bytes() for file in state.iterdir()}
    (result,) = run("eval", bag, *options, "--json")
    assert {name: row["recall"] for name, row in result["classes"].items()} == {
        "=MUG": 1,
        "pen": 0.5,
    }
    assert (result["time_to_detect"], result["wrong_events_per_hour"]) == (0.2, 300)
    assert [span["coverage"] for span in result["each_span"]] == pytest.approx([0.95, 0.95, 0])
    assert result["mistakes"] == [
        {"time": 6.5, "kind": "missed", "said": None, "truth": "pen"},
        {"time": 8, "kind": "wrong", "said": "=mug", "truth": None},
    ]
    assert "8.00 s  said =mug for nothing" in run("eval", bag, *options)
    run("eval", bag, *options[:2], *options[3:])
    assert {file: file.read_bytes() for file in state.iterdir()} == before


def test_a_truth_with_boxes_scores_the_finds(run, state, tmp_path):
    bag = record(tmp_path / "bag", footage(["blue"] * 10, lead=500 * SECOND))
    rows = "time,label,x,y,width,height\n0.2,pen,1,1,4,4\n0.2,pen,9,9,4,4\n0.5,nothing\n"
    options = ["--state", state, "--frozen", "--truth", write(tmp_path / "truth.csv", rows)]
    (result,) = run("eval", bag, *options, "--json")
    assert [result["finds"][name] for name in ("frames", "boxes", "recall")] == [2, 2, 0]
    assert "finds in 2 frames" in run("eval", bag, *options)


def test_a_span_that_was_taught_is_not_scored(run, state, tmp_path):
    truth = write(tmp_path / "truth.csv", "0,1,=mug\n1,2,=mug\n2,3,pen\n3,4,pen\n")
    options = ["--state", state, "--frozen", "--truth", truth]
    assert "every span" in run("eval", tmp_path / "lesson", *options, status=1)

    bag = record(tmp_path / "bag", [*footage(LESSON * 2), said("mug", 0.55)])
    (result,) = run("eval", bag, "--truth", write(truth, "0,2,mug\n6,8,mug\n"), "--json")
    assert [result[name] for name in ("left_out", "spans", "found", "tested")] == [1, 1, 1, 20]
    assert result["mistakes"] == []


def test_a_label_within_a_span_does_not_answer_for_it(run, tmp_path):
    span = label_message("mug", START, 2 * SECOND - 1, START)
    colours = ["red", *[(225, 25, 25)] * 19]
    entries = [
        *footage(colours),
        ("/a/label_stamped", START, span.content),
        said("mug", 0.05, "/a/label"),
    ]
    (result,) = run("eval", record(tmp_path / "bag", entries), "--json")
    assert (result["tested"], result["accuracy"]) == (2, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval BAG --frozen", "no --truth"),
        ("eval BAG --truth CSV", "give --state"),
        ("eval BAG --truth CSV --state nowhere", "holds no state"),
        ("eval digits --truth CSV", "no bag"),
        ("eval BAG --order by-class", "own order"),
        ("run BAG --label-file nowhere.csv", "No such file"),
    ],
)
def test_options_that_cannot_work_are_refused(run, tmp_path, words, cause):
    files = {"BAG": record(tmp_path / "bag", footage(LESSON)), "CSV": write(tmp_path / "t", "1,a")}
    assert cause in run(*(files.get(word, word) for word in words.split()), status=1)


@pytest.mark.parametrize(
    ("rows", "found", "wrong"),
    [("1,2,=mug\n3,5,nothing\n7,8,=mug", 2, [2, 8]), ("0,9.9,nothing\n9.9,11,=mug", 0, [0])],
)
def test_a_learner_that_is_stuck_is_not_flattered(run, state, tmp_path, rows, found, wrong):
    bag = record(tmp_path / "bag", footage(["red"] * 100, lead=500 * SECOND))
    truth = write(tmp_path / "truth.csv", rows)
    (result,) = run("eval", bag, "--state", state, "--frozen", "--truth", truth, "--json")
    assert result["found"] == found
    assert [mistake["time"] for mistake in result["mistakes"] if mistake["said"]] == wrong


@pytest.mark.parametrize("pace", [0.5, 2])
def test_a_span_keeps_its_frames_on_a_clock_with_a_pace_of_its_own(run, tmp_path, pace):
    entries = footage(LESSON + LESSON[::20])
    for _, time, frame in entries:
        frame.header = header(SECOND + round(pace * (time - START)))
    labels = write(tmp_path / "labels.csv", "0,4,mug")
    lines = run("run", record(tmp_path / "bag", entries), "--label-file", labels, "--json")
    assert [line["certain"] for line in lines[-3:]] == [True, True, False]
