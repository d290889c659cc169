"""Moves a state to another encoder or memory."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence

from lpart_ros.encoders import Encoder
from lpart_ros.errors import InputError, StateError
from lpart_ros.progress import progress_bar
from lpart_ros.recognition.vectors import vectors_of
from lpart_ros.state import database, rows
from lpart_ros.state.facts import fits, in_words, is_upgrade
from lpart_ros.state.store import LabelStore

log = logging.getLogger(__name__)


def lineage_for(store: LabelStore, encoder: Encoder, facts: Mapping[str, str]) -> str:
    """Return the lineage of the snapshots that suit a learner with these facts.

    A state of another encoder or memory is moved to these if it has no labels, or if only a default
    has changed. Any other is refused.
    """
    theirs = store.facts()
    if not fits(theirs, facts):
        if store.labels() and not is_upgrade(theirs, facts):
            raise StateError(
                f"{store.folder} was learnt with {in_words(theirs)}, not {in_words(facts)}. Use "
                "those, choose another state, or rebuild it: "
                f"`lpart state relearn {store.folder} --preset P`"
            )
        if not store.is_writer:
            return "none"
        # Unlike a reset, relearning keeps the removed labels for `undo`.
        is_same_sensor = theirs["kind"] == facts["kind"]
        done = relearn(store, encoder, facts) if is_same_sensor else store.reset()
        log.warning("the encoder or memory has changed, so all is learnt anew; %s", done)
    if store.is_writer and not facts.items() <= store.facts().items():
        store.set_facts(facts)
    return store.facts()["lineage"]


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
