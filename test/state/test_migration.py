"""States of format 2, as a release wrote them."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from lpart_ros.messages.types import audio_message, frame_message
from lpart_ros.sensors.images import Region
from lpart_ros.state import LabelStore
from lpart_ros.state.folders import LABELS, MEMORY
from support.inputs import PERIOD, PITCHES, START, silence, tone
from support.keeping import contents
from support.recording import record
from support.tabletop import BACKGROUNDS, FIRST, LATER, SIDE, tabletop

BOX = "x", "y", "width", "height"
RELEASED = Path(__file__).parent / "released" / "format-2"
ANSWERS = json.loads((RELEASED / "answers.json").read_text())
"""The release's events for three new tones. For `things`, its certain names for the ball, and then
the sign, at (450, 340), (90, 40) and (400, 100) on the three backgrounds; then for those alone."""


def copied(name, tmp_path):
    return shutil.copytree(RELEASED / name, tmp_path / name)


def records(state):
    with closing(LabelStore(state)) as store:
        return [store.record(label_id) for label_id in store.labels()]


def test_sounds_are_known_as_before_and_only_a_writer_upgrades_the_files(lpart, tmp_path):
    rng, state = np.random.default_rng(1), copied("sounds", tmp_path)
    parts = [[silence(8000, 0.8), tone(n, 8000, rng=rng), silence(8000, 1.8)] for n in PITCHES]
    chunks = np.concatenate([part for three in parts for part in three]).reshape(-1, 800, 1)
    times = [START + number * PERIOD for number in range(len(chunks))]
    messages = [audio_message(x, 8000, t, "", t) for x, t in zip(chunks, times, strict=True)]
    bag = record(tmp_path / "bag", [("/ear", one.time, one.content) for one in messages])

    def events(*options):
        lines = lpart("run", bag, "--state", state, "--events", "--json", *options)
        return [line["label"] for line in lines if line["began"]]

    before = contents(state)
    assert (events("--frozen"), contents(state)) == (ANSWERS["sounds"], before)
    assert events() == events("--frozen") == ANSWERS["sounds"]
    (backup,) = (state / "backups").iterdir()
    assert (backup / MEMORY).read_bytes() == before[state / MEMORY]
    assert (backup / LABELS).read_bytes()[60:64] == b"\0\0\0\2"  # The format.
    lpart("state", "relearn", state, "--preset", "default")
    assert events("--frozen") == ANSWERS["sounds"]


def test_a_box_becomes_a_frame_with_its_region():
    frame, boxes = FIRST
    for label in records(RELEASED / "boxes"):
        (capture,) = label.captures
        assert (label.region, label.region_given) == (boxes[label.name], True)
        kept = label.region.cut(capture.frame.whole())
        assert cv2.absdiff(kept, label.region.cut(frame)).mean() < 12


@pytest.mark.parametrize("is_damaged", [False, True])
def test_the_places_that_the_spotter_had_found_are_kept(lpart, tmp_path, is_damaged):
    state = copied("things", tmp_path)
    if is_damaged:
        lpart("state", "recover", state, state := tmp_path / "recovered")
    corners = [(250, 250), (150, 100), (400, 260)]
    for label, corner in zip(records(state), corners, strict=True):
        found = label.region.mapped(label.captures[0].frame.scene, Region(0, 0, 640, 480))
        assert not label.region_given
        assert Region(*corner, SIDE, SIDE).holds(*found.centre)
        assert 0.7 * SIDE < found.width < 1.7 * SIDE


def test_boxes_are_found_as_before(lpart, tmp_path):
    bag = record(tmp_path / "bag", [("/camera", START, frame_message(LATER[0], START).content)])
    lines = lpart("run", bag, "--state", copied("boxes", tmp_path), "--frozen", "--find", "--json")
    found = {line["label"]: Region(*(line[key] for key in BOX)) for line in lines}
    assert found.keys() == {label.name for label in records(RELEASED / "boxes")}
    assert all(box.iou(LATER[1][name]) > 0.6 for name, box in found.items())


def test_the_spotters_things_are_named_wherever_they_were_named_rightly(lpart, tmp_path):
    corners = [(450, 340), (90, 40), (400, 100)]
    shown = [(n, {name: at}) for name in ("ball", "sign") for n, at in enumerate(corners)]
    frames = [tabletop(n, **things)[0] for n, things in shown] + BACKGROUNDS[:3]
    times = [START + 20 * number * PERIOD for number in range(len(frames))]
    entries = [
        ("/camera", t, frame_message(x, t).content) for x, t in zip(frames, times, strict=True)
    ]
    bag, state = record(tmp_path / "bag", entries), copied("things", tmp_path)
    lines = lpart("run", bag, "--state", state, "--frozen", "--json")
    truths = ["ball"] * 3 + ["sign"] * 3 + [None] * 3
    for line, before, truth in zip(lines, ANSWERS["things"], truths, strict=True):
        assert (line["label"] if line["certain"] else None) in (
            truth,
            truth if before == truth else None,
        )


def test_purge_reaches_the_backup_of_the_old_format(lpart, tmp_path):
    state = copied("things", tmp_path)
    lpart("state", "forget", state, "ball")
    lpart("state", "purge", state)
    assert not any(b'"ball' in data or b"ballA" in data for data in contents(state).values())
    (backup,) = (state / "backups").iterdir()
    assert [label.name for label in records(backup)] == ["sign"]
