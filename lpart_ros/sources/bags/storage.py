"""The files of a bag, whole or cut off."""

from __future__ import annotations

import heapq
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
import zstandard
from rosbags import rosbag1, rosbag2

from lpart_ros.errors import InputError, one_line
from lpart_ros.sources.bags.scanning import (
    Record,
    Topic,
    has_log,
    scan_mcap,
    scan_ros1,
    scan_sqlite,
)

SUFFIXES = (".mcap", ".db3", ".bag", ".active", ".zstd")
METADATA = "metadata.yaml"
SCANNERS = {b"\x89MCAP0\r\n": scan_mcap, b"SQLite f": scan_sqlite, b"#ROSBAG ": scan_ros1}
ZSTD = b"\x28\xb5\x2f\xfd"

log = logging.getLogger(__name__)


class Part:
    """One file: how many messages each topic has, and their first and last time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.counts: Counter[Topic] = Counter()
        self.start, self.end = 2**63, 0
        self.fault = ""
        with self._plain() as file:
            self._scan = SCANNERS.get(_magic(file))
            self._is_indexed = bool(self._scan) and not has_log(file) and self._read_index(file)
            if not self._is_indexed:
                self._survey(file)

    def read(self, names: Collection[str]) -> Iterator[Record]:
        """Yield some topics' messages, as far as they can be read."""
        if not any(count for topic, count in self.counts.items() if topic.name in names):
            return
        with self._plain() as file:
            try:
                for topic, time, data in self._records(file, names):
                    if topic.name in names:
                        yield topic, time, data
            except Exception as error:  # Each storage and compression library has its own errors.
                if not self.fault:
                    log.warning("the rest of %s cannot be read: %s", self.path, one_line(error))

    def _records(self, file: Path, names: Collection[str]) -> Iterator[Record]:
        if self._is_indexed:
            with self._reader(file) as reader:
                chosen = [c for c in reader.connections if c.topic in names]
                yield from (
                    (self._topic(c), time, data) for c, time, data in reader.messages(chosen)
                )
        elif self._scan:
            yield from self._scan(file, names)
        else:
            raise InputError("it is not MCAP, SQLite or a ROS 1 bag")

    def _reader(self, file: Path) -> Any:
        return (rosbag1 if self._scan is scan_ros1 else rosbag2).Reader(file)

    def _topic(self, connection: Any) -> Topic:
        return Topic(connection.topic, connection.msgtype, self._scan is scan_ros1)

    def _read_index(self, file: Path) -> bool:
        with suppress(Exception), self._reader(file) as reader:
            for connection in reader.connections:
                self.counts[self._topic(connection)] += connection.msgcount
            self.start, self.end = reader.start_time, reader.end_time
            return True
        return False

    def _survey(self, file: Path) -> None:
        try:
            for topic, time, _ in self._records(file, ()):
                self.counts[topic] += 1
                self.start, self.end = min(self.start, time), max(self.end, time)
        except Exception as error:
            self.fault = str(error) if isinstance(error, InputError) else "it is cut off or damaged"

    @contextmanager
    def _plain(self) -> Iterator[Path]:
        """Give the file itself or, if it is compressed as a whole, a temporary copy that is not."""
        if not _magic(self.path).startswith(ZSTD):
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="lpart_ros-") as folder:
            plain = Path(folder, self.path.stem)
            with (
                zstandard.open(self.path) as source,
                plain.open("wb") as target,
                suppress(zstandard.ZstdError),
            ):
                shutil.copyfileobj(source, target)
            yield plain


def open_parts(path: Path) -> list[Part]:
    """Return a bag's files that hold messages, oldest first, and warn of what is amiss."""
    if not path.exists():
        raise InputError(f"there is no bag at {path}")
    if path.name == METADATA:
        path = path.parent
    files, faults = _listed(path) if path.is_dir() else ([path], [])
    parts = [Part(file) for file in files]
    faults += [f"{part.path.name}: {part.fault}" for part in parts if part.fault]
    parts = sorted((part for part in parts if part.counts), key=lambda part: part.start)
    if not parts:
        raise InputError(
            f"{path} cannot be read as a bag: {(faults or ['it holds no messages'])[-1]}"
        )
    if faults:
        count = sum(sum(part.counts.values()) for part in parts)
        log.warning("%s is not whole (%s); using its %d messages", path, "; ".join(faults), count)
    return parts


def read_parts(parts: Sequence[Part], names: Collection[str]) -> Iterator[Record]:
    """Yield some topics' messages in order. Only files that overlap in time are open together."""
    groups: list[list[Part]] = []
    for part in parts:
        if not groups or part.start >= max(other.end for other in groups[-1]):
            groups.append([])
        groups[-1].append(part)
    for group in groups:
        yield from heapq.merge(*(part.read(names) for part in group), key=lambda record: record[1])


def bag_files(folder: Path) -> list[Path]:
    """Return the bag files in a folder. One that was being compressed counts once."""
    files = [
        f for f in sorted(folder.glob("[!.]*")) if f.suffix.lower() in SUFFIXES and f.is_file()
    ]
    return [file for file in files if file.with_suffix("") not in files]


def unpacked(data: bytes) -> bytes:
    """Return a ROS 2 message that a bag may have compressed by itself."""
    if not data.startswith(ZSTD):
        return data
    return bytes(zstandard.ZstdDecompressor().decompressobj().decompress(data))


def _listed(folder: Path) -> tuple[list[Path], list[str]]:
    try:
        stated = yaml.safe_load((folder / METADATA).read_bytes())["rosbag2_bagfile_information"]
        files = [folder / Path(name).name for name in stated["relative_file_paths"]]
    except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
        files = bag_files(folder)  # A recorder writes its metadata last.
        is_ros1 = all(file.suffix in (".bag", ".active") for file in files)
        return files, [] if is_ros1 else [f"it has no usable {METADATA}"]
    missing = [f"{file.name} is missing" for file in files if not file.exists()]
    return [file for file in files if file.exists()] or bag_files(folder), missing


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)
