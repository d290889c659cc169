"""Reads the states of formats 1 and 2.

They kept each sample at the encoder's input size, a box as two such pictures, and a snapshot with
no parts. Its `spotter` was the only record of where a thing lay in a frame with no box.
"""

from __future__ import annotations

import io
import logging
import shutil
import sqlite3
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy
import soundfile
from numpy.typing import NDArray
from scipy import ndimage

from lpart_ros.arrays import Floats, Grid, Tree, unit
from lpart_ros.errors import StateError
from lpart_ros.recognition.media import Clip, Frame
from lpart_ros.recognition.records import Capture, LabelRecord
from lpart_ros.recognition.vectors import MEMORY_PART
from lpart_ros.sensors.images import Region, decode_file, size_of, stated_size
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import SoundSettings
from lpart_ros.state import changes, database, folders, rows
from lpart_ros.state.facts import CHOICES
from lpart_ros.state.snapshot import damaged_snapshot, read_snapshot, saved_memory

OLD_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE labels (number INTEGER PRIMARY KEY AUTOINCREMENT, id UNIQUE, name NOT NULL, time);
CREATE TABLE samples (label, stamp, vector, media);
"""
DEFAULT_ENCODERS = ("74db03ff0c5ad8b7", "06066c7d96875ae2")  # Their identities in format 2.
REMOVED = "removed "  # This and a removed label's time made the name of a fact.
CONTEXT = 2.2  # The side of a box's surroundings, for the box's own.
VIEWS = 3  # The samples of a label that the spotter took.

Mask = NDArray[np.bool_]

log = logging.getLogger(__name__)


def is_old(connection: sqlite3.Connection) -> bool:
    """Return whether a database has an older format."""
    return database.format_of(connection) < database.FORMAT


def back_up(old: sqlite3.Connection, folder: Path) -> None:
    """Copy an older state as it is, so that the release that wrote it can open the copy."""
    with folders.new_backup(folder) as backup, folders.new_state(backup) as partial:
        with suppress(FileNotFoundError):
            shutil.copyfile(folder / folders.MEMORY, partial / folders.MEMORY)
        database.copy(old, partial / folders.LABELS).close()
    log.warning(
        "upgrading %s to format %d; the old state is in %s", folder, database.FORMAT, backup
    )


def read_any_snapshot(path: Path) -> Tree:
    """Return a snapshot in the present format. Of an older one, only the memory is kept."""
    snapshot = read_snapshot(path)
    try:
        database.check_format(snapshot["format"], path)
        if "parts" in snapshot:
            return snapshot
        tree = {name: t for name, t in snapshot["learner"].items() if name in ("memory", "arlet")}
        return {
            "format": database.FORMAT,
            "facts": snapshot["facts"],
            "labels": [[label_id, name, None, 0] for label_id, name in snapshot["labels"]],
            "parts": {MEMORY_PART: {"version": 1, "tree": tree}},
        }
    except (AttributeError, KeyError, TypeError) as error:
        raise damaged_snapshot(path, error) from None


def upgraded(old: sqlite3.Connection, snapshot: Path) -> sqlite3.Connection:
    """Return a private database of the present format, with all that an older one holds."""
    facts, new = database.facts(old), database.create()
    erased = [[float(name.removeprefix(REMOVED))] for name in facts if name.startswith(REMOVED)]
    facts = {name: value for name, value in facts.items() if not name.startswith(REMOVED)}
    if facts.get("encoder") in DEFAULT_ENCODERS:
        facts[CHOICES] = "{}"
    masks: dict[str, list[Mask | None]] = {}
    with suppress(OSError, StateError, LookupError):  # A start reports a damaged snapshot.
        if spotter := read_snapshot(snapshot)["learner"]["spotter"]:
            masks = _masks(spotter)
    with new:
        new.execute("DELETE FROM facts")
        database.set_facts(new, facts)
        new.executemany("REPLACE INTO erased VALUES (?)", erased)
        for label_id, name, time in old.execute(
            "SELECT id, name, time FROM labels ORDER BY number"
        ):
            label = LabelRecord(id=label_id, name=name, time=time, encoder=facts.get("encoder", ""))
            query = "SELECT stamp, vector, media FROM samples WHERE label = ? ORDER BY rowid"
            record = _record(label, old.execute(query, [label_id]).fetchall())
            changes.add(new, _placed(record, masks.get(label_id, [])))
        for (given,) in old.execute("SELECT seq FROM sqlite_sequence").fetchall():
            database.set_given(new, given)
        rescue_vectors(new, snapshot)
    return new


def rescue_vectors(connection: sqlite3.Connection, path: Path) -> None:
    """Give the labels whose records were lost the vectors that the saved memory has for them."""
    if bare := connection.execute("SELECT id FROM labels WHERE NOT vector_count").fetchall():
        with suppress(OSError, StateError):
            snapshot = read_any_snapshot(path)
            memory = saved_memory(snapshot)
            for (label_id,) in bare:
                if len(vectors := memory.taught_vectors(label_id)):
                    rows.set_vectors(connection, label_id, vectors, snapshot["facts"]["encoder"])


def _record(label: LabelRecord, samples: list[tuple[int, bytes, bytes]]) -> LabelRecord:
    captures, vectors = [], []
    for stamp, vector, media in samples:
        with suppress(ValueError, LookupError, RuntimeError, safetensors.SafetensorError):
            captures.append(_capture(stamp, media))
        vectors.append(np.frombuffer(vector, "<f4"))
    if captures and captures[0].region:  # A box's vector was made in another way.
        label = replace(label, region=captures[0].region, region_given=True)
    elif vectors:
        label = replace(label, vectors=np.array(vectors))
    return replace(label, stamp=samples[0][0] if samples else 0, captures=tuple(captures))


def _capture(stamp: int, media: bytes) -> Capture:
    if media.startswith(b"fLaC"):  # One window, centred on the hop that ended at the stamp.
        length = soundfile.info(io.BytesIO(media)).duration
        hop = min(SoundSettings().hop, length)
        clip = Clip(media, ((length - hop) / 2, (length + hop) / 2), (length / 2,))
        return Capture("named", stamp - round((length + hop) / 2 * SECOND), clip)
    if media[8:9] == b"{":  # A safetensors file.
        box = safetensors.numpy.load(media)
        region = Region(*box["region"].tolist())
        return Capture("named", stamp, _box_frame(box, region), region)
    size = stated_size(np.frombuffer(media, np.uint8))
    return Capture("named", stamp, Frame(media, Region(0, 0, *size), size))


def _box_frame(box: Tree, region: Region) -> Frame:
    """Return a box's surroundings, enlarged, with the sharper picture of the box pasted in."""
    context = decode_file(box["context"])
    width, height = size_of(context)
    scale = CONTEXT * max(region.width / width, region.height / height)
    window = Region.around(*region.centre, scale * width, scale * height)
    size = window.x + window.width, window.y + window.height  # The frame's was not kept.
    larger = round(CONTEXT * width), round(CONTEXT * height)
    pixels = np.asarray(cv2.resize(context, larger, interpolation=cv2.INTER_CUBIC), np.uint8)
    inner = region.mapped(window, Region(0, 0, *larger))
    crop = cv2.resize(decode_file(box["box"]), (inner.width, inner.height))
    pixels[inner.y : inner.y + inner.height, inner.x : inner.x + inner.width] = crop
    scene = window.within(size)
    inside = scene.mapped(window, Region(0, 0, *larger)).within(larger)
    return Frame(Frame.of(inside.cut(pixels)).data, scene, size)


def _masks(spotter: Tree) -> dict[str, list[Mask | None]]:
    """Return, for each view of each label, the patches of its thing if that was located."""
    centre, axes = spotter["scenery"]["whitening"]
    templates = {name: parts for name, parts, *_ in spotter["templates"]}
    masks: dict[str, list[Mask | None]] = {}
    for name, views in spotter["views"]:
        for grid, label_id, merit in views:
            # A template's parts are copies of the best patches of each view that shows the thing.
            own = [parts for parts in templates.get(name, ()) if (grid == parts[0]).all(-1).any()]
            mask = _mask(grid, own[0], merit, centre, axes) if own else None
            masks.setdefault(label_id, []).append(mask)
    return masks


def _mask(grid: Grid, parts: Grid, merit: Floats | None, centre: Floats, axes: Floats) -> Mask:
    """Return the patches around the best part that had appeared, or that are like the parts."""
    if merit is None:
        patches, thing = (unit((one.astype(np.float32) - centre) @ axes) for one in (grid, parts))
        merit = patches @ thing.mean(0)
    score, best = merit.reshape(grid.shape[:2]), (grid == parts[0]).all(-1)
    blobs, _ = ndimage.label(best | (score >= (np.median(score) + score.max()) / 2))
    return np.asarray(blobs == blobs[best][0])


def _placed(record: LabelRecord, masks: list[Mask | None]) -> LabelRecord:
    """Give a label's captures their regions. The spotter's views were its first samples.

    Where the spotter had dropped some of those, it is not known which are left, and none is used.
    """
    if record.region_given or not masks or len(masks) != min(len(record.captures), VIEWS):
        return record
    captures = list(record.captures)
    for number, mask in enumerate(masks):
        if mask is not None:
            box = Region(*cv2.boundingRect(mask.astype(np.uint8)))
            region = box.mapped(Region(0, 0, *mask.shape[::-1]), captures[number].frame.scene)
            captures[number] = replace(captures[number], region=region)
    return replace(record, region=captures[0].region, captures=tuple(captures))
