"""Keeps a recognition in step with the labels, and saves and loads what it has learnt."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lpart_ros.arrays import Tree
from lpart_ros.errors import InputError, LpartError, one_line
from lpart_ros.recognition.protocol import Part, Recognition
from lpart_ros.recognition.records import LabelInfo, LabelRecord
from lpart_ros.state.database import FORMAT
from lpart_ros.state.folders import MEMORY
from lpart_ros.state.migration import read_any_snapshot
from lpart_ros.state.snapshot import damaged_snapshot
from lpart_ros.state.store import LabelStore

MANY = 50  # From this number of labels on, teaching takes long enough to be worth a message.

log = logging.getLogger(__name__)


class Known(NamedTuple):
    """A label as the recognition has had it."""

    name: str
    capture_count: int
    time: float
    """When it was given. A recovery needs that to match the label with its copies."""

    @classmethod
    def of(cls, label: LabelInfo) -> Known:
        """Return what is noted of a label."""
        return cls(label.name, label.capture_count, label.time)


class Checkpoint:
    """A snapshot holds each part of the recognition, with its version, and the labels it has had.

    A start, and every correction, is the same step: `follow` tells the recognition how the store's
    labels differ from those.
    """

    def __init__(self, recognition: Recognition) -> None:
        """Take a recognition that has learnt nothing yet."""
        self.recognition = recognition
        self.known: dict[str, Known] = {}
        self.is_changed = False
        """Whether it has learnt anything since it was loaded or exported."""
        self._empty = {name: part.export() for name, part in recognition.parts.items()}

    def load(self, store: LabelStore, lineage: str) -> None:
        """Become the store's snapshot, or empty if it has none of this lineage."""
        path, labels = (store.folder or Path()) / MEMORY, store.labels()
        saved: Tree = {"labels": [], "parts": {}}
        stale = {}
        try:
            if store.folder and path.exists():
                snapshot = read_any_snapshot(path)
                saved = snapshot if snapshot["facts"]["lineage"] == lineage else saved
            for name, part in self.recognition.parts.items():
                if saved["parts"].get(name, {}).get("version") == part.version:
                    part.restore(saved["parts"][name]["tree"])
                else:
                    part.restore(self._empty[name])
                    stale[name] = part
            self.known = dict(_known(saved["labels"], labels))
        except LpartError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            raise damaged_snapshot(path, error) from None
        self.is_changed = bool(stale and self.known)
        for name, part in stale.items():
            self._rebuild(name, part, store, [i for i in labels if i in self.known])

    def export(self, facts: Mapping[str, str]) -> Tree:
        """Return a snapshot."""
        self.is_changed = False
        parts = self.recognition.parts.items()
        return {
            "format": FORMAT,
            "facts": facts,
            "labels": [[label_id, *known] for label_id, known in self.known.items()],
            "parts": {name: {"version": p.version, "tree": p.export()} for name, p in parts},
        }

    def follow(self, store: LabelStore, labels: Mapping[str, LabelInfo]) -> None:
        """Make the recognition agree with these labels of a store."""
        self.align({label.id: label.name for label in labels.values()})
        due = [a for a in labels.values() if self.known.get(a.id) != Known.of(a)]
        if len(due) >= MANY:
            log.warning("teaching %d labels that the last save lacks", len(due))
        for label in due:
            with _skipping(label.id, label.name):
                self.teach(store.record(label.id))
        whole = [label for label in labels.values() if label.capture_count]
        for part in self.recognition.parts.values():
            for label in part.lost(whole):
                with _skipping(label.id, label.name):
                    record = store.record(label.id)
                    part.unteach([label.id])
                    part.teach(record)
                    self.is_changed = True

    def align(self, names: Mapping[str, str]) -> None:
        """Take back or rename the labels that it has had, so that they have these names by id."""
        moves = {(known.name, names[i]) for i, known in self.known.items() if i in names}
        ways = Counter(old for old, _ in moves)
        # A recognition renames whole classes, so the labels that leave one are taught anew.
        self._unteach(
            {
                label_id
                for label_id, (old, *_) in self.known.items()
                if label_id not in names or (names[label_id] != old and ways[old] > 1)
            }
        )
        if renamed := {old: new for old, new in moves if old != new and ways[old] == 1}:
            self.recognition.rename(renamed)
            self.known = {i: known._replace(name=names[i]) for i, known in self.known.items()}
            self.is_changed = True

    def teach(self, record: LabelRecord) -> None:
        """Give the recognition a new label, or one that has gained captures."""
        take = self.recognition.update if record.id in self.known else self.recognition.teach
        self.known[record.id], self.is_changed = Known.of(record), True
        with _skipping(record.id, record.name):
            take(record)

    def _unteach(self, label_ids: set[str]) -> None:
        if label_ids:
            self.recognition.unteach(label_ids)
            self.known = {i: known for i, known in self.known.items() if i not in label_ids}
            self.is_changed = True

    def _rebuild(self, name: str, part: Part, store: LabelStore, label_ids: list[str]) -> None:
        """Teach one part the labels that the others have had, under the names that those know."""
        if len(label_ids) >= MANY:
            log.warning("rebuilding the %s from %d labels", name, len(label_ids))
        for label_id in label_ids:
            with _skipping(label_id, known := self.known[label_id].name):
                part.teach(replace(store.record(label_id), name=known))


def _known(saved: list[Any], labels: Mapping[str, LabelInfo]) -> Iterator[tuple[str, Known]]:
    """Yield a snapshot's labels. An older one counts no captures, and its memory had no boxes."""
    for label_id, name, count, *_ in saved:
        label = labels.get(label_id)
        time = label.time if label else 0
        if count is not None or not label:
            yield label_id, Known(name, count or 0, time)
        elif not label.is_boxed:
            yield label_id, Known(name, label.capture_count, time)


@contextmanager
def _skipping(label_id: str, name: str) -> Iterator[None]:
    """One damaged label must not cost the others."""
    try:
        yield
    except InputError as error:
        log.warning("the label %s of %r cannot be used: %s", label_id, name, one_line(error))
