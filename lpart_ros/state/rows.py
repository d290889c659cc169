"""Label records to and from the rows of a state's database."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

import numpy as np

from lpart_ros.arrays import Floats
from lpart_ros.errors import InputError
from lpart_ros.recognition.media import Clip, Frame
from lpart_ros.recognition.records import Capture, LabelInfo, LabelRecord
from lpart_ros.sensors.images import Region

PLAIN = ("id", "name", "time", "robot", "stamp", "frame_id")
"""The fields of a label that are stored as they are."""
COLUMNS = ", ".join([*PLAIN, "region", "region_given"])
COUNT = "(SELECT count(*) FROM captures WHERE label = id)"


def insert_label(database: sqlite3.Connection, record: LabelRecord) -> None:
    """Add a label with its captures."""
    values = [*(getattr(record, name) for name in PLAIN), _text(record.region), record.region_given]
    database.execute(f"INSERT INTO labels ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    if record.vectors is not None:
        set_vectors(database, record.id, record.vectors, record.encoder)
    insert_captures(database, record.id, record.captures)


def insert_captures(
    database: sqlite3.Connection, label_id: str, captures: Iterable[Capture]
) -> None:
    """Add captures to a label."""
    rows = [
        (label_id, one.role, one.stamp, _text(one.region), _layout(one.media), one.media.data)
        for one in captures
    ]
    database.executemany("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?)", rows)


def set_vectors(database: sqlite3.Connection, label_id: str, vectors: Floats, encoder: str) -> None:
    """Replace a label's cached vectors."""
    values = encoder, len(vectors), vectors.astype("<f4").tobytes(), label_id
    query = "UPDATE labels SET encoder = ?, vector_count = ?, vectors = ? WHERE id = ?"
    database.execute(query, values)


def set_region(database: sqlite3.Connection, label_id: str, region: Region | None) -> None:
    """Replace the region that a label is taken to name."""
    database.execute("UPDATE labels SET region = ? WHERE id = ?", [_text(region), label_id])


def read_labels(database: sqlite3.Connection) -> dict[str, LabelInfo]:
    """Return the labels that are not removed, by id and oldest first."""
    query = f"SELECT {COLUMNS}, {COUNT} FROM labels WHERE removed IS NULL ORDER BY number"
    return {row[0]: LabelInfo(**_fields(row)) for row in database.execute(query)}


def read_record(database: sqlite3.Connection, label_id: str) -> LabelRecord:
    """Return all of one label that is not removed."""
    query = (
        f"SELECT {COLUMNS}, {COUNT}, encoder, vector_count, vectors FROM labels "
        "WHERE id = ? AND removed IS NULL"
    )
    if not (row := database.execute(query, [label_id]).fetchone()):
        raise no_label(label_id)
    *info, encoder, count, data = row
    query = "SELECT role, stamp, region, layout, media FROM captures WHERE label = ? ORDER BY rowid"
    try:
        captures = tuple(
            Capture(role, stamp, _media(json.loads(layout), media), _region(region))
            for role, stamp, region, layout, media in database.execute(query, [label_id])
        )
        vectors = np.frombuffer(data, "<f4").reshape(count, -1) if count else None
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"its record is damaged ({error})") from None
    return LabelRecord(**_fields(info), captures=captures, vectors=vectors, encoder=encoder)


def no_label(label_id: str) -> InputError:
    """Return the error for an unknown id."""
    return InputError(f"there is no label with the id {label_id[:40]!r}")


def _fields(row: Iterable[Any]) -> dict[str, Any]:
    *plain, region, given, count = row
    others = {"region": _region(region), "region_given": bool(given), "capture_count": count}
    return dict(zip(PLAIN, plain, strict=True)) | others


def _text(region: Region | None) -> str | None:
    return json.dumps([int(side) for side in astuple(region)]) if region else None


def _region(text: str | None) -> Region | None:
    return Region(*json.loads(text)) if text else None


def _layout(media: Frame | Clip) -> str:
    if isinstance(media, Frame):
        return json.dumps({"scene": astuple(media.scene), "size": media.size}, default=int)
    return json.dumps({"span": media.span, "windows": media.windows}, default=float)


def _media(layout: dict[str, Any], data: bytes) -> Frame | Clip:
    if "scene" in layout:
        return Frame(data, Region(*layout["scene"]), tuple(layout["size"]))
    return Clip(data, tuple(layout["span"]), tuple(layout["windows"]))
