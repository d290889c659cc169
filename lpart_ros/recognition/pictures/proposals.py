"""Proposes places where taught things may be, from a linear classifier of patches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import ndimage

from lpart_ros.arrays import Floats
from lpart_ros.recognition.pictures.examples import Subject
from lpart_ros.recognition.pictures.looks import Codes, decode
from lpart_ros.recognition.pictures.masks import Flags

RIDGE = 1.0  # Added to the patches' covariance, as a share of a unit vector's mean square.
SAMPLE = 8000  # The patches from which the covariance is estimated.
MIN_RESPONSE = 0.45
EXTENT = 0.55  # A place reaches as far as this share of its best response.
MAX_PLACES = 8


@dataclass(frozen=True, eq=False)
class Proposal:
    """Patches that respond to a name."""

    name: str
    flags: Flags


class ObjectModel:
    """Linear discriminant analysis of each name's patches against the background.

    A patch responds with about 1 on a name's thing, and 0 on the background. All names share one
    covariance, so one more name costs only one more column.
    """

    def __init__(self, subjects: Mapping[str, Sequence[Subject]]) -> None:
        self.names = list(subjects)
        every = [subject for own in subjects.values() for subject in own]
        centre = _sample([subject.background for subject in every]).mean(0)
        offsets = _sample([rows for s in every for rows in (s.patches, s.background)]) - centre
        covariance = offsets.T @ offsets / len(offsets) + RIDGE / len(centre) * np.eye(len(centre))
        means = [_sample([s.patches for s in own]).mean(0) - centre for own in subjects.values()]
        weights = scipy.linalg.solve(covariance, np.transpose(means), assume_a="pos")
        weights /= (weights * np.transpose(means)).sum(0) + 1e-9
        self._weights = weights.astype(np.float32)
        self._biases = -centre @ self._weights

    def respond(self, grid: Floats, name: str) -> Floats:
        """Return the response of each patch to one name."""
        column = self.names.index(name)
        return np.asarray(grid @ self._weights[:, column] + self._biases[column])

    def propose(self, grid: Floats) -> list[Proposal]:
        """Return the places that respond best. No two of them share a patch."""
        responses = np.moveaxis(grid @ self._weights + self._biases, -1, 0).copy()
        proposals: list[Proposal] = []
        while len(proposals) < MAX_PLACES and (peak := responses.max()) >= MIN_RESPONSE:
            name, row, column = np.unravel_index(responses.argmax(), responses.shape)
            pieces, _ = ndimage.label(responses[name] > EXTENT * min(peak, 1), np.ones((3, 3)))
            flags = pieces == pieces[row, column]
            proposals.append(Proposal(self.names[name], flags))
            responses[:, flags] = responses[name, ndimage.binary_dilation(flags)] = 0
        return proposals


def _sample(parts: Sequence[Codes]) -> Floats:
    stride = 1 + sum(map(len, parts)) // SAMPLE
    return decode(np.concatenate([part[n % stride :: stride] for n, part in enumerate(parts)]))
