"""Makes a new state from what is left of a damaged one."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lpart_ros.errors import StateError
from lpart_ros.recognition.records import LabelRecord
from lpart_ros.state import changes, database, erasing, migration, rows
from lpart_ros.state.folders import LABELS, MEMORY, holds_state, new_state

Row = tuple[Any, ...]
MAX_BLIND = 100_000  # Rows that are tried in vain before a table counts as ended.


def recover(damaged: Path, folder: Path) -> str:
    """Make a new state of all that can be read. The damaged one is not changed."""
    if not holds_state(damaged):
        raise StateError(f"{damaged} holds no state")
    salvaged, is_whole = _salvage(damaged)
    facts, snapshot = database.facts(salvaged), None
    with suppress(OSError, StateError):
        snapshot = migration.read_any_snapshot(damaged / MEMORY)
    if snapshot and facts.get("lineage") not in (None, snapshot["facts"]["lineage"]):
        snapshot = None
    saved = {
        label_id: LabelRecord(id=label_id, name=name, time=time)
        for label_id, name, _, time in (snapshot["labels"] if snapshot else ())
    }

    with closing(salvaged):
        with salvaged:
            if snapshot:
                database.set_facts(salvaged, snapshot["facts"] | facts)
            else:
                database.begin_lineage(salvaged)
            held = {label_id for (label_id,) in salvaged.execute("SELECT id FROM labels")}
            removed = erasing.removal_times(salvaged)
            for label in saved.values():
                # This may bring back a label whose removal was lost with its row.
                if not (is_whole or label.id in held or label.time in removed):
                    changes.add(salvaged, label)
            erasing.erase_removed(salvaged)
            migration.rescue_vectors(salvaged, damaged / MEMORY)
            _drop_lost(salvaged, saved)
        labels = rows.read_labels(salvaged)
        if not labels or "encoder" not in database.facts(salvaged):
            raise StateError(f"no label can be read from {damaged}; see if backups/ holds a copy")
        with new_state(folder) as partial:
            database.copy(salvaged, partial / LABELS).close()
            if snapshot:
                shutil.copyfile(damaged / MEMORY, partial / MEMORY)
                erasing.clean_snapshot(partial, labels)
    bare = sum(not label.capture_count for label in labels.values())
    return (
        f"{folder} holds {len(labels) - bare} whole labels, and {bare} more that only the memory "
        f"knows; the memory {'was recovered' if snapshot else 'is lost'}"
    )


def _drop_lost(salvaged: sqlite3.Connection, saved: Collection[str]) -> None:
    """Delete the labels of which nothing is left."""
    query = (
        "SELECT id FROM labels WHERE NOT vector_count AND id NOT IN (SELECT label FROM captures)"
    )
    lost = [row for row in salvaged.execute(query).fetchall() if row[0] not in saved]
    salvaged.executemany("DELETE FROM labels WHERE id = ?", lost)


def _salvage(folder: Path) -> tuple[sqlite3.Connection, bool]:
    """Return a database of the rows that can be read, and whether those include every label."""
    salvaged, is_old, is_whole = database.create(), False, False
    with salvaged:
        salvaged.execute("DELETE FROM facts")
    with suppress(sqlite3.Error), closing(database.connect_to_copy(folder / LABELS)) as damaged:
        database.check_format(database.format_of(damaged), folder / LABELS)
        if is_old := 0 < database.format_of(damaged) < database.FORMAT:
            salvaged = sqlite3.connect(":memory:")
            salvaged.executescript(migration.OLD_SCHEMA)
        others = ["samples"] if is_old else ["captures", "edits", "erased"]
        for table in ("facts", "labels", *others):
            failures = sum(not _insert(salvaged, table, row) for row in _rows(damaged, table))
            is_whole = not failures if table == "labels" else is_whole
    salvaged.commit()
    return migration.upgraded(salvaged, folder / MEMORY) if is_old else salvaged, is_whole


def _insert(salvaged: sqlite3.Connection, table: str, row: Row) -> bool:
    with suppress(sqlite3.Error):
        salvaged.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        return True
    return False


def _rows(damaged: sqlite3.Connection, table: str) -> Iterator[Row]:
    """Yield a table's rows, and an empty one for each that cannot be read."""
    damaged.execute(f"SELECT * FROM {table} LIMIT 0")
    query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    last = blind = 0
    while blind < MAX_BLIND:
        try:
            if not (row := damaged.execute(query, [last]).fetchone()):
                return
            last, blind = max(row[0], last + 1), 0
            yield row[1:]
        except sqlite3.Error:
            last, blind = last + 1, blind + 1
            yield ()
