"""The summary of the unlabelled stream: running means under a budget, and their links in time."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpart_ros.arrays import Floats, Indices, Tree
from lpart_ros.memory.compiled import vectorised

MIN_SPREAD = 0.3  # The least spread that is assumed, as a share of the vectors' length.
SAME = 0.05  # Within this share of the variance, a sample shows nothing new.
NOISE = 0.2  # The same, as a share of the least variance. It allows for a camera's noise.
MAX_COUNT = 64  # A node's count stops here, so that an old node still moves and can be merged.
LINKS = 4  # The time links that a node keeps.
MAX_STEP = 0.7  # A longer squared step, as a share of the variance, is a cut.
MAX_GAP = 1.0  # Seconds.
MAX_SOURCES = 64


@dataclass
class _Track:
    """The latest state of one source."""

    x: Floats
    stamp: float
    node: int
    smoothness: float = 0.5
    """The share of its recent steps that were no cut."""


class Nodes:
    """Online agglomerative clustering.

    A sample joins its nearest node, unless merging two nodes would lose less. Then they merge, and
    the sample takes the free place. So the vigilance is the cheapest merge, which rises and falls
    with the stream. The loss is Ward's: n₁n₂ / (n₁ + n₂) · ‖μ₁ − μ₂‖².
    """

    def __init__(self, budget: int, length: int) -> None:
        self.size = 0
        self.means: Floats = np.zeros((budget, length), np.float32)
        self.counts: Floats = np.zeros(budget, np.float32)
        self.ids: Indices = np.zeros(budget, np.int64)
        """A node's id is never used again, though its place is."""
        self.links: Indices = np.full((budget, LINKS), -1)
        """The places of the nodes that came just before each node, or −1."""
        self._merge_costs: Floats = np.zeros(budget, np.float32)  # As it was last measured.
        self.made = 0
        """The id of the next node."""
        self._variance = self._same = 0.0
        self._tracks: dict[str, _Track] = {}

    def nearest(self, x: Floats) -> int:
        """Return the id of the node that a sample belongs to."""
        return int(self.ids[_distances(self.means[: self.size], x).argmin()])

    def learn(self, x: Floats, stamp: float, source: str) -> None:
        """Take a sample, and link it to the last one while its stream is continuous."""
        node = self._place(x, 1)
        track = self._tracks.pop(source, None) or _Track(x, math.inf, node)
        gap = stamp - track.stamp
        if not (gap < 0 or gap > MAX_GAP):  # With no stamps, the steps alone decide.
            smooth = bool(np.square(x - track.x).sum() < MAX_STEP * self._variance)
            track.smoothness += (smooth - track.smoothness) / 16
            if smooth and track.smoothness > 0.6:
                self._link(node, track.node)
        self._tracks[source] = _Track(x.copy(), stamp, node, track.smoothness)
        if len(self._tracks) > MAX_SOURCES:
            del self._tracks[next(iter(self._tracks))]

    def cover(self, x: Floats) -> int:
        """Return the id of a learnt sample's node. If none holds it any more, it gets a new one."""
        return int(self.ids[self._place(x, 0)])

    def join(self, other: Nodes) -> None:
        """Take the nodes that show something new, with their counts, and all links."""
        means, known = other.means[: other.size], self.means[: self.size].copy()
        for mean, count in zip(means, other.counts.tolist(), strict=False):
            if _distances(known, mean).min(initial=np.inf) > self._same:
                self._place(mean, count)
        places = [int(_distances(self.means[: self.size], mean).argmin()) for mean in means]
        for node, slot in zip(*np.nonzero(other.links >= 0), strict=True):
            self._link(places[node], places[other.links[node, slot]])

    def are_alike(self, x: Floats, other: Floats) -> bool:
        """Return whether two samples show the same."""
        return bool(np.square(x - other).sum() <= self._same)

    def measure(self) -> None:
        """Take the scale of what has been seen."""
        means = sane(self.means[: self.size])
        self._variance = float(means.var(0).sum())
        self._same = max(SAME * self._variance, NOISE * least_variance(means.mean(0)))

    def export(self) -> Tree:
        """Return a copy."""
        return {name: table[: self.size].copy() for name, table in self._tables().items()} | {
            "made": self.made,
            "scale": [self._variance, self._same],
            "tracks": [[source, *astuple(track)] for source, track in self._tracks.items()],
        }

    @classmethod
    def restore(cls, tree: Tree, budget: int) -> Nodes:
        """Undo `export`. A smaller budget does not take nodes away."""
        size, length = tree["means"].shape
        nodes = cls(max(budget, size), length)
        for name, table in nodes._tables().items():
            table[:size] = tree[name]
        nodes.size, nodes.made, (nodes._variance, nodes._same) = size, tree["made"], tree["scale"]
        nodes._tracks = {source: _Track(*track) for source, *track in tree["tracks"]}
        return nodes

    def _tables(self) -> dict[str, NDArray[Any]]:
        names = "means", "counts", "ids", "links", "merge_costs"
        tables = self.means, self.counts, self.ids, self.links, self._merge_costs
        return dict(zip(names, tables, strict=True))

    def _place(self, x: Floats, count: float) -> int:
        """Return the place of the mean of `count` samples. A count of 0 moves no node."""
        cost, weight = math.inf, count or 1
        if self.size:
            distances = _distances(self.means[: self.size], x)
            costs = self._ward(distances, weight)
            node = int(costs.argmin())
            cost = float(costs[node])
            if distances.min() <= self._same:
                node, cost = int(distances.argmin()), 0.0
        place = self._free_place(cost) if cost else None
        if place is None:
            if count:
                self._pour(x, count, node)
            return node
        self.means[place], self.counts[place], self.links[place] = x, weight, -1
        self.ids[place], self._merge_costs[place] = self.made, cost
        self.made += 1
        return place

    def _free_place(self, gain: float) -> int | None:
        """Return a place for a new node, if one can be had for less than `gain`."""
        if self.size < len(self.means):
            self.size += 1
            return self.size - 1
        while (known := self._merge_costs[node := int(self._merge_costs.argmin())]) < gain:
            costs = self._ward(_distances(self.means, self.means[node]), self.counts[node])
            costs[node] = np.inf
            self._merge_costs[node] = costs.min()
            if self._merge_costs[node] <= 1.02 * known:
                self._merge(node, int(costs.argmin()))
                return node
        return None

    def _ward(self, distances: Floats, count: float) -> Floats:
        counts = self.counts[: self.size]
        return distances * (counts * count / (counts + count))

    def _pour(self, mean: Floats, count: float, node: int) -> None:
        total = self.counts[node] + count
        self.means[node] += (mean - self.means[node]) * (count / total)
        self.counts[node] = min(total, MAX_COUNT)

    def _merge(self, node: int, into: int) -> None:
        self._pour(self.means[node], self.counts[node], into)
        self.links[self.links == node] = into
        for before in self.links[node].tolist():
            self._link(into, before)
        for track in self._tracks.values():
            track.node = into if track.node == node else track.node

    def _link(self, node: int, before: int) -> None:
        links = self.links[node].tolist()
        if before not in (node, -1, *links):
            self.links[node] = [before, *links[:-1]]


def sane(means: Floats) -> Floats:
    """Leave out outliers that are long enough to set the scale by themselves."""
    lengths = np.linalg.norm(means, axis=1)
    return np.asarray(means[lengths <= 20 * np.sort(lengths)[int(0.9 * (len(lengths) - 1))]])


def least_variance(centre: Floats) -> float:
    """Return the variance to assume of a stream that has hardly varied, as a parked robot's."""
    return MIN_SPREAD**2 * float(centre @ centre) + 1e-20


@vectorised
def _distances(rows: Floats, x: Floats) -> Floats:
    distances = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        total = np.float32(0)
        for axis in range(len(x)):
            total += (rows[row, axis] - x[axis]) ** 2
        distances[row] = total
    return distances
