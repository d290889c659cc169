"""A close look at a scene or a thing, and how well two looks match."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from lpart_ros.arrays import Floats, Indices, Pixels, Tree, unit
from lpart_ros.encoders.protocol import Embedding
from lpart_ros.memory.compiled import compiled
from lpart_ros.recognition.pictures.masks import resized

Codes = NDArray[np.int8]
"""Unit vectors, times `SCALE`."""

SCALE = 250
CENTRING = 0.7  # The share of a look's mean patch that is taken off, to bring out its details.
MIN_WEIGHT = 0.3  # A patch that the thing covers less of is left out.
COLOUR_SPREAD = 300.0  # The squared distance in Lab at which two colours agree by 1/e.
SUPPORTERS = 6  # So many neighbours that match alike make a match fully trusted.

MEASURES = (
    "seen",  # The mean similarity of this look's patches to their best matches,
    "shown",  # and the same for the example's patches.
    "layout",  # The mutual matches whose neighbours match alike.
    "coloured layout",  # Those of them that agree in colour too.
    "colour",  # How well all mutual matches agree in colour.
    "vector",  # The cosine between the encoder's vectors,
    "mean",  # and between the mean patches.
    "histogram",  # The Bhattacharyya coefficient of the colour histograms.
)


@dataclass(frozen=True, eq=False)
class Look:
    """The patches of a scene, or those of a crop that are on a thing."""

    summary: Floats
    """Two unit rows: the encoder's vector, and the mean patch."""
    histogram: Floats
    """The roots of the colours' shares."""
    patches: Codes
    weights: Floats
    places: Indices
    """Each patch's row and column."""
    colours: Floats
    """Each patch's mean colour, in Lab."""

    @classmethod
    def of(cls, embedding: Embedding, mask: NDArray[Any] | None = None) -> Look:
        """Return the look of a picture, or of the part of it that a mask covers."""
        grid = unit_patches(embedding)
        mask = np.ones(grid.shape[:2]) if mask is None else mask
        weights = resized(mask, grid.shape) + 1e-4
        kept = weights >= min(MIN_WEIGHT, weights.max())
        mean = weights[kept] @ grid[kept] / weights[kept].sum()
        return cls(
            unit(np.array([embedding.vector, mean])),
            _histogram(embedding.picture, mask, grid.shape),
            encode(unit(grid[kept] - CENTRING * mean)),
            weights[kept],
            np.argwhere(kept),
            _lab(embedding.picture, grid.shape)[kept],
        )


def unit_patches(embedding: Embedding) -> Floats:
    """Return an embedding's patches with the length 1."""
    return unit(np.asarray(embedding.patches, np.float32))


def encode(vectors: Floats) -> Codes:
    """Return unit vectors in a quarter of the memory."""
    return np.clip(np.rint(SCALE * vectors), -127, 127).astype(np.int8)


def decode(codes: Codes) -> Floats:
    """Undo `encode`."""
    return np.asarray(codes * np.float32(1 / SCALE))


def compare(look: Look, examples: Sequence[Look]) -> tuple[Floats, Floats]:
    """Return a row of `MEASURES` for each example, and a row of each patch's best similarity."""
    patches = decode(look.patches)
    measures = np.empty((len(examples), len(MEASURES)), np.float32)
    best = np.empty((len(examples), len(patches)), np.float32)
    ours = look.weights, look.places, look.colours
    for row, other in enumerate(examples):
        theirs = other.weights, other.places, other.colours
        measures[row, :5] = _match(patches @ decode(other.patches).T, *ours, *theirs, best[row])
        measures[row, 5:7] = np.einsum("ij,ij->i", look.summary, other.summary)
        measures[row, 7] = look.histogram @ other.histogram
    return measures, best


def likeness(look: Look, examples: Sequence[Look]) -> Floats:
    """Return one figure for each example: how well the patches match, both ways."""
    return np.asarray(compare(look, examples)[0][:, :2].mean(1))


def export_looks(looks: Sequence[Look]) -> Tree:
    """Return looks as a few large arrays."""
    names = [field.name for field in fields(Look)] if looks else []
    columns = {name: [getattr(look, name) for look in looks] for name in names}
    return {
        name: {"rows": np.concatenate(arrays), "ends": np.cumsum([len(one) for one in arrays])}
        for name, arrays in columns.items()
    }


def restore_looks(tree: Tree) -> list[Look]:
    """Undo `export_looks`."""
    columns = {name: np.split(one["rows"], one["ends"][:-1]) for name, one in tree.items()}
    rows = zip(*columns.values(), strict=True)
    return [Look(**dict(zip(columns, row, strict=True))) for row in rows]


def _lab(picture: Pixels, shape: tuple[int, ...]) -> Floats:
    return np.asarray(cv2.cvtColor(resized(picture, shape) / 255, cv2.COLOR_RGB2Lab), np.float32)


def _histogram(picture: Pixels, mask: NDArray[Any], grid: tuple[int, ...]) -> Floats:
    shape = 4 * grid[0], 4 * grid[1]
    levels = ((_lab(picture, shape) + np.array([0, 80, 80])) / [25, 10, 10]).astype(int)
    bins = levels.clip(0, [3, 15, 15]) @ [16 * 16, 16, 1]
    counts = np.bincount(bins.ravel(), resized(mask, shape).ravel() + 1e-4, 4 * 16 * 16)
    counts = ndimage.gaussian_filter(counts.reshape(4, 16, 16), 0.6).ravel()
    return np.asarray(np.sqrt(counts / counts.sum()), np.float32)


@compiled
def _match(
    similarity: Floats,
    weights: Floats,
    places: Indices,
    colours: Floats,
    their_weights: Floats,
    their_places: Indices,
    their_colours: Floats,
    best: Floats,
) -> tuple[float, float, float, float, float]:
    """Return the first five `MEASURES`, and fill `best`.

    A match is supported by nearby matches that move the same way. Unlike one transform for the
    whole look, that allows for depth, and for bodies that bend.
    """
    count, their_count = similarity.shape
    partner, their_partner = np.zeros(count, np.int64), np.zeros(their_count, np.int64)
    their_best = np.full(their_count, -np.inf, np.float32)
    best[:] = -np.inf
    for i in range(count):
        for j in range(their_count):
            if similarity[i, j] > best[i]:
                best[i], partner[i] = similarity[i, j], j
            if similarity[i, j] > their_best[j]:
                their_best[j], their_partner[j] = similarity[i, j], i
    mutual = [i for i in range(count) if their_partner[partner[i]] == i]
    layout = coloured = colour = total = 0.0
    for i in mutual:
        j, supporters = partner[i], -1
        for k in mutual:
            down, across = places[k, 0] - places[i, 0], places[k, 1] - places[i, 1]
            if abs(down) <= 2 and abs(across) <= 2:
                slip_down = their_places[partner[k], 0] - their_places[j, 0] - down
                slip_across = their_places[partner[k], 1] - their_places[j, 1] - across
                supporters += abs(slip_down) <= 1 and abs(slip_across) <= 1
        distance = (0.3 * (colours[i, 0] - their_colours[j, 0])) ** 2  # Light changes most.
        for axis in (1, 2):
            distance += (colours[i, axis] - their_colours[j, axis]) ** 2
        agreement = np.exp(-distance / COLOUR_SPREAD)
        weight = np.sqrt(weights[i] * their_weights[j])
        trusted = weight * max(best[i], 0) * min(supporters / SUPPORTERS, 1)
        layout, coloured = layout + trusted, coloured + trusted * agreement
        colour, total = colour + weight * agreement, total + weight
    size = np.sqrt(weights.sum() * their_weights.sum())
    return (
        float((best * weights).sum() / weights.sum()),
        float((their_best * their_weights).sum() / their_weights.sum()),
        np.sqrt(layout / size),
        np.sqrt(coloured / size),
        colour / (total + 1e-9),
    )
