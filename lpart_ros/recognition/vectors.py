"""Recognition by the concept memory alone: one vector for a frame, a box or a window of sound."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lpart_ros.arrays import Floats, Tree
from lpart_ros.encoders import Encoder
from lpart_ros.errors import InputError
from lpart_ros.memory import Memory, Prediction, build_memory, memory_settings
from lpart_ros.recognition.protocol import Part, Recognition
from lpart_ros.recognition.records import LabelInfo, LabelRecord, Sample
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings

MEMORY_PART = "memory"


class MemoryPart(Part):
    """A memory that is taught the vectors of labels. Boxes may be left to another part."""

    version = 1

    def __init__(self, memory: Memory, encoder: Encoder, takes_boxes: bool = True) -> None:
        self.memory, self._encoder, self._takes_boxes = memory, encoder, takes_boxes

    def takes(self, label: LabelInfo) -> bool:
        """Return whether a label is one for the memory."""
        return self._takes_boxes or not label.is_boxed

    def learn(self, sample: Sample) -> None:
        """Learn a sample with no label."""
        if self._takes_boxes or not sample.region:
            self.memory.learn_one(sample.vector, None, sample.time / SECOND, sample.source)

    def teach(self, record: LabelRecord) -> None:
        """Name each of a label's vectors."""
        if self.takes(record):
            for vector in vectors_of(record, self._encoder):
                self.memory.teach(vector, record.name, record.id)

    def update(self, record: LabelRecord) -> None:
        """Do nothing: the memory takes only named captures, and those do not change."""

    def lost(self, labels: Sequence[LabelInfo]) -> list[LabelInfo]:
        """Return the labels of the classes that the memory should know, but does not."""
        return [one for one in labels if self.takes(one) and one.name not in self.memory.classes]

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back."""
        self.memory.unteach(label_ids)

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        self.memory.rename(names)

    def join(self, other: MemoryPart) -> None:
        """Take another memory's nodes."""
        self.memory.join(other.memory)

    def export(self) -> Tree:
        """Return a copy of all that it knows."""
        return {"memory": self.memory.export()}

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned."""
        self.memory.restore(tree["memory"])


class VectorRecognition(Recognition):
    """Answers with the memory. A subclass may add to `parts`, and verify those answers."""

    def __init__(
        self, encoder: Encoder, settings: Settings, part: MemoryPart | None = None
    ) -> None:
        self.encoder = encoder
        self._part = part or MemoryPart(build_memory(settings), encoder)
        self.memory, self.parts = self._part.memory, {MEMORY_PART: self._part}

    def predict(self, sample: Sample) -> Prediction:
        """Answer for a sample, and change nothing."""
        return self.memory.predict_one(sample.vector)

    def learn(self, sample: Sample) -> None:
        """Learn a sample with no label."""
        self._part.learn(sample)

    def influence(self, sample: Sample) -> float:
        """Say how much of the stream a label for this sample would settle."""
        return self.memory.influence(sample.vector)

    def tune(self, settings: Settings) -> None:
        """Take the settings that say what is `certain`."""
        self.memory.tune(**memory_settings(settings).live())

    def check(self, label: LabelInfo) -> None:
        """Refuse a class that the memory has no room for."""
        if self._part.takes(label):
            self.memory.check_room([label.name])


def vectors_of(record: LabelRecord, encoder: Encoder) -> Floats:
    """Return a label's vectors: its cached ones, unless they are another encoder's."""
    if record.vectors is not None and record.encoder == encoder.identity:
        return record.vectors
    if not record.captures:
        raise InputError("its pictures or sounds are lost")
    return np.array([one.vector for one in encoder.embed(record.signals(encoder.input))])
