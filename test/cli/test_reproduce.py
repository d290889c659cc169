import json

import cv2
import pytest

from lpart_ros.evaluation.papers import published
from support.inputs import write_classes

FIGURES = {
    "lpart": ["figure-1", "figure-2", "forgetting"],
    "arlet": ["figure-2", "figure-3", "forgetting"],
}


@pytest.mark.parametrize("paper", FIGURES)
def test_a_quick_run_writes_everything_and_resumes_to_the_same_results(lpart, tmp_path, paper):
    command = ["reproduce", paper, "--quick", "--out", tmp_path]
    printed = lpart(*command, "--jobs", 2)
    assert "Nearest class mean" in printed
    assert (tmp_path / "tables.md").read_text() in printed
    for figure in FIGURES[paper]:
        assert cv2.imread(str(tmp_path / f"{paper}-{figure}.png")).std() > 10
    results = (tmp_path / "results.json").read_text()
    table = json.loads(results)["table"]
    if paper == "lpart":
        cells = [table[seen]["digits"]["0.05"]["lpart"] for seen in ("all", "stream")]
        assert [(c["encoder_labels"], c["stream_labels"]) for c in cells] == [(600, 30), (30, 30)]
    else:
        cells = [table["digits"]["0.1"][name] for name in ("arlet", "arlet-one-pass", "vae-glart")]
        assert {(c["encoder_labels"], c["stream_labels"]) for c in cells} == {(60, 60)}
    assert min(cell["accuracy"] for cell in cells) > 0.3

    trials = sorted((tmp_path / "trials").glob("*/*_*.json"))
    for lost in trials[::5]:
        lost.unlink()
    kept = {path: path.stat().st_mtime_ns for path in trials if path.exists()}
    lpart(*command, "--jobs", 1)
    assert (tmp_path / "results.json").read_text() == results
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert "another --out" in lpart(*command, "--set", "train.margin=3", status=1)


def test_a_substitute_is_named_and_stands_beside_the_papers_figures(lpart, tmp_path):
    write_classes(tmp_path / "nsynth", "sound")
    options = ["--root", tmp_path, "--sets", "nsynth", "--encoder-labels", "all", "--trials", 1]
    printed = lpart(
        "reproduce", "lpart", "--quick", *options, "--jobs", 1, "--out", tmp_path / "out"
    )
    assert "nsynth (substitute)" in printed
    assert "| 36 / 13 |" in printed  # The paper's number of labels, not its share.
    assert all(f"({figure})" in printed for figure in published.LPART["nsynth"]["lpart"])


def test_missing_data_is_reported_before_anything_runs(lpart, tmp_path):
    assert "is not in" in lpart(
        "reproduce", "arlet", "--root", tmp_path, "--out", tmp_path / "o", status=1
    )
    assert not (tmp_path / "o").exists()
