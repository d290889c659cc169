"""Reads a bag's file from its first byte, for when its index is missing or of no use.

Each scanner yields what is whole, and then raises if the file is not.
"""

from __future__ import annotations

import bz2
import sqlite3
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from rosbags.typesys.msg import normalize_msgtype

MAX_RECORD = 1 << 30  # A damaged length must not ask for more memory than this.
MCAP_FOOTER, MCAP_SCHEMA, MCAP_CHANNEL, MCAP_MESSAGE, MCAP_CHUNK = range(2, 7)
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"
DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"zstd": lambda: zstandard.ZstdDecompressor().decompressobj(),
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}


class Topic(NamedTuple):
    """A topic's name and type, and whether its messages are serialised as in ROS 1."""

    name: str
    type: str
    ros1: bool = False


Record = tuple[Topic, int, bytes]
"""A message's topic, time and bytes. Those of a topic that is not wanted may be left out."""


def scan_mcap(path: Path, wanted: Collection[str]) -> Iterator[Record]:
    """Yield an MCAP file's messages."""
    types: dict[int, str] = {}
    topics: dict[int, Topic] = {}

    def records(source: BinaryIO, in_chunk: bool) -> Iterator[Record]:
        while (head := source.read(9)) or not in_chunk:
            kind, length = struct.unpack("<BQ", head)
            body = BytesIO(data := source.read(min(length, MAX_RECORD)))
            if kind == MCAP_CHUNK:
                body.seek(28)
                compression = _sized(body)
                body.seek(8, 1)
                yield from records(_decompressed(compression, body.read()), in_chunk=True)
            if len(data) < length or not kind:
                raise EOFError
            if kind == MCAP_SCHEMA:
                (number,) = struct.unpack("<H", body.read(2))
                types[number] = normalize_msgtype(_sized(body).decode())
            elif kind == MCAP_CHANNEL:
                number, schema = struct.unpack("<HH", body.read(4))
                name, encoding = _sized(body).decode(), _sized(body)
                topics[number] = Topic(name, types.get(schema, ""), encoding == b"ros1")
            elif kind == MCAP_MESSAGE:
                number, _, time, _ = struct.unpack("<HIQQ", body.read(22))
                yield topics[number], time, body.read() if topics[number].name in wanted else b""
            elif kind == MCAP_FOOTER:
                return

    with path.open("rb") as file:
        file.seek(8)
        yield from records(file, in_chunk=False)


def scan_ros1(path: Path, wanted: Collection[str]) -> Iterator[Record]:
    """Yield a ROS 1 bag's messages."""
    topics: dict[bytes, Topic] = {}

    def records(source: BinaryIO) -> Iterator[Record]:
        while not isinstance(source, BytesIO) or source.tell() < source.getbuffer().nbytes:
            header = _fields(_sized(source))
            if header[b"op"] == ROS1_CHUNK:
                (length,) = struct.unpack("<I", source.read(4))
                data = source.read(min(length or MAX_RECORD, MAX_RECORD))  # 0: it is still open.
                yield from records(_decompressed(header[b"compression"], data))
                continue
            data = _sized(source)
            if header[b"op"] == ROS1_CONNECTION:
                kind = normalize_msgtype(_fields(data)[b"type"].decode())
                topics[header[b"conn"]] = Topic(header[b"topic"].decode(), kind, ros1=True)
            elif header[b"op"] == ROS1_MESSAGE:
                topic, (seconds, rest) = (
                    topics[header[b"conn"]],
                    struct.unpack("<II", header[b"time"]),
                )
                yield topic, seconds * 10**9 + rest, data if topic.name in wanted else b""

    with path.open("rb") as file:
        file.readline()
        yield from records(file)


def scan_sqlite(path: Path, wanted: Collection[str]) -> Iterator[Record]:
    """Yield a .db3 file's messages, and those that wait in its write-ahead log."""
    mode = "mode=ro" if has_log(path) else "immutable=1"
    uri = f"{path.absolute().as_uri()}?{mode}"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Else a file that is too short is refused.
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {number: Topic(name, kind) for number, name, kind in rows}
        numbers = ", ".join(str(int(n)) for n, topic in topics.items() if topic.name in wanted)
        for number, time, data in database.execute(
            f"SELECT topic_id, timestamp, CASE WHEN topic_id IN ({numbers}) THEN data END "
            "FROM messages ORDER BY id"
        ):
            yield topics[number], time, data or b""


def has_log(path: Path) -> bool:
    """Return whether SQLite has left messages beside a file."""
    log = path.with_name(f"{path.name}-wal")
    return log.exists() and log.stat().st_size > 0


def _sized(source: BinaryIO) -> bytes:
    (length,) = struct.unpack("<I", source.read(4))
    if len(data := source.read(min(length, MAX_RECORD))) < length:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    source, fields = BytesIO(header), {}
    while source.tell() < len(header):
        name, _, fields[name] = _sized(source).partition(b"=")
    return fields


def _decompressed(compression: bytes, data: bytes) -> BytesIO:
    """Return as much of a chunk as its bytes give."""
    plain = compression in (b"", b"none")
    return BytesIO(data if plain else DECOMPRESSORS[compression]().decompress(data))
