import signal
import subprocess

import pytest

from lpart_ros.sources.bags import Bag
from support.processes import Process, executable

QUICK = ["--set", "train.min_steps=300"]


@pytest.mark.parametrize(("preset", "encoder_labels"), [("lpart", 1348), ("glart", 135)])
def test_eval_trains_as_the_paper_did_and_counts_both_kinds_of_label(lpart, preset, encoder_labels):
    (result,) = lpart(
        "eval", "digits", "--preset", preset, "--labels", 0.1, "--trials", 2, *QUICK, "--json"
    )
    assert (result["encoder_labels"], result["stream_labels"]) == (encoder_labels, 135)
    assert (result["trials"], result["tested"]) == (2, 449)
    assert result["accuracy"] == pytest.approx(sum(run["accuracy"] for run in result["runs"]) / 2)
    assert result["accuracy"] > 0.8


@pytest.mark.parametrize("memory", ["lpart", "glart"])
def test_a_sound_file_is_scored_once(lpart, tones, tone_encoder, memory):
    (result,) = lpart(
        "eval", tones, "--encoder", tone_encoder, "--memory", memory, "--labels", 0.5, "--json"
    )
    assert (result["tested"], result["stream_labels"], result["accuracy"]) == (12, 18, 1)


def test_with_no_labels_nothing_is_right(lpart, digit_encoder):
    assert "accuracy        0.0%" in lpart(
        "eval", "digits", "--encoder", digit_encoder, "--labels", 0
    )


@pytest.mark.parametrize("source", ["colours", "tones"])
def test_from_a_folder_to_a_bag_to_an_encoder_to_predictions(lpart, request, tmp_path, source):
    bag, encoder = tmp_path / "bag", tmp_path / "new" / "encoder"
    assert "18 on /" in lpart("bag", request.getfixturevalue(source), "--labels", 0.5, "--out", bag)
    small = [
        "--set",
        "train.min_steps=120",
        "--set",
        "train.channels=8",
        "--set",
        "train.batch_size=16",
    ]
    assert "and 18 labels" in lpart("train", bag, "--out", encoder, *small)
    lines = lpart("run", bag, "--encoder", encoder, "--json")
    assert list(lines[0]) == [
        *(
            "stamp",
            "label",
            "confidence",
            "certain",
            "entropy",
            "scarcity",
            "novelty",
            "node",
            "scores",
            "label_id",
        )
    ]
    assert lines[0]["label"] is None
    assert len({line["label"] for line in lines[len(lines) // 2 :]}) == 3
    assert lpart("run", bag, "--encoder", encoder).count("taught") == 18
    assert {
        line["node"] for line in lpart("run", bag, "--encoder", encoder, "--frozen", "--json")
    } == {-1}


def test_eval_on_a_bag_predicts_before_it_learns(lpart, colours, colour_encoder, tmp_path):
    lpart("bag", colours, "--labels", 1, "--out", tmp_path / "bag")
    (result,) = lpart("eval", tmp_path / "bag", "--encoder", colour_encoder, "--json")
    assert result["accuracy"] == 33 / 36  # The first of each class cannot be known.
    (thinned,) = lpart(
        "eval", tmp_path / "bag", "--encoder", colour_encoder, "--labels", 0.25, "--json"
    )
    assert (thinned["tested"], thinned["stream_labels"]) == (36, 9)
    (untrained,) = lpart("eval", tmp_path / "bag", "--set", "train.min_steps=20", "--json")
    assert (untrained["encoder_labels"], untrained["stream_labels"]) == (0, 36)


def test_a_bag_can_be_thinned(lpart, colours, tmp_path):
    lpart("bag", colours, "--labels", 1, "--out", tmp_path / "all")
    lpart("bag", tmp_path / "all", "--labels", 0.25, "--out", tmp_path / "some")
    assert (len(Bag(tmp_path / "some")), Bag(tmp_path / "some").label_count) == (45, 9)


def test_nothing_is_overwritten_unasked(lpart, tmp_path):
    (tmp_path / "mine").write_text("precious")
    assert "exists" in lpart("bag", "digits", "--out", tmp_path / "mine", status=1)
    assert "--force" in lpart("train", "digits", "--out", tmp_path / "mine", status=1)
    assert (tmp_path / "mine").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("", "lpart --help"),
        ("eval digits --labels 5", "from 0 to 1"),
        ("eval digits --preset best", "one of"),
        ("eval digits --device tpu", "auto, cpu"),
        ("eval digits --set memory", "NAME=VALUE"),
        ("eval digits --encoder missing", "lpart train"),
        ("eval mnist", "root"),
        ("eval nowhere", "give digits"),
        ("run nowhere", "no bag"),
    ],
)
def test_an_error_is_one_line_with_the_remedy(lpart, arguments, remedy):
    assert remedy in lpart(*arguments.split(), status=1)


def test_an_encoder_for_the_other_sense_is_refused(lpart, tone_encoder):
    assert "encodes sound" in lpart("eval", "digits", "--encoder", tone_encoder, status=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_training_quietly_and_leaves_no_file(tmp_path, number):
    process = Process(
        "lpart", "train", "digits", "--out", tmp_path / "e", "--set", "train.epochs=9999"
    )
    assert process.wait_for("training").stop(number) == 128 + number
    assert "Traceback" not in process.output
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_a_run_quietly(lpart, digit_encoder, tmp_path):
    lpart("bag", "digits", "--out", tmp_path / "bag")
    command = [executable("lpart"), "run", tmp_path / "bag", "--encoder", digit_encoder, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b'"stamp"' in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("seen", "count"), [("all", 1348), ("stream", 135), ("none", 0)])
def test_the_encoders_labels_can_be_chosen(lpart, seen, count):
    options = ["--labels", 0.1, "--encoder-labels", seen, "--set", "train.min_steps=5"]
    (result,) = lpart("eval", "digits", "--preset", "lpart", *options, "--json")
    assert (result["encoder_labels"], result["stream_labels"]) == (count, 135)


def test_arlet_runs_in_one_pass_or_two_and_leaves_an_encoder(lpart, tmp_path):
    options = ["digits", "--preset", "arlet", "--labels", 0.1, "--set", "train.min_steps=200"]
    lpart("train", *options, "--out", tmp_path / "encoder")
    (one,) = lpart("eval", *options, "--json")
    (two,) = lpart("eval", *options, "--set", "arlet.passes=2", "--json")
    (kept,) = lpart("eval", *options, "--encoder", tmp_path / "encoder", "--json")
    assert (
        0.5 < min(one["accuracy"], two["accuracy"]) < kept["accuracy"]
    )  # `train` makes more passes.
    assert one["encoder_labels"] == two["encoder_labels"] == 135


def test_run_reports_each_known_sound_once(lpart, tones, tone_encoder, tmp_path):
    lpart("bag", tones, "--labels", 1, "--out", tmp_path / "bag")
    options = ["--encoder", tone_encoder, "--set", "events.release=0.5", "--events", "--json"]
    events = lpart("run", tmp_path / "bag", *options)
    assert list(events[0]) == ["stamp", "label", "began", "confidence", "duration"]
    assert [event["began"] for event in events] == [True, False] * (len(events) // 2)
    assert 28 <= len(events) // 2 <= 33  # The first of each of the three classes is unknown.
