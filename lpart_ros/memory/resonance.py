"""The competition between nodes, whatever their shape.

Each memory rates every node twice for a sample: its *choice* (higher wins) and its *mismatch*
(0 is a perfect match). A node is active while its mismatch is within the memory's *tolerance*,
which is the vigilance test turned round.
"""

from __future__ import annotations

import numpy as np

from lpart_ros.arrays import Doubles, Floats, Indices
from lpart_ros.memory.compiled import compiled
from lpart_ros.memory.density import Tables


@compiled
def resonate(choice: Floats, mismatch: Floats, tolerance: float) -> tuple[Indices, int]:
    """Return the active nodes A, and the winner J among them, or −1."""
    active = np.empty(len(choice), np.int64)
    count, winner = 0, -1
    for node in range(len(choice)):
        if mismatch[node] <= tolerance:
            active[count] = node
            count += 1
            if winner < 0 or choice[node] > choice[winner]:
                winner = node
    return active[:count], winner


@compiled
def read(choice: Floats, mismatch: Floats, tolerance: float, tables: Tables, out: Doubles) -> None:
    """Write what a prediction needs: winner, speaker, its mismatch, the least taught mismatch.

    The winner is the active node with the highest choice or, with none active, the nearest.
    The speaker is the winner among the nodes that have any label density, or −1.
    """
    _, _, labels, mass = tables
    winner, speaker, taught = -1, -1, np.inf
    best_of_all = best_with_density = -np.inf
    for node in range(len(choice)):
        # Active nodes rank above zero, by their choice, and the others below it, by their match.
        active = mismatch[node] <= tolerance
        rank = _positive(np.float64(choice[node])) if active else -np.float64(mismatch[node])
        if rank > best_of_all:
            winner, best_of_all = node, rank
        if rank > best_with_density and mass[node] > 0:
            speaker, best_with_density = node, rank
        if mismatch[node] < taught and labels[node]:
            taught = mismatch[node]
    out[0], out[1], out[3] = winner, speaker, taught
    out[2] = mismatch[speaker] if speaker >= 0 else np.inf


@compiled
def _positive(value: float) -> float:
    """Map all numbers to positive ones, in the same order."""
    return 1 + value if value > 0 else 1 / (1 - value)
