"""LPART: Fuzzy ART with label propagation (Kim et al., ICASSP 2020, Algorithm 1)."""

from __future__ import annotations

import numpy as np

from lpart_ros.arrays import Doubles, Floats, Indices
from lpart_ros.memory.art import ArtMemory
from lpart_ros.memory.compiled import compiled
from lpart_ros.memory.density import Tables, add_label, propagate
from lpart_ros.memory.resonance import read, resonate
from lpart_ros.settings import LpartSettings


class Lpart(ArtMemory):
    """Nodes are boxes, and a label counts on every box that its sample activates.

    The keywords are the fields of `LpartSettings`. Vigilance is meant for vectors from 0 to 1, as
    the encoders give them; other values are taken as they are.

    >>> memory = Lpart(vigilance=0.9)
    >>> memory.learn_one([0.20, 0.80], "mug")
    >>> memory.learn_one([0.25, 0.75])
    >>> answer = memory.predict_one([0.22, 0.79])
    >>> answer.label, answer.certain
    ('mug', True)
    """

    def __init__(self, **settings: float) -> None:
        self.settings = LpartSettings().updated(settings)
        super().__init__(self.settings, tolerance=1 - self.settings.vigilance)

    def _rows(self, length: int) -> int:
        return 2 * length

    def _learn(self, xs: Floats, columns: Indices) -> tuple[int, int]:
        s = self.settings
        rules = (s.choice, self._tolerance, s.learning_rate, s.propagation_rate, s.discount)
        return _learn(xs, columns, self.weights, len(self), self.density.tables, rules)

    def _teach(self, x: Floats, label: str, label_id: str | None) -> bool:
        choice, mismatch = rate_boxes(x, self.weights, len(self), self.settings.choice)
        active, winner = resonate(choice, mismatch, self._tolerance)
        if winner >= 0:
            self.density.count(active, label, label_id)
        return winner >= 0

    def _read(self, xs: Floats) -> Doubles:
        rules = (self.settings.choice, self._tolerance)
        return read_boxes(xs, self.weights, len(self), self.density.tables, rules)


@compiled
def rate_boxes(x: Floats, weights: Floats, nodes: int, alpha: float) -> tuple[Floats, Floats]:
    """Eq. 3: return T_j = |I ∧ w_j| / (α + |w_j|) and 1 − V_j, where V_j = |I ∧ w_j| / |I|.

    With complement coding, I = [x, 1 − x] and w = [low, 1 − high] for a box from `low` to `high`.
    `weights` holds the corners, so |w| = d − the box's size, and |I ∧ w| = d − its size once it
    has grown around x. This form loses no precision near a perfect match.
    """
    d = len(x)
    size, grown = np.zeros(nodes, np.float32), np.zeros(nodes, np.float32)
    for i in range(d):
        low, high, value = weights[i], weights[d + i], x[i]
        for j in range(nodes):
            size[j] += high[j] - low[j]
            grown[j] += max(high[j], value) - min(low[j], value)
    choice, length, bias = size, np.float32(d), np.float32(alpha)
    for j in range(nodes):
        # T − 1 ranks as T does, and keeps the small differences between boxes that hold x.
        choice[j] = (size[j] - grown[j] - bias) / (bias + length - size[j])
        grown[j] /= length
    return choice, grown


@compiled
def grow_box(x: Floats, weights: Floats, node: int, beta: float) -> None:
    """Eq. 4: w_J = β (I ∧ w_J) + (1 − β) w_J."""
    d = len(x)
    for i in range(d):
        weights[i, node] += beta * min(np.float64(x[i]) - weights[i, node], 0.0)
        weights[d + i, node] += beta * max(np.float64(x[i]) - weights[d + i, node], 0.0)


@compiled
def create_box(x: Floats, weights: Floats, node: int) -> None:
    """Start a node with w = I: a box that is a point."""
    for i in range(len(x)):
        weights[i, node] = weights[len(x) + i, node] = x[i]


@compiled
def _learn(
    xs: Floats,
    columns: Indices,
    weights: Floats,
    nodes: int,
    tables: Tables,
    rules: tuple[float, ...],
) -> tuple[int, int]:
    alpha, tolerance, beta, rate, discount = rules
    for row in range(len(xs)):
        choice, mismatch = rate_boxes(xs[row], weights, nodes, alpha)
        active, winner = resonate(choice, mismatch, tolerance)
        if winner >= 0:
            propagate(tables, active, rate, discount)
            grow_box(xs[row], weights, winner, beta)
        elif nodes == weights.shape[1]:
            return row, nodes
        else:
            create_box(xs[row], weights, nodes)
            active, nodes = np.full(1, nodes), nodes + 1
        if columns[row] >= 0:
            add_label(tables, active, columns[row], 1)
    return len(xs), nodes


@compiled
def read_boxes(
    xs: Floats, weights: Floats, nodes: int, tables: Tables, rules: tuple[float, ...]
) -> Doubles:
    """Return `resonance.read` for each row. `rules` are α and the tolerance."""
    alpha, tolerance = rules
    readings = np.empty((len(xs), 4))
    for row in range(len(xs)):
        choice, mismatch = rate_boxes(xs[row], weights, nodes, alpha)
        read(choice, mismatch, tolerance, tables, readings[row])
    return readings
