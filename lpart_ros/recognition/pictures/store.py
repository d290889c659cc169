"""The examples of all labels, under a budget."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lpart_ros.arrays import Tree
from lpart_ros.encoders import Encoder
from lpart_ros.memory import NOTHING
from lpart_ros.recognition.pictures.examples import (
    Example,
    examples_of,
    export_example,
    restore_example,
)
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.matching import likeness
from lpart_ros.recognition.pictures.meaning import Meaning, meaning_of
from lpart_ros.recognition.protocol import Part
from lpart_ros.recognition.records import LabelInfo, LabelRecord

MAX_EXAMPLES, MAX_PER_NAME = 1000, 48  # An example takes 0.1 to 0.4 MB.
TWIN = 0.8  # The likeness from which two examples cannot be told apart.


class ExampleStore(Part):
    """It learns nothing from the stream, so a power cut or `relearn` takes nothing from it.

    Past the budget, the name with the most examples loses the one that is most like another. Its
    label stays in the state, and is taught again when there is room.
    """

    version = 2

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._examples: dict[str, list[Example]] = {}
        self._captures: dict[str, int] = {}  # How many each label had when it was last taught.
        self._dropped: set[str] = set()
        self._meanings: dict[str, Meaning] = {}
        self._gallery: Gallery | None = None
        self._latest: tuple[object, list[Example]] = None, []

    @property
    def gallery(self) -> Gallery:
        """What the examples mean now. It is the same object until they change."""
        if self._gallery is None:
            for name in self._examples.keys() - self._meanings.keys():
                self._meanings[name] = meaning_of(self._examples[name])
            self._gallery = Gallery(self._meanings)
        return self._gallery

    def teach(self, record: LabelRecord) -> None:
        """Take a label. One that repeats the last label's picture and box is not encoded again."""
        content = record.region_given, [(c.role, c.media.data, c.region) for c in record.captures]
        if content != self._latest[0]:
            self._latest = content, list(examples_of(record, self._encoder))
        own = partial(replace, label_id=record.id, name=record.name, time=record.time)
        self._add(record, [own(example) for example in self._latest[1]])

    def update(self, record: LabelRecord) -> None:
        """Take a label's new captures. A reference may change what the old ones mean."""
        known = self._captures.get(record.id, 0)
        if any(capture.role == "reference" for capture in record.captures[known:]):
            super().update(record)
        else:
            self._add(record, list(examples_of(record, self._encoder, known)))

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back."""
        gone, self._latest = set(label_ids), (None, [])
        self._captures = {i: count for i, count in self._captures.items() if i not in gone}
        self._dropped -= gone
        self._regroup(example for example in self._all() if example.label_id not in gone)

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        self._regroup(replace(e, name=names[e.name]) if e.name in names else e for e in self._all())

    def twin_of(self, label: LabelInfo) -> str | None:
        """Return another name that was given to what looks just like this label, if any."""
        own = [e for e in self._examples.get(label.name, ()) if e.label_id == label.id]
        others = [e for e in self._all() if e.name not in (label.name, NOTHING)]
        if not (own and others):
            return None
        look = own[0].main_look
        other = max(others, key=lambda e: float(np.vdot(e.main_look.summary, look.summary)))
        return other.name if likeness(look, [other.main_look])[0] > TWIN else None

    def lost(self, labels: Sequence[LabelInfo]) -> Iterator[LabelInfo]:
        """Yield the labels whose examples were dropped, newest first, while there is room."""
        for label in reversed(labels):
            if label.id in self._dropped:
                own, total = self._examples.get(label.name, ()), map(len, self._examples.values())
                if not own or (len(own) < MAX_PER_NAME // 2 and sum(total) < 0.9 * MAX_EXAMPLES):
                    yield label

    def join(self, other: ExampleStore) -> None:
        """Take nothing: all examples come from labels."""

    def export(self) -> Tree:
        """Return all that it knows."""
        labels = {"captures": list(self._captures.items()), "dropped": sorted(self._dropped)}
        return {"examples": list(map(export_example, self._all()))} | labels

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned."""
        self._captures, self._dropped = dict(tree["captures"]), set(tree["dropped"])
        self._regroup(map(restore_example, tree["examples"]))

    def _all(self) -> list[Example]:
        return [example for own in self._examples.values() for example in own]

    def _add(self, record: LabelRecord, new: list[Example]) -> None:
        self._captures[record.id] = len(record.captures)
        examples = [*self._all(), *new]
        self._regroup(examples)
        while own := max(self._examples.values(), key=len, default=None):
            if len(own) <= (1 if len(examples) > MAX_EXAMPLES else MAX_PER_NAME):
                break
            examples.remove(spare := _most_redundant(own))
            self._dropped.add(spare.label_id)
            self._regroup(examples)

    def _regroup(self, examples: Iterable[Example]) -> None:
        """Keep these examples, in an order that does not depend on when each was taught."""
        groups = defaultdict(list)
        for example in sorted(examples, key=lambda e: (e.time, e.label_id, e.number)):
            groups[example.name].append(example)
        if groups != self._examples:
            same = (name for name in self._meanings if groups.get(name) == self._examples[name])
            self._meanings = {name: self._meanings[name] for name in same}
            self._examples, self._gallery = dict(groups), None


def _most_redundant(examples: list[Example]) -> Example:
    """Return the older of the two most similar examples. A followed view gives way first."""
    summaries = np.array([example.main_look.summary.ravel() for example in examples])
    nearest = np.triu(summaries @ summaries.T, 1).max(1)
    return examples[int(np.argmax(nearest + 2 * np.array([e.is_followed for e in examples])))]
