"""One fit of the graph and its regression, made in the background."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from lpart_ros.arrays import Floats, Indices, Tree
from lpart_ros.memory.graph.diffusion import DiffusionGraph
from lpart_ros.memory.graph.exemplars import Exemplar, export_exemplars, restore_exemplars
from lpart_ros.memory.graph.ridge import KernelRidge
from lpart_ros.settings import GraphSettings


@dataclass(eq=False)
class GraphFit:
    """The nodes and exemplars at one moment, and the exemplars that have come since."""

    means: Floats
    links: Indices
    exemplars: list[Exemplar]
    due: int
    """The count of events at which it takes effect."""
    settings: GraphSettings
    later: list[Exemplar] = field(default_factory=list)
    _fit: Future[KernelRidge] | None = None

    def start(self, graph: DiffusionGraph | None = None) -> Future[KernelRidge]:
        """Begin the fit in a thread of its own, unless it has begun."""
        if self._fit is None:
            worker = ThreadPoolExecutor(1)
            self._fit = worker.submit(self._work, graph)
            worker.shutdown(wait=False)
        return self._fit

    def result(self) -> KernelRidge:
        """Wait for the fit, and return it with all the exemplars."""
        ridge = self.start().result()
        ridge.extend(self.later[len(ridge.columns) - len(self.exemplars) :])
        return ridge

    def relabel(self, exemplars: list[Exemplar]) -> None:
        """Take other exemplars, and keep the graph."""
        graph = self.start().result().graph
        self.exemplars, self.later, self._fit = exemplars, [], None
        self.start(graph)

    def export(self) -> Tree:
        """Return what the fit can be made from again."""
        lists = {name: export_exemplars(vars(self)[name]) for name in ("exemplars", "later")}
        return {"means": self.means, "links": self.links, "due": self.due} | lists

    @classmethod
    def restore(cls, tree: Tree, settings: GraphSettings) -> GraphFit:
        """Undo `export`."""
        first, later = (restore_exemplars(tree[name]) for name in ("exemplars", "later"))
        return cls(np.array(tree["means"]), tree["links"], first, tree["due"], settings, later)

    def _work(self, graph: DiffusionGraph | None) -> KernelRidge:
        graph = graph or DiffusionGraph.fit(self.means, self.links, self.settings)
        return KernelRidge(graph, self.exemplars, self.settings)
