"""Weighs a sound against the labels, and against the sounds that were heard and never named."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from lpart_ros.arrays import Doubles, Floats
from lpart_ros.memory import NOTHING
from lpart_ros.recognition.calibration import Calibration, Features
from lpart_ros.recognition.sounds.examples import Example
from lpart_ros.recognition.sounds.features import Summary
from lpart_ros.recognition.sounds.kernel import Kernel, Points

RIDGE = 0.2
CAUTION = 2.5  # The higher, the less an unnamed sound counts that may be one of the named ones.
FEW_HEARD = 8  # With so many unnamed sounds, the robot's inexperience has halved.
MANY_NAMES = 6  # More names than this are no further sign that every sound has one.
IN_NOISE = 0.4  # The least inexperience over a noise, since most sounds were heard without it.
MAX_AGREEMENT = 0.55  # Labels that are more alike than this do not make their class any narrower.
LONG = 1.5  # Seconds. A label keeps too few windows to tell longer sounds apart.
PROPOSAL = 0.15  # The votes that the memory adds to a class of which it is sure.
CORRECTED = 4.0  # The log odds that a sound loses if a correction is nearer than its class.


@dataclass(frozen=True, eq=False)
class Evidence:
    """What speaks for the best class of a sound."""

    name: str
    label_id: str
    """The nearest label of that class."""
    votes: Doubles
    """For each class: about 1 among its labels, and 0 elsewhere."""
    features: Features
    is_corrected: bool

    def log_odds(self, calibration: Calibration) -> float:
        """Return the log odds that the sound is of that class."""
        return calibration.log_odds(self.features) - CORRECTED * self.is_corrected


class Verifier:
    """Kernel ridge regression, f(x) = k(x)ᵀ (K + λW⁻¹)⁻¹ Y, in two steps.

    The first has only the labels. It says of each unnamed sound how likely that is to be one of the
    named ones. The second adds the unnamed sounds, with Y = 0 and W = P(it is none of them) ^
    `CAUTION`. So a sound that was heard before it was named does not count against its name.
    """

    def __init__(
        self,
        kernel: Kernel,
        examples: Sequence[Example],
        unnamed: Sequence[Summary],
        screening: Calibration,
        background: Summary | None = None,
    ) -> None:
        """`screening` gives the first step's probabilities.

        A `background` is a noise that the examples have in common with the sounds to be weighed.
        """
        self._kernel, self._examples = kernel, examples
        self._background = self._place([background]) if background else None
        self.names = sorted({example.name for example in examples})
        self._members = np.array([[e.name == name for name in self.names] for e in examples])
        counts, named = self._members.sum(0), len(examples)
        self._lengths = np.log([e.summary.length for e in examples]) @ self._members / counts

        self._points = self._place([*(example.summary for example in examples), *unnamed])
        self._scales = np.sqrt(self._points.variances[:named])
        gram = self._between(self._points, self._points).astype(np.float64)
        inverse = np.linalg.inv(gram[:named, :named] + RIDGE * np.eye(named))
        self._coefficients = inverse @ self._members
        held_out = self._members - self._coefficients / np.diag(inverse)[:, None]
        self._agreement = np.clip((held_out * self._members).sum(0) / counts, 0, MAX_AGREEMENT)
        self._inexperience = 1.0
        self.world = {"names": float(min(len(self.names), MANY_NAMES)), "named_share": 0.0}
        """The evidence that nearly every sound around this robot has a name."""
        if not unnamed:
            return

        first = self._weigh(unnamed, gram[named:, :named])
        odds = np.array([(e.name != NOTHING) * np.exp(e.log_odds(screening)) for e in first])
        ridges = RIDGE * np.concatenate([np.ones(named), (1 + odds) ** CAUTION])
        factor = scipy.linalg.cho_factor(gram + np.diag(ridges))
        targets = np.pad(self._members, ((0, len(unnamed)), (0, 0)))
        self._coefficients = scipy.linalg.cho_solve(factor, targets)

        inexperience = FEW_HEARD / (FEW_HEARD + len(unnamed))
        self._inexperience = max(inexperience, IN_NOISE if background else 0)
        # The labels' own sounds were heard too, and say nothing about the others.
        repeats = max(float((odds / (1 + odds)).sum()) - named, 0)
        self.world["named_share"] = repeats / (FEW_HEARD + max(len(unnamed) - named, 0))

    def weigh(
        self, sounds: Sequence[Summary], proposals: Mapping[str, float] | None = None
    ) -> list[Evidence]:
        """Return the evidence for each sound. The memory's `proposals` decide between near ties."""
        rows = self._between(self._place(sounds), self._points)
        return self._weigh(sounds, rows, proposals)

    def _between(self, rows: Points, columns: Points) -> Floats:
        """Return the kernel, without what the two sides have in common with the background."""
        between, noise = self._kernel.between, self._background
        shared = between(rows, noise) @ between(noise, columns) / noise.variances if noise else 0
        return between(rows, columns) - shared

    def _place(self, sounds: Sequence[Summary]) -> Points:
        return self._kernel.place(np.array([sound.features for sound in sounds]))

    def _weigh(
        self,
        sounds: Sequence[Summary],
        rows: Floats | Doubles,
        proposals: Mapping[str, float] | None = None,
    ) -> list[Evidence]:
        votes = rows @ self._coefficients
        ranked = votes + PROPOSAL * np.array([(proposals or {}).get(n, 0) for n in self.names])
        best = ranked.argmax(1)
        is_best = best[:, None] == np.arange(len(self.names))
        likeness = rows[:, : len(self._examples)] / self._scales
        own = np.where(self._members.T[best], likeness, -np.inf)
        corrections = np.array([example.name == NOTHING for example in self._examples])
        is_corrected = likeness.max(1, where=corrections, initial=-np.inf) > own.max(1)
        lengths = np.log([min(sound.length, LONG) for sound in sounds])
        columns = {
            "vote": votes[is_best],
            "rival": votes.max(1, where=~is_best, initial=0),
            "agreement": self._agreement[best],
            "excess_length": np.maximum(lengths - self._lengths[best], 0),
            "inexperience": np.full(len(best), self._inexperience),
        }
        table = np.transpose(list(columns.values())).tolist()
        return [
            Evidence(
                self.names[best[row]],
                self._examples[nearest].label_id,
                ranked[row],
                dict(zip(columns, table[row], strict=True)),
                bool(is_corrected[row]),
            )
            for row, nearest in enumerate(own.argmax(1))
        ]
