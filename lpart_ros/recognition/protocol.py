"""What turns samples into answers, and the parts in which it keeps what it has learnt."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from lpart_ros.arrays import Tree
from lpart_ros.memory import Memory, Prediction
from lpart_ros.recognition.records import LabelInfo, LabelRecord, Sample
from lpart_ros.sensors.images import Region
from lpart_ros.settings import Settings


class Part(ABC):
    """Something that is learnt, and saved under a name.

    If the saved part is missing or has another `version`, the part starts empty and is taught
    every record again, alone. So `teach` must need nothing but the record and the encoder.
    """

    version: ClassVar[int]

    @abstractmethod
    def teach(self, record: LabelRecord) -> None:
        """Take a label. If its media are damaged, raise `InputError` and change nothing."""

    def update(self, record: LabelRecord) -> None:
        """Take a label anew, because it has gained captures."""
        self.unteach([record.id])
        self.teach(record)

    def lost(self, labels: Sequence[LabelInfo]) -> Iterable[LabelInfo]:
        """Return those of its labels that it dropped when it was full, and now needs again.

        Each is taught anew, to this part alone, before the next is asked for.
        """
        return ()

    @abstractmethod
    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back, and keep nothing of them. Unknown ids are ignored."""

    @abstractmethod
    def rename(self, names: Mapping[str, str]) -> None:
        """Give classes new names, all at once. Those that get the same name become one."""

    @abstractmethod
    def join(self, other: Any) -> None:
        """Take what the same part of another state has learnt without labels.

        The other state's labels are taught afterwards.
        """

    @abstractmethod
    def export(self) -> Tree:
        """Return all that it knows. Another thread writes it, so its arrays must not change."""

    @abstractmethod
    def restore(self, tree: Tree) -> None:
        """Become what `export` returned, which may be the export of an empty part."""


class Recognition(ABC):
    """Answers for samples. It is a deterministic function of the calls that are made to it.

    A sample is predicted, then learnt, and may be named by a label afterwards. The calls that
    concern labels go to each of the `parts`, in order.
    """

    parts: dict[str, Part]
    memory: Memory
    """The concept memory. It is saved as the part `memory`."""

    @abstractmethod
    def predict(self, sample: Sample) -> Prediction:
        """Answer for a sample, and change nothing."""

    @abstractmethod
    def learn(self, sample: Sample) -> None:
        """Learn a sample with no label."""

    @abstractmethod
    def influence(self, sample: Sample) -> float:
        """Say how much of the stream a label for this sample would settle."""

    @abstractmethod
    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""

    @abstractmethod
    def check(self, label: LabelInfo) -> None:
        """Raise `InputError` for a new label that cannot be taught. This must be quick.

        A label is acknowledged after this, and before `teach`.
        """

    def regions(self) -> Mapping[str, Region | None]:
        """Return, by label id, the thing that a label is taken to name, or None for the scene.

        A region lies in the label's first named capture. A label that is left out keeps the region
        in its record. This is called for every frame, so it must be quick.
        """
        return {}

    def teach(self, record: LabelRecord) -> None:
        """Take a label."""
        for part in self.parts.values():
            part.teach(record)

    def update(self, record: LabelRecord) -> None:
        """Take a label anew, because it has gained captures."""
        for part in self.parts.values():
            part.update(record)

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back."""
        for part in self.parts.values():
            part.unteach(label_ids)

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        for part in self.parts.values():
            part.rename(names)

    def join(self, other: Recognition) -> None:
        """Take what a recognition of the same kind has learnt without labels."""
        for name, part in self.parts.items():
            part.join(other.parts[name])
