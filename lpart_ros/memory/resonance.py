"""The competition between nodes, whatever their shape.

Each memory rates every node twice for a sample: its *choice* (higher wins) and its *mismatch*
(0 is a perfect match). A node is active while its mismatch is within the memory's *tolerance*,
which is the vigilance test turned round.
"""

from __future__ import annotations

import numpy as np

from lpart_ros.arrays import Doubles, Floats, Indices
from lpart_ros.memory.compiled import compiled, ordered
from lpart_ros.memory.density import Tables

# The columns of a reading. The responder is the node whose labels give the answer. MISMATCH is
# its mismatch, and TAUGHT is the least mismatch of any node with a label.
WINNER, RESPONDER, MISMATCH, TAUGHT, WINNER_RANK, RESPONDER_RANK = range(6)
STRIDE = 128  # Nodes that are passed over together.


@compiled
def resonate(choice: Floats, mismatch: Floats, tolerance: float) -> tuple[Indices, int]:
    """Return the active nodes A, and the winner J among them, or −1."""
    active = np.empty(len(choice), np.int64)
    count, winner = 0, -1
    for start in range(0, len(choice), STRIDE):
        if not _any_within(mismatch[start : start + STRIDE], tolerance):
            continue
        for node in range(start, min(start + STRIDE, len(choice))):
            if mismatch[node] <= tolerance:
                active[count] = node
                count += 1
                if winner < 0 or choice[node] > choice[winner]:
                    winner = node
    return active[:count], winner


@compiled
def blank_ratings(nodes: int) -> Floats:
    """Return an empty array for the nodes' choices and mismatches."""
    return np.empty((2, nodes), np.float32)


@compiled
def blank_readings(rows: int) -> Doubles:
    """Return a row for each sample, for `read` to fill."""
    readings = np.empty((rows, 6))
    for row in readings:
        row[WINNER] = row[RESPONDER] = -1
        row[MISMATCH] = row[TAUGHT] = np.inf
        row[WINNER_RANK] = row[RESPONDER_RANK] = -np.inf
    return readings


@compiled
def tile_size(rows: int, weights: Floats) -> int:
    """Return how many nodes to rate at a time: for a batch, as many as stay in the first cache."""
    return max(64, 8192 // len(weights) // 64 * 64) if rows > 3 else weights.shape[1]


@compiled
def tile(weights: Floats, first: int, count: int) -> Floats:
    """Return an array that begins with some nodes' columns."""
    return weights if count == weights.shape[1] else weights[:, first : first + count].copy()


@ordered
def read(
    choice: Floats, mismatch: Floats, first: int, tolerance: float, tables: Tables, out: Doubles
) -> None:
    """Bring a sample's reading up to date with the nodes from `first` on.

    The winner is the active node with the highest choice or, with none active, the nearest.
    The responder is the winner among the nodes that have any label density, or −1.
    """
    _, _, labels, mass = tables
    # A node that is farther than the responder and a taught node changes nothing, and most are.
    reach = max(tolerance, out[MISMATCH], out[TAUGHT])
    for start in range(0, len(choice), STRIDE):
        block = mismatch[start : start + STRIDE]
        if not _any_within(block, reach):
            continue
        for place in range(len(block)):
            off, node = block[place], first + start + place
            if off > reach:
                continue
            # Active nodes rank above zero, by their choice, and the others below, by their match.
            is_active = off <= tolerance
            rank = _positive(np.float64(choice[start + place])) if is_active else -np.float64(off)
            if rank > out[WINNER_RANK]:
                out[WINNER], out[WINNER_RANK] = node, rank
            if rank > out[RESPONDER_RANK] and mass[node] > 0:
                out[RESPONDER], out[RESPONDER_RANK], out[MISMATCH] = node, rank, off
            if off < out[TAUGHT] and labels[node]:
                out[TAUGHT] = off
            reach = max(tolerance, out[MISMATCH], out[TAUGHT])


@ordered
def _any_within(mismatch: Floats, reach: float) -> bool:
    found, limit = False, np.float32(reach)
    for place in range(len(mismatch)):
        found |= mismatch[place] <= limit
    return found


@compiled
def _positive(value: float) -> float:
    """Map all numbers to positive ones, in the same order."""
    return 1 + value if value > 0 else 1 / (1 - value)
