"""A bag to scrub through, and the file of its labels."""

from __future__ import annotations

import logging
import os
import shutil
import tempfile
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from lpart_ros.arrays import Pixels
from lpart_ros.console.protocol import Json
from lpart_ros.encoders.inputs import WhisperInput
from lpart_ros.errors import InputError, LpartError, one_line
from lpart_ros.sensors.images import encode_file
from lpart_ros.sensors.sound import Sound
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.sources.bags import Bag
from lpart_ros.sources.bags.clock import Clock
from lpart_ros.sources.label_files import Span, write_spans
from lpart_ros.stream.clock import StreamClock
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.sound_feed import SoundFeed
from lpart_ros.stream.views import preview, spectrogram

STEP = SECOND // 10  # The least time between two frames that are kept.
END_MARGIN = SECOND // 1000  # The time from a span's last frame to its end.
EAR = WhisperInput.lasting(1.0, 80)

log = logging.getLogger(__name__)


class BagAnnotator:
    """Keeps small pictures in a temporary file, since a bag can only be read in order.

    Times are nanoseconds from the bag's start. Each change to the labels is saved at once.
    """

    def __init__(self, bag: Bag, labels: Path) -> None:
        self.name = bag.path.absolute().name
        self._bag, self._labels = bag, labels
        self._spans = bag.read_spans(str(labels)) if labels.exists() else []
        self._is_theirs = labels.exists()
        self._film = tempfile.TemporaryFile()  # noqa: SIM115
        self._frames: list[tuple[int, int, int]] = []  # Time, place and length.
        self._lock, self._ending = threading.Lock(), threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def close(self) -> None:
        """Stop reading, and drop the pictures."""
        self._ending.set()
        self._reader.join()
        self._film.close()

    def describe(self) -> Json:
        """Return its length, how far it has been read, its labels, and where it has sounds."""
        length, frames = self._bag.end - self._bag.start, self._frames[:]
        read = frames[-1][0] if frames else 0
        return {
            "length": length,
            "read": read if self._reader.is_alive() else length,
            "file": str(self._labels),
            "spans": [asdict(span) for span in self._spans],
            "sounds": [time for time, _, _ in frames] if self._bag.kind == "sound" else None,
        }

    def frame(self, time: int) -> bytes:
        """Return the JPEG for a time. In silence there is none."""
        for start, place, length in self._shown(time):
            if self._bag.kind == "image" or 0 <= time - start < 3 * STEP:
                return os.pread(self._film.fileno(), length, place)
        return b""

    def add(self, span: Span) -> None:
        """Label a span. For a camera, that is from and to the frames that were shown."""
        if span.start > self._bag.end - self._bag.start:
            raise InputError("that span begins after the bag's end")
        if self._bag.kind == "image" and self._frames:
            first, last = (self._shown(time)[0][0] for time in (span.start, span.end))
            span = replace(span, start=first, end=last + END_MARGIN * (last > first))
        with self._lock:
            self._save(
                sorted({*self._spans, span}, key=lambda one: (one.start, one.end, one.label))
            )

    def remove(self, span: Span) -> None:
        """Take a span's label back."""
        with self._lock:
            self._save([one for one in self._spans if one != span])

    def _shown(self, time: int) -> list[tuple[int, int, int]]:
        index = max(bisect_right(self._frames, time, key=lambda frame: frame[0]) - 1, 0)
        return self._frames[index : index + 1]

    def _save(self, spans: list[Span]) -> None:
        if self._is_theirs:  # It may hold notes, which are not written back.
            copies = (Path(f"{self._labels}.{number}.bak") for number in range(1, 10**6))
            shutil.copyfile(self._labels, next(path for path in copies if not path.exists()))
            self._is_theirs = False
        write_spans(self._labels, spans)
        self._spans = spans

    def _read(self) -> None:
        try:
            for time, pixels in self._pictures():
                place = self._film.tell()
                length = self._film.write(encode_file(pixels, ".jpg", quality=80))
                self._film.flush()
                self._frames.append((time, place, length))
        except (LpartError, OSError) as error:
            log.warning("the rest of the bag cannot be shown: %s", one_line(error))

    def _pictures(self) -> Iterator[tuple[int, Pixels]]:
        clock, ear, slot = Clock(self._bag.start), SoundFeed(EAR.window, Settings()), -1
        stream = StreamClock()

        def heard(windows: list[Observation]) -> Iterator[tuple[int, Pixels]]:
            for window in windows:
                if window.read and isinstance(sound := window.read(), Sound):
                    yield clock.time(window.start), spectrogram(EAR.prepare(sound))

        for message in self._bag:
            if self._ending.is_set():
                return
            now = message.time - self._bag.start
            with suppress(InputError):
                if self._bag.kind == "sound" and (reading := ear.open(message.content)):
                    time = stream.advance(reading.stamp, message.time, reading.length)
                    clock.note(message.time, time)
                    yield from heard(ear.receive(reading, time))
                elif self._bag.kind == "image" and now // STEP > slot:
                    yield now, preview(message.content)
                    slot = now // STEP
        yield from heard(ear.flush())
