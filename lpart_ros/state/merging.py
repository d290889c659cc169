"""Joins what two robots have learnt."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lpart_ros.encoders.lazy import LazyEncoder
from lpart_ros.errors import InputError, SettingError, StateError
from lpart_ros.memory.checks import Spellings
from lpart_ros.recognition.choice import build_recognition
from lpart_ros.recognition.protocol import Recognition
from lpart_ros.recognition.records import LabelRecord
from lpart_ros.settings import ARLET, Settings
from lpart_ros.state import changes, database
from lpart_ros.state.checkpoint import Checkpoint
from lpart_ros.state.facts import CHOICES, ESSENTIAL, spec_of
from lpart_ros.state.folders import MEMORY, new_state
from lpart_ros.state.relearning import lost_labels
from lpart_ros.state.snapshot import stated_checksum, write_snapshot
from lpart_ros.state.store import LabelStore

OWN_FACTS = "lineage", "merged", "paused"


@dataclass(frozen=True)
class _Row:
    """A label of the new state, and where its record is."""

    name: str
    time: float
    store: LabelStore
    stored_as: str

    def record(self) -> LabelRecord:
        return self.store.record(self.stored_as)


class _Saved:
    """What a state last saved. `ids` are its labels that keep their ids."""

    def __init__(self, store: LabelStore, ids: Collection[str], recognition: Recognition) -> None:
        facts, self._ids = store.facts(), ids
        self.checkpoint = Checkpoint(recognition)
        self.checkpoint.load(store, facts["lineage"])
        path = store.folder / MEMORY if store.folder and store.snapshot_version() else None
        self.own = {stated_checksum(path)} if path else set()
        self.saves = self.own | set(facts.get("merged", "").split())
        """The snapshots whose learning it holds."""

    def keep(self, rows: Mapping[str, _Row]) -> None:
        """Keep only these labels, under these names."""
        self.checkpoint.align({i: row.name for i, row in rows.items() if i in self._ids})


def merge(
    first: LabelStore,
    second: LabelStore,
    folder: Path,
    settings: Settings,
    build: Callable[[], Recognition] | None = None,
) -> str:
    """Make a new state of two. A label, or a save, that both hold counts once.

    `build` returns an empty recognition; by default, the one for the states' encoder.
    """
    facts = _common_facts(first, second)
    if settings.memory != facts["memory"]:
        raise SettingError(f"the states have the memory {facts['memory']}; give its preset")
    theirs = {"encoder": facts["encoder_name"], **json.loads(facts.get(CHOICES, "{}"))}
    encoder = LazyEncoder(spec_of(facts), settings.updated(theirs))
    build = build or (lambda: build_recognition(encoder, settings))
    union, kept = _rows(first, second)
    removed = first.removal_times() | second.removal_times()
    rows = {i: row for i, row in union.items() if row.time not in removed}
    report = (
        f"{len(first.labels()) + len(second.labels()) - len(union)} were in both states, "
        f"and {len(union) - len(rows)} that one had removed were left out"
    )

    base, added = _Saved(first, first.labels(), build()), _Saved(second, kept, build())
    if base.own <= added.saves:
        base, added = added, base
    checkpoint = base.checkpoint
    base.keep(rows)
    if not added.own <= base.saves:
        added.keep({i: row for i, row in rows.items() if i not in checkpoint.known})
        checkpoint.recognition.join(added.checkpoint.recognition)

    lost = []
    with new_state(folder) as partial, closing(LabelStore(partial, True, create=True)) as store:
        with store.transaction() as connection:
            connection.executemany("INSERT INTO erased VALUES (?)", [[time] for time in removed])
            for label_id, row in sorted(rows.items(), key=lambda item: item[1].time):
                record = replace(row.record(), id=label_id, name=row.name)
                if label_id not in checkpoint.known and record.vectors is not None:
                    checkpoint.teach(record)  # Any other needs the encoder, and waits for a start.
                if label_id in checkpoint.known or record.captures:
                    changes.add(connection, record)
                else:
                    lost.append(record.name)
            database.set_given(connection, first.given() + second.given())
        write_snapshot(partial, checkpoint.export(facts | store.facts()))
        paused = max(one.facts().get("paused", "") for one in (first, second))
        saves = " ".join(sorted(base.saves | added.saves))
        store.set_facts(facts | {"merged": saves, "paused": paused})
        classes = store.classes()
    if lost:
        report += f"; {lost_labels(lost)}"
    return f"{folder} holds {sum(classes.values())} labels of {len(classes)} classes; {report}"


def _common_facts(first: LabelStore, second: LabelStore) -> dict[str, str]:
    for store in (first, second):
        if "encoder" not in store.facts():
            raise StateError(f"{store.folder} is empty, so there is nothing to merge")
        if store.facts()["encoder_name"] == ARLET:
            raise StateError(
                f"{store.folder} has an encoder of its own, as every ARLET state has; first give "
                f"it a fixed one: `lpart state relearn {store.folder} --preset P`"
            )
    ours, theirs = first.facts(), second.facts()
    for name in ESSENTIAL:
        if ours[name] != theirs[name]:
            raise StateError(
                f"{first.folder} has the {name} {ours[name]}, and {second.folder} {theirs[name]}; "
                "first rebuild one like the other: `lpart state relearn DIR --preset P`"
            )
    return {name: value for name, value in (theirs | ours).items() if name not in OWN_FACTS}


def _rows(first: LabelStore, second: LabelStore) -> tuple[dict[str, _Row], set[str]]:
    """Return all labels, and the second state's ids that stand for its labels among them.

    Where the states spell a class or name a label differently, the first wins. Under simulated
    time, two robots can give one id to labels of different things, so one may get another id.
    A label that the first recovered from its memory takes the second's whole record.
    """
    rows = {i: _Row(label.name, label.time, first, i) for i, label in first.labels().items()}
    acts = {(row.time, _content(first, i)) for i, row in rows.items()}
    bare = {i for i, label in first.labels().items() if not label.capture_count}
    spellings, kept = Spellings(first.classes()), set()
    for stored_as, label in second.labels().items():
        name, time = label.name, label.time
        content, label_id = _content(second, stored_as), stored_as
        if content and _content(first, label_id) not in (content, b""):
            label_id = hashlib.sha256(label_id.encode() + content).hexdigest()[:12]
        if label_id in rows or not (content and (time, content) in acts):
            rows.setdefault(label_id, _Row(spellings.spell(name), time, second, stored_as))
            if content and label_id in bare:
                rows[label_id] = _Row(rows[label_id].name, time, second, stored_as)
            if label_id == stored_as:
                kept.add(label_id)
    return rows, kept


def _content(store: LabelStore, label_id: str) -> bytes:
    """Return a hash of what a label named, or nothing if there is no such label or that is lost."""
    with suppress(InputError):
        if named := store.record(label_id).with_role("named"):
            return hashlib.sha256(b"".join(one.media.data for one in named)).digest()
    return b""
