"""Label densities and their propagation: Eq. 5 to 8 of the LPART paper."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter

import numpy as np

from lpart_ros.arrays import Doubles, Indices, Tree
from lpart_ros.memory.compiled import compiled

Tables = tuple[Doubles, Doubles, Indices, Doubles]


class LabelDensity:
    """q_j(y) for every node j and class y, as the sum of what was taught and what was lent.

    A node has one or the other: its first real label replaces what its neighbours lent it.
    """

    def __init__(self) -> None:
        self.classes: dict[str, int] = {}
        self.taught: Doubles = np.zeros((0, 0))
        self.lent: Doubles = np.zeros((0, 0))
        self.labels: Indices = np.zeros(0, np.int64)
        """How many labels each node has counted."""
        self.mass: Doubles = np.zeros(0)
        """Σ_y q_j(y)."""
        self.counted: dict[str, tuple[str, set[int]]] = {}
        """Each label id's class, and the nodes that counted it."""

    @property
    def tables(self) -> Tables:
        """The arrays, for compiled code."""
        return self.taught, self.lent, self.labels, self.mass

    def widen(self, nodes: int = 0, classes: int = 0) -> None:
        """Add room for more nodes or classes."""
        self.taught = np.pad(self.taught, ((0, nodes), (0, classes)))
        self.lent = np.pad(self.lent, ((0, nodes), (0, classes)))
        self.labels = np.pad(self.labels, (0, nodes))
        self.mass = np.pad(self.mass, (0, nodes))

    def column(self, label: str) -> int:
        """Return a class's column, which is added if the class is new."""
        column = self.classes.setdefault(label, len(self.classes))
        if column == self.taught.shape[1]:
            self.widen(classes=1 + column // 4)
        return column

    def count(self, nodes: Indices, label: str, label_id: str | None) -> None:
        """Add one to q_j(label) on each node that has not counted this label yet."""
        column = self.column(label)
        if label_id is not None:
            _, counted = self.counted.setdefault(label_id, (label, set()))
            nodes = np.array([node for node in nodes.tolist() if node not in counted], np.int64)
            counted.update(nodes.tolist())
        add_label(self.tables, nodes, column, 1)

    def uncount(self, label_id: str) -> None:
        """Take a label off the nodes that counted it."""
        label, nodes = self.counted.pop(label_id)
        add_label(self.tables, np.array(list(nodes), np.int64), self.classes[label], -1)

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels off, clear what their classes have lent, and drop classes with none left."""
        for label_id in self.counted.keys() & label_ids:
            self.lent[:, self.classes[self.counted[label_id][0]]] = 0
            self.uncount(label_id)
        self.mass = self.labels + self.lent.sum(1)
        alive = self.taught.sum(0)
        self._regroup({name: name for name, column in self.classes.items() if alive[column]})

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        self._regroup({name: names.get(name, name) for name in self.classes})

    def strongest(self) -> Indices:
        """Return each class's strongest node."""
        strength = self.taught**2 / np.maximum(self.labels, 1)[:, None]
        return np.asarray(strength.argmax(0)[self.taught.any(0)])

    def keep(self, nodes: Indices) -> None:
        """Move these nodes, which must be in order, to the front, and clear the others."""
        for table in self.tables:
            table[: len(nodes)], table[len(nodes) :] = table[nodes], 0
        places = {node: place for place, node in enumerate(nodes.tolist())}
        self.counted = {
            label_id: (name, {places[node] for node in counted if node in places})
            for label_id, (name, counted) in self.counted.items()
        }

    def export(self) -> Tree:
        """Return a copy. The tables are nearly empty, so only their entries are listed."""
        tables = {"taught": self.taught, "lent": self.lent}
        places = {
            name: np.divmod(np.flatnonzero(table != 0), table.shape[1] or 1)
            for name, table in tables.items()
        }
        return {name: [*places[name], table[places[name]]] for name, table in tables.items()} | {
            "classes": list(self.classes),
            "mass": self.mass.copy(),
            "counted": [[i, name, list(nodes)] for i, (name, nodes) in self.counted.items()],
        }

    @classmethod
    def restore(cls, tree: Tree) -> LabelDensity:
        """Undo `export`."""
        density = cls()
        density.widen(nodes=len(tree["mass"]))
        for name in tree["classes"]:
            density.column(name)
        for table, name in (density.taught, "taught"), (density.lent, "lent"):
            nodes, columns, values = tree[name]
            table[nodes, columns] = values
        density.labels[:], density.mass[:] = density.taught.sum(1), tree["mass"]
        every = np.arange(len(density.mass))  # Compiled code does not check its indices.
        density.counted = {i: (y, set(every[nodes].tolist())) for i, y, nodes in tree["counted"]}
        return density

    def _regroup(self, names: Mapping[str, str]) -> None:
        """Give each class its new name. One that is not named is dropped."""
        if list(names.values()) == list(self.classes):
            return
        old, taught, lent = self.classes, self.taught, self.lent
        self.classes = {name: n for n, name in enumerate(dict.fromkeys(names.values()))}
        self.taught, self.lent = np.zeros((2, len(taught), len(self.classes)))
        for before, after in names.items():
            self.taught[:, self.classes[after]] += taught[:, old[before]]
            self.lent[:, self.classes[after]] += lent[:, old[before]]
        self.mass = self.labels + self.lent.sum(1)
        self.counted = {
            i: (names[y], nodes) for i, (y, nodes) in self.counted.items() if y in names
        }


def probabilities(classes: Iterable[str], densities: Doubles, mass: float) -> dict[str, float]:
    """Eq. 6: p_j(y) = q_j(y) / Σ q_j(y'), best first."""
    ranked = sorted(zip(classes, densities.tolist(), strict=False), key=itemgetter(1), reverse=True)
    return {label: density / mass for label, density in ranked}


def entropy(scores: dict[str, float]) -> float:
    """Eq. 7: u¹ = −Σ p(y) log p(y)."""
    return abs(sum([p * math.log(p) for p in scores.values() if p > 0], 0.0))


def scarcity(mass: float, sensitivity: float) -> float:
    """Eq. 8: u² = 1 − tanh(k Σ q(y))."""
    return 1 - math.tanh(sensitivity * mass)


@compiled
def add_label(tables: Tables, nodes: Indices, column: int, amount: int) -> None:
    """Change q_j(y) by `amount` on each node, and drop what it was lent."""
    taught, lent, labels, mass = tables
    for node in nodes:
        taught[node, column] += amount
        if not labels[node]:
            lent[node] = 0
        labels[node] += amount
        mass[node] = labels[node]


@compiled
def propagate(tables: Tables, active: Indices, rate: float, discount: float) -> None:
    """Eq. 5: each active node with no label of its own borrows from the other active nodes.

    q_k = (δ · the others' normalised density + (1 − δ) · its own) / C. A term with no mass
    adds nothing.
    """
    taught, lent, labels, mass = tables
    if len(active) < 2:
        return
    classes = lent.shape[1]
    total = np.zeros(classes)
    total_mass = 0.0
    for node in active:
        total_mass += mass[node]
        for y in range(classes):
            total[y] += taught[node, y] + lent[node, y]
    for node in active:
        if labels[node]:
            continue
        others = total_mass - mass[node]
        borrow = rate / (others * discount) if others > 0 else 0.0
        keep = (1 - rate) / (mass[node] * discount) if mass[node] > 0 else 0.0
        mass[node] = borrow * others + keep * mass[node]
        for y in range(classes):
            lent[node, y] = borrow * (total[y] - lent[node, y]) + keep * lent[node, y]
