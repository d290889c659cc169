"""What one fit of the graph is made from."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from lpart_ros.arrays import Floats, Indices, Tree
from lpart_ros.memory.graph.atlas import Atlas
from lpart_ros.memory.graph.exemplars import Exemplar, export_exemplars, restore_exemplars
from lpart_ros.memory.graph.readout import Readout
from lpart_ros.settings import GraphSettings


@dataclass(eq=False)
class Survey:
    """The nodes and exemplars at one moment, and the exemplars that have come since."""

    means: Floats
    links: Indices
    exemplars: list[Exemplar]
    due: int
    """The count of events at which it takes effect."""
    settings: GraphSettings
    later: list[Exemplar] = field(default_factory=list)
    _fit: Future[Readout] | None = None

    def start(self, atlas: Atlas | None = None) -> Future[Readout]:
        """Begin the fit in a thread of its own, unless it has begun."""
        if self._fit is None:
            worker = ThreadPoolExecutor(1)
            self._fit = worker.submit(self._work, atlas)
            worker.shutdown(wait=False)
        return self._fit

    def readout(self) -> Readout:
        """Wait for the fit, and return it with all the exemplars."""
        readout = self.start().result()
        readout.extend(self.later[len(readout.columns) - len(self.exemplars) :])
        return readout

    def relabel(self, exemplars: list[Exemplar]) -> None:
        """Take other exemplars, and keep the graph."""
        atlas = self.start().result().atlas
        self.exemplars, self.later, self._fit = exemplars, [], None
        self.start(atlas)

    def export(self) -> Tree:
        """Return what the fit can be made from again."""
        lists = {name: export_exemplars(vars(self)[name]) for name in ("exemplars", "later")}
        return {"means": self.means, "links": self.links, "due": self.due} | lists

    @classmethod
    def restore(cls, tree: Tree, settings: GraphSettings) -> Survey:
        """Undo `export`."""
        first, later = (restore_exemplars(tree[name]) for name in ("exemplars", "later"))
        return cls(np.array(tree["means"]), tree["links"], first, tree["due"], settings, later)

    def _work(self, atlas: Atlas | None) -> Readout:
        atlas = atlas or Atlas.fit(self.means, self.links, self.settings)
        return Readout(atlas, self.exemplars, self.settings)
