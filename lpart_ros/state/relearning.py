"""Moves a state to another encoder or memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lpart_ros.encoders import Encoder
from lpart_ros.errors import InputError, StateError
from lpart_ros.progress import progress_bar
from lpart_ros.recognition.vectors import vectors_of
from lpart_ros.state import database, rows
from lpart_ros.state.store import LabelStore


def relearn(
    store: LabelStore, encoder: Encoder, facts: Mapping[str, str], progress: bool = False
) -> str:
    """Give every label this encoder's vectors, drop the snapshot, and say what became of the rest.

    A learner that then opens the state is taught every label again.
    """
    encoded, lost = {}, {}
    for label_id in progress_bar(store.labels(), "encoding", progress):
        try:
            record = store.record(label_id)
            if record.captures or record.encoder == encoder.identity:
                encoded[label_id] = vectors_of(record, encoder)
            else:
                lost[label_id] = record.name
        except InputError as error:
            remedy = f"`lpart state remove {store.folder} {label_id}` removes it"
            raise StateError(f"a label cannot be used: {error}; {remedy}") from None
    backup = store.back_up()
    with store.transaction() as connection:
        for label_id, vectors in encoded.items():
            rows.set_vectors(connection, label_id, vectors, encoder.identity)
        connection.executemany("DELETE FROM labels WHERE id = ?", [[i] for i in lost])
        database.set_facts(connection, facts)
        database.begin_lineage(connection)
    store.drop_snapshot()
    losses = f"{lost_labels(list(lost.values()))}; " if lost else ""
    return f"{losses}the old state is in {backup}"


def lost_labels(names: Sequence[str]) -> str:
    """Tell of labels that cannot be carried over."""
    classes = ", ".join(map(repr, dict.fromkeys(names)))
    return f"{len(names)} labels that only a recovered memory knew are lost; teach {classes} again"
