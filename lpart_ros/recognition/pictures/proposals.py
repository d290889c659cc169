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
ADAPTATION = 0.1  # The searched picture's share of the background.
MAX_LEFT_OUT = 0.25
MIN_RESPONSE = 0.45
EXTENT = 0.55  # A place reaches as far as this share of its best response.
STRONG = 0.8
MAX_WEAK, MAX_PLACES = 8, 32  # After the first few, only strong places are proposed.


@dataclass(frozen=True, eq=False)
class Proposal:
    """Patches that respond to a name."""

    name: str
    flags: Flags


class ObjectModel:
    """Linear discriminant analysis of each name's patches against the background.

    All names share one covariance, so one more name costs only one more column.
    """

    def __init__(self, subjects: Mapping[str, Sequence[Subject]]) -> None:
        self._names = list(subjects)
        every = [subject for own in subjects.values() for subject in own]
        self._centre = _sample([subject.background for subject in every]).mean(0)
        self._moments = _moments(_sample([x for s in every for x in (s.patches, s.background)]))
        means = [_sample([subject.patches for subject in own]).mean(0) for own in subjects.values()]
        self._means = np.array(means)
        self.classifier = self._solve(self._centre, *self._moments)
        """Against the backgrounds of the labels alone."""

    def adapted(self, grid: Floats) -> PatchClassifier:
        """Return the classifier for a picture, whose own patches are part of the background.

        So a thing that was taught before a bare wall is still told from clutter. The patches that
        may be on a thing are left out, or only its most striking parts would respond.
        """
        responses = (grid @ self.classifier.weights + self.classifier.biases).max(-1)
        likely = responses > max(float(np.quantile(responses, 1 - MAX_LEFT_OUT)), EXTENT)
        mean, squares = _moments(grid[~likely])
        pairs = zip((self._centre, *self._moments), (mean, mean, squares), strict=True)
        mixed = (taught + ADAPTATION * (seen - taught) for taught, seen in pairs)
        return self._solve(*(np.asarray(moment, np.float32) for moment in mixed))

    def _solve(self, centre: Floats, mean: Floats, squares: Floats) -> PatchClassifier:
        scatter = squares - np.outer(mean, mean) + np.outer(mean - centre, mean - centre)
        scatter[np.diag_indices_from(scatter)] += RIDGE / len(centre)
        offsets = (self._means - centre).T
        weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(scatter), offsets)
        weights /= (weights * offsets).sum(0) + 1e-9
        return PatchClassifier(self._names, weights, -centre @ weights)


@dataclass(frozen=True, eq=False)
class PatchClassifier:
    """A patch responds with about 1 on a name's thing, and with 0 on the background."""

    names: list[str]
    weights: Floats
    biases: Floats

    def respond(self, grid: Floats, name: str) -> Floats:
        """Return the response of each patch to one name."""
        column = self.names.index(name)
        return np.asarray(grid @ self.weights[:, column] + self.biases[column])

    def propose(self, grid: Floats) -> list[Proposal]:
        """Return the places that respond best. No two of them share a patch."""
        responses = np.moveaxis(grid @ self.weights + self.biases, -1, 0).copy()
        proposals: list[Proposal] = []
        while len(proposals) < MAX_PLACES:
            if (peak := responses.max()) < (MIN_RESPONSE if len(proposals) < MAX_WEAK else STRONG):
                break
            name, row, column = np.unravel_index(responses.argmax(), responses.shape)
            pieces, _ = ndimage.label(responses[name] > EXTENT * min(peak, 1), np.ones((3, 3)))
            flags = pieces == pieces[row, column]
            proposals.append(Proposal(self.names[name], flags))
            responses[:, flags] = responses[name, ndimage.binary_dilation(flags)] = 0
        return proposals


def _moments(patches: Floats) -> tuple[Floats, Floats]:
    return patches.mean(0), patches.T @ patches / len(patches)


def _sample(parts: Sequence[Codes]) -> Floats:
    stride = 1 + sum(map(len, parts)) // SAMPLE
    return decode(np.concatenate([part[n % stride :: stride] for n, part in enumerate(parts)]))
