"""States of format 2, as a release wrote them."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from lpart_ros.messages.types import audio_message
from lpart_ros.sensors.images import Region
from lpart_ros.state import LabelStore
from lpart_ros.state.folders import LABELS, MEMORY
from support.inputs import PERIOD, PITCHES, START, silence, tone
from support.keeping import contents
from support.recording import record
from support.tabletop import FIRST, SIDE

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


def test_purge_reaches_the_backup_of_the_old_format(lpart, tmp_path):
    state = copied("things", tmp_path)
    lpart("state", "forget", state, "ball")
    lpart("state", "purge", state)
    assert not any(b'"ball' in data or b"ballA" in data for data in contents(state).values())
    (backup,) = (state / "backups").iterdir()
    assert [label.name for label in records(backup)] == ["sign"]
