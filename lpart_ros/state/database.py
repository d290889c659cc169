"""The SQLite file of a state: its format, and opening it."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path

from lpart_ros.errors import StateError, UnwritableError, one_line

FORMAT = 3
APPLICATION = int.from_bytes(b"LPRT", "big")
SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE labels (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE NOT NULL,
    name TEXT NOT NULL,
    time REAL NOT NULL,
    robot TEXT NOT NULL DEFAULT '',
    stamp INTEGER NOT NULL DEFAULT 0,
    frame_id TEXT NOT NULL DEFAULT '',
    region TEXT,
    region_given INTEGER NOT NULL DEFAULT 0,
    removed REAL, -- When it was removed, if it was.
    encoder TEXT NOT NULL DEFAULT '',
    vector_count INTEGER NOT NULL DEFAULT 0,
    vectors BLOB
);
CREATE TABLE captures (
    label TEXT NOT NULL REFERENCES labels (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    region TEXT,
    layout TEXT NOT NULL,
    media BLOB NOT NULL
);
CREATE TABLE edits (
    change INTEGER NOT NULL,
    robot TEXT NOT NULL,
    undone INTEGER NOT NULL, -- 0, or its place in the order of undoing.
    label TEXT NOT NULL REFERENCES labels (id) ON DELETE CASCADE,
    old TEXT,
    new TEXT
);
CREATE TABLE erased (time REAL PRIMARY KEY); -- When each erased label had been given.
CREATE INDEX captures_by_label ON captures (label);
CREATE INDEX edits_by_label ON edits (label);
CREATE INDEX edits_by_change ON edits (change);
CREATE INDEX edits_by_undone ON edits (undone);
"""


def create() -> sqlite3.Connection:
    """Return an empty database in memory."""
    database = _configure(sqlite3.connect(":memory:", check_same_thread=False))
    database.executescript(SCHEMA)
    with database:
        begin_lineage(database)
    return database


def copy(database: sqlite3.Connection, path: Path | None = None) -> sqlite3.Connection:
    """Copy a database to a new file, or else to a private one that ends with the connection."""
    target = sqlite3.connect(path or "", check_same_thread=False)
    database.backup(target, pages=1000)
    return _configure(target)


def facts(database: sqlite3.Connection) -> dict[str, str]:
    """Return what a state says of itself."""
    return dict(database.execute("SELECT name, value FROM facts"))


def set_facts(database: sqlite3.Connection, values: Mapping[str, str]) -> None:
    """Set some facts."""
    database.executemany("REPLACE INTO facts VALUES (?, ?)", values.items())


def set_given(database: sqlite3.Connection, count: int) -> None:
    """Set how many labels the state was ever given. That number keeps new ids unique."""
    database.execute("DELETE FROM sqlite_sequence")
    database.execute("INSERT INTO sqlite_sequence VALUES ('labels', ?)", [count])


def format_of(database: sqlite3.Connection) -> int:
    """Return the format's number."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def begin_lineage(database: sqlite3.Connection) -> None:
    """Make every snapshot so far invalid. A snapshot names the lineage that it belongs to."""
    database.execute("DELETE FROM facts WHERE name = 'merged'")
    set_facts(database, {"lineage": uuid.uuid4().hex})


def connect_to_copy(path: Path) -> sqlite3.Connection:
    """Open a private copy, in which a commit that was cut off can be undone."""
    with tempfile.TemporaryDirectory() as folder:
        for file in path.parent.glob(f"{path.name}*"):
            shutil.copyfile(file, Path(folder, file.name))
        database = _connect(Path(folder, path.name))
        database.execute("PRAGMA writable_schema = ON")  # Lets a file that was cut short be read.
        database.execute("PRAGMA user_version")
    return database


def open_database(path: Path, write: bool, check: bool) -> sqlite3.Connection:
    """Open a state's database, if it is of a known format and, with `check`, whole."""
    stuck = path.with_name(f"{path.name}-journal").exists() and not os.access(path, os.W_OK)
    if stuck and write:
        raise unwritable(path.parent, OSError("it is read-only"))
    try:
        database = connect_to_copy(path) if stuck else _connect(path)
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise sqlite3.DatabaseError("it does not begin as a state does")
        check_format(format_of(database), path)
        for table in ("facts", "labels"):
            database.execute(f"SELECT * FROM {table}").fetchall()
        if check and (fault := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(fault)
    except sqlite3.Error as error:
        _refuse_if_busy(path.parent, error)
        raise StateError(
            f"{path} cannot be read ({one_line(error)[:80]}), and is left as it is. `lpart state "
            f"recover {path.parent} NEW` saves the labels that are whole, and all that the memory "
            "knew at its last save"
        ) from None
    return _configure(database)


def _configure(database: sqlite3.Connection) -> sqlite3.Connection:
    # With a rollback journal, EXTRA is what makes a commit outlast a power cut.
    for pragma in ("synchronous = EXTRA", "foreign_keys = ON", "secure_delete = ON"):
        database.execute(f"PRAGMA {pragma}")
    return database


def unwritable(folder: Path, error: Exception) -> UnwritableError:
    """Return the error for a write that failed."""
    _refuse_if_busy(folder, error)
    return UnwritableError(
        f"labels are not being saved: {folder} cannot be written to ({one_line(error)}); "
        "make room, or choose another state_dir"
    )


def _refuse_if_busy(folder: Path, error: Exception) -> None:
    if "database is locked" in str(error):
        raise StateError(f"another program is busy with {folder}; try again") from None


def _connect(path: Path) -> sqlite3.Connection:
    """Open a file that exists. Even a reader may have to undo a commit that was cut off."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    database = sqlite3.connect(address, uri=True, check_same_thread=False)
    database.execute("PRAGMA trusted_schema = OFF")
    return database


def check_format(version: int, path: Path) -> None:
    """Refuse what a later release wrote."""
    if version > FORMAT:
        raise StateError(
            f"{path} is from a newer lpart_ros, and is left as it is; upgrade this one"
        )
