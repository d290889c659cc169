"""States through the command line, with real encoders."""

import json
import shutil
from pathlib import Path

import pytest

from support.keeping import contents

RELEASED = Path(__file__).parent / "released"


def answers(lpart, bag, state, *options):
    lines = lpart("run", bag, "--state", state, "--frozen", "--json", *options)
    return [line["label"] for line in lines]


def labels(lpart, state):
    return lpart("state", "show", state, "--json")[0]["labels"]


@pytest.fixture
def bag(lpart, colours, tmp_path):
    lpart("bag", colours, "--labels", 0.25, "--out", tmp_path / "bag")
    return tmp_path / "bag"


def test_a_state_is_taught_from_a_bag_and_corrected(lpart, bag, tmp_path, colour_encoder):
    state, options = tmp_path / "my state?#é", ("--preset", "glart", "--encoder", colour_encoder)
    assert "holds no state" in lpart("run", bag, "--state", state, "--frozen", *options, status=1)
    lpart("run", bag, "--state", state, *options)
    before, counts = contents(state), labels(lpart, state)
    first = answers(lpart, bag, state, *options)
    assert (sum(counts.values()), contents(state)) == (9, before)
    assert [first.count(name) for name in counts] == [12] * 3

    assert "renamed" in lpart("state", "rename", state, "RED", "x'); DROP TABLE labels;--")
    assert "merged" in lpart("state", "rename", state, "green", "Blue")
    merged = answers(lpart, bag, state, *options)
    assert (merged.count("blue"), merged.count("x'); DROP TABLE labels;--")) == (24, 12)
    lpart("state", "forget", state, "blue")
    oldest = lpart("state", "show", state, "--ids", "--json")[0]["ids"][0]["id"]
    assert oldest in lpart("state", "show", state, "--ids")
    lpart("state", "remove", state, oldest)
    assert "no label with the id" in lpart("state", "remove", state, oldest, status=1)
    assert "no class 'blue'" in lpart("state", "forget", state, "blue", status=1)
    assert f"saved {counts['red'] - 1} labels" in lpart("state", "save", state, *options)
    lpart("state", "pause", state)
    assert "lpart state resume" in lpart("run", bag, "--state", state, *options, status=1)
    assert "blue" not in answers(lpart, bag, state, *options)


@pytest.mark.parametrize(("source", "kind"), [("colours", "colour"), ("tones", "tone")])
def test_relearn_moves_a_state_to_another_encoder(lpart, request, tmp_path, source, kind):
    bag, state = tmp_path / "bag", tmp_path / "state"
    lpart("bag", request.getfixturevalue(source), "--labels", 0.3, "--out", bag)
    old = "--preset", "lpart", "--encoder", request.getfixturevalue(f"{kind}_encoder")
    lpart("run", bag, "--state", state, *old)
    before, counts = answers(lpart, bag, state, *old), labels(lpart, state)
    assert "lpart state relearn" in lpart("run", bag, "--state", state, status=1)
    lpart("state", "relearn", state, "--preset", "default")
    after = answers(lpart, bag, state)
    assert sum(a == b for a, b in zip(before, after, strict=True)) > 0.9 * len(before)
    assert labels(lpart, state) == counts
    (backup,) = (state / "backups").iterdir()
    assert answers(lpart, bag, backup, *old) == before


def test_arlet_keeps_its_weights_and_rehearses_no_label_that_was_taken_back(lpart, tmp_path):
    bag, state, options = tmp_path / "bag", tmp_path / "state", ("--preset", "arlet")
    lpart("bag", "digits", "--labels", 0.1, "--out", bag)
    live = [line["label"] for line in lpart("run", bag, "--state", state, "--json", *options)]
    again = answers(lpart, bag, state, *options)
    assert sum(a == b for a, b in zip(live[-50:], again[-50:], strict=True)) > 35

    lpart("state", "forget", state, "7")
    lpart("state", "rename", state, "1", "one")
    lpart("bag", "digits", "--labels", 0, "--out", tmp_path / "more")
    last = lpart("run", tmp_path / "more", "--state", state, "--json", *options)[-1]
    assert set(last["scores"]) == {*"02345689", "one"}


@pytest.mark.parametrize(
    ("version", "preset"),
    sorted((path.parent.name, path.stem) for path in RELEASED.glob("*/*.yaml")),
)
def test_what_a_release_stored_still_opens(lpart, bag, tmp_path, monkeypatch, version, preset):
    monkeypatch.chdir(shutil.copytree(RELEASED / version, tmp_path / version))
    options = "--preset", f"{preset}.yaml"
    found = answers(lpart, bag, preset, *options)
    recorded = json.loads(Path("answers.json").read_text())[preset]  # By the release: initials.
    assert sum(label[0] == then for label, then in zip(found, recorded, strict=True)) >= 34
    assert sum(labels(lpart, preset).values()) == 3
    lpart("state", "undo", preset)
    lpart("run", bag, "--state", preset, *options)
    assert sum(labels(lpart, preset).values()) == 2 + 9
