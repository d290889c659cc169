"""Compares a look with the taught ones, and says how sure the answer is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, softmax

from lpart_ros.memory import NOTHING, Prediction
from lpart_ros.memory.certainty import conclude
from lpart_ros.recognition.calibration import Calibration, Features
from lpart_ros.recognition.pictures.examples import Example
from lpart_ros.recognition.pictures.looks import Look
from lpart_ros.recognition.pictures.matching import compare
from lpart_ros.settings import GraphSettings

SHORTLIST = 5  # The names that a look is compared with,
VIEWS = 8  # and the views of each.
LEAD = 2.0  # Log odds.
# The memory has seen the stream link one side of a thing to another. Its being certain adds these.
FAVOUR_WHICH, FAVOUR_KNOWN = 6.0, 1.5


@dataclass(frozen=True)
class Evidence:
    """What speaks for one name."""

    features: Features
    label_id: str
    """The label that matches best."""


class Verifier:
    """Holds the looks of all scenes, or of all things.

    Two calibrated models judge a look. The first scores each name, and a softmax gives the chance
    that the best is right. The second gives the chance that the look shows any taught name at all.
    """

    def __init__(
        self,
        subject: str,
        looks: Sequence[tuple[Example, Look]],
        context: Callable[[str, Look], dict[str, float]] = lambda name, look: {},
    ) -> None:
        """`subject` is `scene` or `thing`. `context` gives more features of a name and a look."""
        self._subject, self._looks, self._context = subject, looks, context
        self._summaries = np.array([look.summary.ravel() for _, look in looks])
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, (example, _) in enumerate(looks):
            self._rows[example.name].append(row)
        self._labels = Counter({e.label_id: e.name for e, _ in looks}.values())

    def __bool__(self) -> bool:
        return bool(self._rows.keys() - {NOTHING})

    def evidence(self, look: Look, proposed: Sequence[str] = ()) -> dict[str, Evidence]:
        """Compare a look with the proposed names, the most similar ones, and the corrections."""
        similarity = self._summaries @ look.summary.ravel()
        ranking = (self._looks[row][0].name for row in np.argsort(-similarity, kind="stable"))
        names: dict[str, None] = {}
        while len(names) < min(SHORTLIST, len(self._rows)):
            names[next(ranking)] = None
        found = {}
        for name in names | dict.fromkeys(n for n in (*proposed, NOTHING) if n in self._rows):
            rows = sorted(self._rows[name], key=lambda row: -similarity[row])[:VIEWS]
            features, nearest = compare(look, [self._looks[row][1] for row in rows])
            label_id = self._looks[rows[nearest]][0].label_id
            found[name] = Evidence(features | self._context(name, look), label_id)
        return found

    def judge(
        self,
        evidence: Mapping[str, Evidence],
        settings: GraphSettings,
        favourite: str | None = None,
    ) -> Prediction:
        """Return the answer that the evidence gives. The memory may be certain of a `favourite`."""
        model = Calibration.load(f"which {self._subject}")
        scores = {name: model.log_odds(one.features) for name, one in evidence.items()}
        correction = scores.pop(NOTHING, -np.inf)
        if favourite in scores:
            scores[favourite] += FAVOUR_WHICH
        names = sorted(scores, key=lambda name: -scores[name])
        best = evidence[names[0]]
        model = Calibration.load(f"known {self._subject}")
        odds = [
            model.log_odds(evidence[y].features) + FAVOUR_KNOWN * (y == favourite) for y in names
        ]
        known = chance_known(odds)
        # A correction counts only against looks that are more like it than like the name.
        known *= float(expit(4 * (scores[names[0]] - correction)))
        shares = dict(zip(names, softmax([scores[name] for name in names]).tolist(), strict=True))
        scarcity = float(1 - np.tanh(self._labels[names[0]]))
        answer = conclude(shares, shares[names[0]], 1 - known, scarcity, -1, settings)
        return replace(answer, label_id=best.label_id)


def log_odds_known(answer: Prediction) -> float:
    """Return the log odds that an answer's look shows a taught name."""
    return -float(logit(np.clip(answer.novelty, 1e-9, 1 - 1e-9)))


def shifted(answer: Prediction, log_odds: float, settings: GraphSettings) -> Prediction:
    """Return a verifier's answer, given more evidence that its look shows a taught name."""
    novelty = float(expit(-log_odds_known(answer) - log_odds))
    figures = next(iter(answer.scores.values())), novelty, answer.scarcity, answer.node
    return replace(conclude(dict(answer.scores), *figures, settings), label_id=answer.label_id)


def chance_known(log_odds: Sequence[float]) -> float:
    """Return the chance that a look shows the first of some names, given each one's log odds.

    Where even a typical wrong name comes close to passing, all things look alike, as corridors do.
    Then the first must lead that name by `LEAD`.
    """
    others = sorted(log_odds[1:])
    typical = others[(len(others) - 1) // 2] if len(others) > 1 else -np.inf
    return float(expit(log_odds[0] - max(typical + LEAD, 0)))
