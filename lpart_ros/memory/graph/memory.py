"""The concept graph as a `Memory`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from lpart_ros.arrays import Floats, Tree
from lpart_ros.memory.base import CheckedMemory
from lpart_ros.memory.checks import check_classes
from lpart_ros.memory.graph.calibrator import Calibrator
from lpart_ros.memory.graph.diffusion import FEW
from lpart_ros.memory.graph.exemplars import (
    Exemplar,
    Exemplars,
    export_exemplars,
    restore_exemplars,
)
from lpart_ros.memory.graph.fit import GraphFit
from lpart_ros.memory.graph.nodes import Nodes
from lpart_ros.memory.protocol import Prediction
from lpart_ros.settings import GraphSettings

MIN_INTERVAL, MAX_INTERVAL = 32, 512  # Samples and labels from one fit to the next.
REFIT_COST = 60_000_000  # A refit costs O(nodes³); it may take one more sample for each 60 million.
BLOCK = 256  # Rows that are predicted together.


class ConceptGraph(CheckedMemory):
    """Learns what belongs together from the unlabelled stream, so that few labels go a long way.

    >>> memory = ConceptGraph()
    >>> memory.learn_many([[1, 0], [0, 1]], ["mug", "pen"])
    >>> memory.predict_one([0.9, 0.1]).label
    'mug'

    The graph is fitted to a copy of the nodes, in the background. A fit takes effect at a set
    count of samples, so the answers never depend on how fast the machine is.
    """

    def __init__(self, **settings: float) -> None:
        """Take any of the `graph` settings."""
        self._settings = GraphSettings().updated(settings)
        self._nodes = Nodes(0, 0)
        self._exemplars = Exemplars(self._settings.exemplars)
        self._events = self._next_fit = self._earliest_fit = self._fitted_nodes = 0
        self._current: GraphFit | None = None
        self._coming: GraphFit | None = None
        self._calibrator: Calibrator | None = None

    def __len__(self) -> int:
        """Return the number of nodes."""
        return self._nodes.size

    @property
    def classes(self) -> Collection[str]:
        """The names that it has labels for."""
        return self._exemplars.classes.keys()

    def check_room(self, labels: Iterable[str | None]) -> None:
        """Refuse labels that would make too many classes."""
        check_classes(self.classes, labels, self._settings.exemplars, "raise graph.exemplars")

    def centres(self) -> Floats:
        """Return the middle of each node."""
        return self._nodes.means[: len(self)].copy()

    def taught_vectors(self, label_id: str) -> Floats:
        """Return the exemplars of a label."""
        return np.array([e.x for e in self._exemplars if label_id in e.label_ids], np.float32)

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back. An exemplar that merges several stays while any of them does."""
        gone = set(label_ids)
        left = ((e, tuple(one for one in e.label_ids if one not in gone)) for e in self._exemplars)
        self._relabel(
            [replace(exemplar, label_ids=label_ids) for exemplar, label_ids in left if label_ids]
        )

    def rename(self, names: Mapping[str, str]) -> None:
        """Give classes new names, all at once. Those that get the same name become one."""
        self._relabel([replace(e, label=names.get(e.label, e.label)) for e in self._exemplars])

    def tune(self, **settings: float) -> None:
        """Change the settings that say what is `certain`."""
        self._settings, self._calibrator = self._settings.updated(settings), None
        self._refresh()

    def join(self, other: ConceptGraph) -> None:
        """Take another graph's nodes and links, and fit this one anew at once."""
        if not len(other):
            return
        self._admit(other.centres(), [])
        self._nodes.join(other._nodes)
        self._events, self._next_fit = max(self._events, other._events), 0
        self._count_event()
        self._current, self._coming = self._coming or self._current, None
        self._refresh()

    def export(self) -> Tree:
        """Return a copy of all that it knows."""
        return {
            "nodes": self._nodes.export(),
            "exemplars": export_exemplars(list(self._exemplars)),
            "schedule": [self._events, self._next_fit, self._earliest_fit, self._fitted_nodes],
            "surveys": [fit.export() for fit in self._fits()],
        }

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned. The settings stay."""
        settings = self._settings
        self._nodes = Nodes.restore(tree["nodes"], settings.nodes)
        self._length = self._nodes.means.shape[1]
        self._exemplars = Exemplars(settings.exemplars, restore_exemplars(tree["exemplars"]))
        self._events, self._next_fit, self._earliest_fit, self._fitted_nodes = tree["schedule"]
        fits = [GraphFit.restore(fit, settings) for fit in tree["surveys"]]
        self._current, self._coming = [*fits, None, None][:2]
        self._refresh()

    def _absorb(
        self, xs: Floats, labels: Sequence[str | None], stamps: Sequence[float], source: str
    ) -> None:
        if not len(xs):
            return
        self._admit(xs, labels)
        for x, label, stamp in zip(xs, labels, stamps, strict=True):
            self._nodes.learn(x, stamp, source)
            self._count_event()
            if label is not None:
                self._keep(x, label, None)
        self._refresh()

    def _name(self, row: Floats, label: str, label_id: str | None) -> None:
        self._admit(row, [label])
        self._keep(row[0], label, label_id)
        self._refresh()

    def _predict(self, xs: Floats) -> list[Prediction]:
        if not len(self):
            return [Prediction() for _ in xs]
        nodes = [self._nodes.nearest(x) for x in xs]
        if self._calibrator is None:
            return [Prediction(node=node) for node in nodes]
        blocks = (slice(start, start + BLOCK) for start in range(0, len(xs), BLOCK))
        return [
            answer for rows in blocks for answer in self._calibrator.answer(xs[rows], nodes[rows])
        ]

    def _influence(self, x: Floats) -> float:
        return self._current.result().influence(x) if self._current else 1.0

    def _admit(self, xs: Floats, labels: Sequence[str | None]) -> None:
        self.check_room(labels)
        if not self._length:
            self._length = xs.shape[1]
            self._nodes = Nodes(self._settings.nodes, self._length)

    def _keep(self, x: Floats, label: str, label_id: str | None) -> None:
        siblings = (e for e in self._exemplars.classes.get(label, ()) if e.label_ids[0] == label_id)
        if label_id and any(self._nodes.are_alike(x, sibling.x) for sibling in siblings):
            return
        if (
            self._nodes.cover(x) >= self._fitted_nodes
        ):  # The graph should know what is being taught.
            self._next_fit = min(self._next_fit, self._earliest_fit)
        exemplar = Exemplar(x.copy(), label, (label_id or f"#{self._events}",))
        self._exemplars.add(exemplar)
        for fit in self._fits():
            fit.later.append(exemplar)
        self._count_event()

    def _count_event(self) -> None:
        """Count a sample or a label. Refits become rarer, and a larger one gets more time."""
        self._events += 1
        if self._events >= self._next_fit:
            nodes = self._nodes
            nodes.measure()
            delay = (
                4 + max(len(self) // 64, len(self) ** 3 // REFIT_COST) if self._events > FEW else 0
            )
            interval = min(self._events // 32, MAX_INTERVAL)
            # Unless a label needs one, a refit waits until its cost for each sample is small.
            cheap = min(max(len(self) ** 2 // 4000, MIN_INTERVAL), self._events // 8)
            means, links = nodes.means[: len(self)].copy(), nodes.links[: len(self)].copy()
            self._coming = GraphFit(
                means, links, list(self._exemplars), self._events + delay, self._settings
            )
            self._fitted_nodes, self._earliest_fit = (
                nodes.made,
                self._events + max(2 * delay, interval // 4),
            )
            self._next_fit = self._events + max(2 * delay, interval, cheap if delay else 0)
        if self._coming and self._events >= self._coming.due:
            self._current, self._coming = self._coming, None

    def _fits(self) -> list[GraphFit]:
        return [fit for fit in (self._current, self._coming) if fit]

    def _relabel(self, exemplars: list[Exemplar]) -> None:
        self._exemplars = Exemplars(self._settings.exemplars, exemplars)
        for fit in self._fits():
            fit.relabel(list(self._exemplars))
        self._refresh()

    def _refresh(self) -> None:
        """Bring the answers up to date. A fit that a batch has replaced is never computed."""
        ridge = self._current.result() if self._current else None
        if not (ridge and ridge.classes):
            self._calibrator = None
        elif not (self._calibrator and self._calibrator.is_for(ridge)):
            self._calibrator = Calibrator(ridge, self._settings)
        if self._coming:
            self._coming.start()
