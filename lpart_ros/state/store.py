"""The labels of a state. They are the truth: all else is made to agree with them."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lpart_ros.errors import InputError, StateError
from lpart_ros.memory.checks import Spellings
from lpart_ros.recognition.records import Capture, LabelInfo, LabelRecord
from lpart_ros.sensors.images import Region
from lpart_ros.state import changes, database, erasing, folders, migration, rows
from lpart_ros.state.changes import Edit
from lpart_ros.state.folders import LABELS, MEMORY, holds_state

RETENTION = 7 * 24 * 3600  # Seconds for which a removed label can be brought back.


class LabelStore:
    """Each change is on the disk when its call returns. A correction says what it did."""

    def __init__(
        self,
        folder: Path | None = None,
        write: bool = False,
        create: bool = False,
        check: bool = False,
    ) -> None:
        """Open a state. With no folder, it is empty, can be written to, and stays in memory.

        With `create`, a state that is not there is empty, and a writer makes it. A writer, or a
        reader that is asked to `check`, first reads the whole file for damage.
        """
        self.folder, self.is_writer = folder, write or folder is None
        self._lock: int | None = None
        if folder is None:
            self._database = database.create()
            return
        if folder.exists() and not folder.is_dir():
            raise StateError(f"{folder} is a file; a state is a folder")
        if not (create or holds_state(folder)):
            raise StateError(f"{folder} holds no state; `lpart run --state` or a node makes one")
        try:
            if write:
                self._open_to_write(folder)
            else:
                self._open_to_read(folder, check)
        except BaseException:
            self._unlock()
            raise

    def close(self) -> None:
        """Let another writer in."""
        self._database.close()
        self._unlock()

    def facts(self) -> dict[str, str]:
        """Return what the state says of itself, such as its encoder."""
        return database.facts(self._database)

    def labels(self) -> dict[str, LabelInfo]:
        """Return the labels by their ids, oldest first."""
        return rows.read_labels(self._database)

    def record(self, label_id: str) -> LabelRecord:
        """Return all of one label."""
        return rows.read_record(self._database, label_id)

    def classes(self) -> dict[str, int]:
        """Return how often each name was taught."""
        return dict(Counter(label.name for label in self.labels().values()))

    def given(self) -> int:
        """Return how many labels it was ever given."""
        query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence"
        return int(self._database.execute(query).fetchone()[0])

    def removal_times(self) -> set[float]:
        """Return the `time` of each label that was removed, which a merge must not bring back."""
        return erasing.removal_times(self._database)

    def size(self) -> int:
        """Return its bytes on the disk, without its backups."""
        paths = [self.folder / LABELS, self.folder / MEMORY] if self.folder else []
        return sum(path.stat().st_size for path in paths if path.exists())

    def snapshot_version(self) -> tuple[int, int] | None:
        """Return something that changes with each save: an inode, and a time in nanoseconds."""
        with suppress(FileNotFoundError):
            status = self.folder and (self.folder / MEMORY).stat()
            return (status.st_ino, status.st_mtime_ns) if status else None
        return None

    def set_facts(self, facts: Mapping[str, str]) -> None:
        """Set some facts."""
        with self.transaction() as connection:
            database.set_facts(connection, facts)

    def add(self, record: LabelRecord) -> None:
        """Keep a new label."""
        with self.transaction() as connection:
            changes.add(connection, record)

    def extend(self, label_id: str, captures: Sequence[Capture]) -> None:
        """Add captures to a label. They are removed and restored with it."""
        with self.transaction() as connection:
            rows.insert_captures(connection, label_id, captures)

    def revise(self, regions: Mapping[str, Region | None]) -> None:
        """Keep what some labels are now taken to name."""
        with self.transaction() as connection:
            for label_id, region in regions.items():
                rows.set_region(connection, label_id, region)

    def remove(self, label_id: str, robot: str = "") -> str:
        """Remove one label."""
        if not (label := self.labels().get(label_id.strip())):
            raise rows.no_label(label_id.strip())
        self._change([Edit(label.id, label.name, None)], robot)
        return f"removed the label {label.id} of {label.name!r}"

    def rename(self, old: str, new: str, robot: str = "") -> str:
        """Rename a class. If the new name is another class's, the two become one."""
        old, ids = self._find(old)
        others = [name for name in self.classes() if name != old]
        if (new := Spellings(others).spell(new)) != old:
            self._change([Edit(label_id, old, new) for label_id in ids], robot)
        return f"merged {old!r} into {new!r}" if new in others else f"renamed {old!r} to {new!r}"

    def forget(self, name: str, robot: str = "") -> str:
        """Remove all labels of a class."""
        name, ids = self._find(name)
        self._change([Edit(label_id, name, None) for label_id in ids], robot)
        return f"forgot {name!r}, which had {len(ids)} label{'s' * (len(ids) > 1)}"

    def undo(self, robot: str = "") -> str:
        """Reverse the last change, or a robot's own last change."""
        with self.transaction() as connection:
            return changes.undo(connection, robot)

    def redo(self, robot: str = "") -> str:
        """Reverse the last undo."""
        with self.transaction() as connection:
            return changes.redo(connection, robot)

    def expire(self) -> None:
        """Erase the labels that were removed over `RETENTION` ago."""
        with self.transaction() as connection:
            erasing.erase_removed(connection, before=time.time() - RETENTION)

    def purge(self) -> str:
        """Erase every removed label for good, from the snapshot and the backups too."""
        with self.transaction() as connection:
            count = erasing.erase_removed(connection)
        report = f"erased {count} removed label{'s' * (count != 1)}"
        if self.folder:
            with self._writing():
                unread = erasing.clean_files(self.folder, self.labels(), self.removal_times())
            if unread:
                raise StateError(
                    f"{report}, but not from what cannot be read; to finish, delete "
                    + " and ".join(map(str, unread))
                )
        return f"{report} for good"

    def pause(self, paused: bool) -> str:
        """Stop or resume learning, for this run and the next."""
        self.set_facts({"paused": "yes" if paused else ""})
        return "learning is paused" if paused else "learning goes on"

    def reset(self) -> str:
        """Empty the state, and keep a copy."""
        backup = self.back_up()
        with self.transaction() as connection:
            erasing.erase_removed(connection)
            connection.execute("DELETE FROM labels")
            connection.execute("DELETE FROM facts WHERE name != 'paused'")
            database.begin_lineage(connection)
        self.drop_snapshot()
        return "the state is empty" + (f"; what it held is in {backup}" if backup else "")

    def drop_snapshot(self) -> None:
        """Delete the snapshot."""
        if self.folder:
            (self.folder / MEMORY).unlink(missing_ok=True)

    def back_up(self) -> Path | None:
        """Copy the state into a new folder within its own, if it has one."""
        if not self.folder:
            return None
        self.heal()
        with self._writing(), folders.new_backup(self.folder) as backup:
            self.copy(backup)
        return backup

    def copy(self, folder: Path) -> str:
        """Copy the state without its removed labels, even while a node writes to it."""
        with folders.new_state(folder) as partial:
            # The snapshot goes first: labels that are newer are replayed, but not the reverse.
            if self.folder:
                with suppress(FileNotFoundError):
                    shutil.copyfile(self.folder / MEMORY, partial / MEMORY)
            with closing(database.copy(self._database, partial / LABELS)) as copy:
                with copy:
                    erasing.erase_removed(copy)
                labels = rows.read_labels(copy)
            with suppress(StateError):  # A damaged snapshot is copied as it is.
                erasing.clean_snapshot(partial, labels)
        return f"copied {len(labels)} labels to {folder}"

    def in_memory(self) -> LabelStore:
        """Return a private copy that has no folder."""
        store = LabelStore()
        store._database = database.copy(self._database)
        return store

    @property
    def is_deleted(self) -> bool:
        """Whether the labels' file has been deleted under this writer."""
        return bool(self._lock is not None and self.folder and not (self.folder / LABELS).exists())

    def heal(self) -> None:
        """If the labels' file has been deleted, write it again from the open connection."""
        if self._lock is None or not self.folder:
            return
        with self._writing():
            if (path := self.folder / LABELS).exists():
                if not os.path.samestat(path.stat(), self._file):
                    raise StateError(f"{path} has been replaced; restart to use the new one")
                return
            if not (self.folder.exists() and os.path.samestat(self.folder.stat(), self._locked)):
                self._take_lock(self.folder)
            self._write_anew(self.folder, self._database)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Make changes that are committed together, or not at all."""
        self.heal()
        with self._writing(), self._database:
            yield self._database

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise database.unwritable(self.folder or Path(), error) from None

    def _change(self, edits: Sequence[Edit], robot: str) -> None:
        with self.transaction() as connection:
            changes.make(connection, edits, robot)

    def _find(self, name: str) -> tuple[str, list[str]]:
        """Return a class's own spelling, and its labels' ids."""
        name = Spellings(self.classes()).spell(name)
        if not (ids := [label.id for label in self.labels().values() if label.name == name]):
            raise InputError(f"there is no class {name!r}")
        return name, ids

    def _open_to_read(self, folder: Path, check: bool) -> None:
        if not holds_state(folder):
            self._database = database.create()
        else:
            self._database = database.open_database(folder / LABELS, False, check)
            if migration.is_old(self._database):
                with closing(self._database) as old:
                    self._database = migration.upgraded(old, folder / MEMORY)
        self._database.execute("PRAGMA query_only = ON")

    def _open_to_write(self, folder: Path) -> None:
        with self._writing():
            self._take_lock(folder)
            folders.clear_leftovers(folder)
            if not holds_state(folder):
                self._write_anew(folder, database.create())
                return
            self._connect(folder)
            if migration.is_old(self._database):
                with closing(self._database) as old:
                    migration.back_up(old, folder)
                    self._write_anew(folder, migration.upgraded(old, folder / MEMORY))
        self.expire()

    def _write_anew(self, folder: Path, source: sqlite3.Connection) -> None:
        """Make a database the state's file, and go on with that."""
        with folders.staging(folder) as partial:
            database.copy(source, partial / LABELS).close()
        source.close()
        self._connect(folder)

    def _connect(self, folder: Path) -> None:
        self._database = database.open_database(folder / LABELS, write=True, check=True)
        self._file = (folder / LABELS).stat()

    def _take_lock(self, folder: Path) -> None:
        lock = folders.lock(folder)
        self._unlock()
        self._lock, self._locked = lock, os.fstat(lock)

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
