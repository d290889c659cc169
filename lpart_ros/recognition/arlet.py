"""ARLET as the memory of a recognition: samples and labels also train its encoder."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import cast

import numpy as np

from lpart_ros.arrays import Tree
from lpart_ros.encoders import Encoder
from lpart_ros.encoders.arlet import Arlet
from lpart_ros.errors import InputError
from lpart_ros.recognition.records import LabelRecord, Sample
from lpart_ros.recognition.vectors import MemoryPart


class ArletPart(MemoryPart):
    """ARLET's memory, its weights, and the labelled pictures that it trains on."""

    def __init__(self, encoder: Encoder) -> None:
        self._arlet = cast(Arlet, encoder)
        super().__init__(self._arlet.memory, encoder)

    def learn(self, sample: Sample) -> None:
        """Learn a sample with no label."""
        self._arlet.learn(sample.picture, sample.vector)

    def teach(self, record: LabelRecord) -> None:
        """Name a label's pictures. Its cached vectors are out of date."""
        preprocessing = self._arlet.input
        if not (pictures := list(map(preprocessing.prepare, record.signals(preprocessing)))):
            raise InputError("its pictures or sounds are lost")
        self._arlet.teach(np.array(pictures), record.name, record.id)

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back, and train on them no more. The weights stay."""
        self._arlet.correct(lambda label_id, label: None if label_id in label_ids else label)
        super().unteach(label_ids)

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        self._arlet.correct(lambda _, label: names.get(label, label))
        super().rename(names)

    def export(self) -> Tree:
        """Return a copy of all that it knows."""
        return super().export() | {"arlet": self._arlet.export()}

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned."""
        super().restore(tree)
        self._arlet.restore(tree["arlet"])
