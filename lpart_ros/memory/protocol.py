"""What every memory does, and what it answers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import ArrayLike

from lpart_ros.arrays import Floats, Tree

NOTHING = "nothing"
"""The reserved label: "this is none of my things". It is never certain."""


@dataclass(frozen=True)
class Prediction:
    """A memory's answer for one sample. The defaults are those of an empty memory."""

    label: str | None = None
    """The best guess, or None while there is nothing to guess from."""
    confidence: float = 0.0
    """The probability that `label` is right."""
    certain: bool = False
    """True when a robot may act on `label`."""
    entropy: float = 0.0
    """u¹: how mixed the labels behind the answer are."""
    scarcity: float = 1.0
    """u²: how few they are."""
    novelty: float = 1.0
    """From 0 to 1; grows with the distance from everything that was labelled."""
    node: int = -1
    """The winning node."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Each class's probability, best first."""
    label_id: str = ""
    """The label that the answer rests on, if there is one."""


class Memory(Protocol):
    """Learns in one pass from vectors, few of which have a label.

    A call that raises `InputError` leaves the memory as it was.
    """

    def __len__(self) -> int:
        """Return the number of nodes."""

    @property
    def classes(self) -> Collection[str]:
        """The names that it has labels for."""

    def spell(self, label: str) -> str:
        """Check a label, and return the name of its class, which may differ in case."""

    def check_room(self, labels: Iterable[str | None]) -> None:
        """Raise `InputError` if these labels would make too many classes."""

    def learn_one(
        self, x: ArrayLike, label: str | None = None, stamp: float | None = None, source: str = ""
    ) -> None:
        """Learn one vector. `stamp` is in seconds, on the clock of the stream named `source`."""

    def learn_many(
        self,
        xs: ArrayLike,
        labels: Sequence[str | None] | None = None,
        stamps: ArrayLike | None = None,
        source: str = "",
    ) -> None:
        """Learn the rows of `xs`, with the same result as a loop over `learn_one`."""

    def teach(self, x: ArrayLike, label: str, label_id: str | None = None) -> None:
        """Name a vector that was already learnt. Calls that share an id count as one label."""

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back. A class with none left has no score. The nodes stay where they are."""

    def rename(self, names: Mapping[str, str]) -> None:
        """Give classes new names, all at once. Those that get the same name become one."""

    def tune(self, **settings: float) -> None:
        """Change the settings that say what is `certain`."""

    def join(self, other: Any) -> None:
        """Take what a memory of the same kind has learnt without labels, where that is new."""

    def export(self) -> Tree:
        """Return a copy of all that it knows."""

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned. The settings stay."""

    def centres(self) -> Floats:
        """Return the middle of each node."""

    def taught_vectors(self, label_id: str) -> Floats:
        """Return the vectors by which it knows a label, which may be none."""

    def influence(self, x: ArrayLike) -> float:
        """Say how much of the stream a label here would settle. Only ratios have a meaning."""

    def predict_one(self, x: ArrayLike) -> Prediction:
        """Answer for one vector, and change nothing."""

    def predict_many(self, xs: ArrayLike) -> Sequence[Prediction]:
        """Answer for the rows of `xs`, and change nothing."""
