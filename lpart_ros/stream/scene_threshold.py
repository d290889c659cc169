"""Sets how well a scene must match from how well scenes have matched lately."""

from __future__ import annotations

import numpy as np

from lpart_ros.memory import Prediction
from lpart_ros.recognition.pictures.verifier import log_odds_known, shifted
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import GraphSettings

MEMORY = 8 * SECOND  # Of matching scenes. A search counts for a second at most.
USUAL, HIGHEST = 2.0, 6.0  # The log odds of a match.
MAX_RISE = 1.0


class SceneThreshold:
    """In the light in which places were taught, a weak match is a place's edge, or a look-alike.

    In other light, all matches are weak. So the threshold rises a little while matches are strong.
    It never falls below the calibrated one.
    """

    def __init__(self) -> None:
        self._level, self._time = USUAL, 0

    def apply(self, scene: Prediction, time: int, settings: GraphSettings) -> Prediction:
        """Take the next search's answer for the scene, and return it as it stands."""
        rise = float(np.clip((self._level - USUAL) / 2, 0, MAX_RISE))
        step, self._time = min(time - self._time, SECOND), time
        if (odds := log_odds_known(scene)) > 0:
            self._level += (min(odds, HIGHEST) - self._level) * step / MEMORY
        return shifted(scene, -rise, settings)
