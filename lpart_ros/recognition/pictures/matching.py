"""How well two looks match."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lpart_ros.arrays import Floats, Indices
from lpart_ros.memory.compiled import compiled
from lpart_ros.recognition.pictures.looks import Look, decode

COLOUR_SPREAD = 200.0  # The squared distance at which two colours agree by 1/e.
COLOURLESS = 0.15  # The share of a match that is left when the colours disagree.
SUPPORTERS = 6  # So many neighbours that match alike make a match fully trusted.

MEASURES = (
    "seen",  # The mean similarity of the look's patches to their best matches,
    "shown",  # and the same for the example's patches.
    "mutual",  # The pairs of patches that are each other's best match.
    "layout",  # Those whose neighbours match alike. That allows for depth, and bodies that bend.
    "shift",  # Those that one shift explains, as it does for a camera at the same place.
    "vector",  # The cosine between the encoder's vectors,
    "mean",  # and between the mean patches.
)


def compare(look: Look, examples: Sequence[Look]) -> tuple[dict[str, float], int]:
    """Return how well a look matches the views of one name, and which of them is the nearest.

    Each of `MEASURES` is that of the view that is best by it. For `seen in any` and `coloured`,
    each patch takes its best match in any view.
    """
    measures, best = _measure(look, examples)
    features = dict(zip(MEASURES, measures.max(0).tolist(), strict=True))
    pooled = np.average(best.max(0), 1, look.weights).tolist()
    features |= dict(zip(("seen in any", "coloured"), pooled, strict=True))
    overlap = max(float(look.histogram @ other.histogram) for other in examples)
    features["histogram"] = -float(np.log(1.02 - overlap))
    return features, int(measures[:, :2].sum(1).argmax())


def likeness(look: Look, examples: Sequence[Look]) -> Floats:
    """Return one figure for each example: how well the patches match, both ways."""
    return np.asarray(_measure(look, examples)[0][:, :2].mean(1))


def _measure(look: Look, examples: Sequence[Look]) -> tuple[Floats, Floats]:
    """Return each example's `MEASURES`, and its best match for each patch, plain and coloured."""
    patches = decode(look.patches)
    measures = np.empty((len(examples), len(MEASURES)), np.float32)
    best = np.zeros((len(examples), 2, len(patches)), np.float32)
    for row, other in enumerate(examples):
        similarity = patches @ decode(other.patches).T
        theirs, pairs = _best_matches(similarity, look.colours, other.colours, best[row])
        i, j = pairs.T
        strengths = np.sqrt(look.weights[i] * other.weights[j]) * best[row, 0, i]
        size = np.sqrt(look.weights.sum() * other.weights.sum())
        measures[row] = (
            best[row, 0] @ look.weights / look.weights.sum(),
            theirs @ other.weights / other.weights.sum(),
            *np.sqrt(_agreement(look.places[i], other.places[j], strengths) / size),
            *np.einsum("ij,ij->i", look.summary, other.summary),
        )
    return measures, best


@compiled
def _best_matches(
    similarity: Floats, colours: Floats, their_colours: Floats, best: Floats
) -> tuple[Floats, Indices]:
    """Fill `best`. Return the best match of each of their patches, and the mutual pairs."""
    count, their_count = similarity.shape
    partner, their_partner = np.zeros(count, np.int64), np.zeros(their_count, np.int64)
    theirs = np.zeros(their_count, np.float32)
    for i in range(count):
        for j in range(their_count):
            match = similarity[i, j]
            if match > best[0, i]:
                best[0, i], partner[i] = match, j
            if match > theirs[j]:
                theirs[j], their_partner[j] = match, i
            if match > best[1, i]:
                distance = 0.0
                for axis in range(3):
                    distance += (colours[i, axis] - their_colours[j, axis]) ** 2
                share = COLOURLESS + (1 - COLOURLESS) * np.exp(-distance / COLOUR_SPREAD)
                best[1, i] = max(best[1, i], share * match)
    mutual = np.flatnonzero(their_partner[partner] == np.arange(count))
    return theirs, np.stack((mutual, partner[mutual]), axis=1)


@compiled
def _agreement(places: Indices, their_places: Indices, strengths: Floats) -> Floats:
    """Return the summed strength of all pairs, of the supported ones, and of the best shift's."""
    sums = np.zeros(3, np.float32)
    for i in range(len(places)):
        supporters, alike = -1, 0.0
        for k in range(len(places)):
            down, across = places[k, 0] - places[i, 0], places[k, 1] - places[i, 1]
            slip_down = abs(their_places[k, 0] - their_places[i, 0] - down)
            slip_across = abs(their_places[k, 1] - their_places[i, 1] - across)
            supporters += max(abs(down), abs(across)) <= 2 and max(slip_down, slip_across) <= 1
            alike += strengths[k] * (slip_down <= 1 and slip_across <= 2)
        sums[0] += strengths[i]
        sums[1] += strengths[i] * min(supporters / SUPPORTERS, 1)
        sums[2] = max(sums[2], alike)
    return sums
