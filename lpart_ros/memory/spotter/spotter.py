"""Keeps a template of each named thing, and lets it correct the answer for the whole frame."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, softmax

from lpart_ros.arrays import Grid
from lpart_ros.memory.certainty import conclude
from lpart_ros.memory.protocol import NOTHING, Prediction
from lpart_ros.memory.spotter.colocation import colocate
from lpart_ros.memory.spotter.scenery import Scenery
from lpart_ros.memory.spotter.templates import Search, Template, best_patches
from lpart_ros.settings import GraphSettings

FOUND = 0.36  # The similarity to a template at which a thing is as likely there as not.
DOUBT = 0.08  # So far below that, the whole frame's answer no longer stands.
VIEWS = 6  # Frames kept for each name.
CORRECTIONS = 32  # And for `nothing`.
MAX_THINGS = 64
RIVAL_VIEWS = 12
MIN_INTERVAL, MAX_INTERVAL = 8, 256  # Changed frames from one whitening to the next.


class Spotter:
    """One vector for a whole frame says more about the room than about a mug in it.

    When the frames of one name show different scenes but share a small part, that part is the
    thing. Other names, such as a room's, are left to the memory.
    """

    def __init__(self, settings: GraphSettings) -> None:
        self._settings = settings
        self._scenery = Scenery()
        self._views: dict[str, list[tuple[str, Grid]]] = {}
        """Each name's frames, with their label ids. The name that was taught last is last."""
        self._templates: dict[str, Template] = {}
        self._stale: list[str] = []
        self._ready: Search | None = None
        self._frames = self._next_fit = 0

    def learn(self, grid: Grid) -> None:
        """Take a frame. Each call brings at most one template up to date."""
        if self._scenery.learn(grid):
            self._frames += 1
            if self._frames >= self._next_fit:
                self._next_fit += min(max(self._frames // 4, MIN_INTERVAL), MAX_INTERVAL)
                self._scenery.fit()
                self._stale, self._ready = list(self._views), None
                return
        if self._stale:
            self._locate(self._stale.pop())

    def teach(self, grids: list[Grid], label: str, label_id: str) -> None:
        """Take the frames of one label, the most telling first."""
        limit = CORRECTIONS if label == NOTHING else VIEWS
        views = self._views.pop(label, []) + [(label_id, grid) for grid in grids[: VIEWS // 2]]
        self._views[label] = views[-limit:]
        for oldest in [name for name in self._views if name != NOTHING][:-MAX_THINGS]:
            del self._views[oldest]  # Its template stays as it is.
        self._stale = [name for name in self._views if name != label]
        if not self._frames:
            self.learn(grids[0])
        mistaken = self._search(grids[0]) if label == NOTHING else {label: 1.0}
        for name, score in mistaken.items():
            if score > FOUND - DOUBT:
                self._locate(name)

    def revise(self, whole: Prediction, grid: Grid) -> Prediction:
        """Return the answer for a frame, given the memory's."""
        found = self._search(grid)
        if not found or (whole.certain and whole.label not in found):
            return whole
        spotted = self._prediction(found, whole)
        if spotted.certain:
            return spotted
        score = found.get(whole.label or "", 1.0)
        if score >= FOUND - DOUBT:
            return whole
        novelty = max(whole.novelty, _novelty(score))
        figures = whole.confidence, novelty, whole.scarcity
        return conclude(dict(whole.scores), *figures, whole.node, self._settings)

    def _search(self, grid: Grid) -> dict[str, float]:
        """Return each thing's best match in a frame."""
        if not self._templates:
            return {}
        self._ready = self._ready or Search(self._templates, self._scenery)
        return self._ready(grid)

    def _locate(self, label: str) -> None:
        if label == NOTHING or label not in self._views:
            return
        self._ready = None
        self._templates.pop(label, None)
        whiten, grids = self._scenery.whiten, self._grids(label)
        others = [name for name in self._views if name != label][-RIVAL_VIEWS:]
        rivals = np.concatenate([grids[:0], *(self._grids(name)[-3:] for name in others)])
        rival_patches = whiten(rivals[-RIVAL_VIEWS:]).reshape(-1, grids.shape[-1])
        merits = colocate(whiten(grids), rival_patches, self._scenery.common(1024))
        if not merits:
            return
        views = np.array([best_patches(grids[view], merit) for view, merit in merits.items()])
        search = Search({label: Template(views, views[:0])}, self._scenery)
        thing = whiten(views).mean((0, 1))
        decoys = [
            best_patches(grid, whiten(grid) @ thing)[None]
            for _, grid in self._views.get(NOTHING, ())
            if search(grid)[label] > FOUND - DOUBT
        ]
        self._templates[label] = Template(views, np.concatenate([views[:0], *decoys]))

    def _grids(self, label: str) -> Grid:
        return np.array([grid for _, grid in self._views[label]])

    def _prediction(self, found: dict[str, float], whole: Prediction) -> Prediction:
        names = sorted(found, key=lambda name: -found[name])
        shares = softmax([30 * found[name] for name in names])
        scores = dict(zip(names, shares.tolist(), strict=True))
        scores |= {name: 0.0 for name in whole.scores if name not in scores}
        figures = scores[names[0]], _novelty(found[names[0]]), whole.scarcity
        return conclude(scores, *figures, whole.node, self._settings)


def _novelty(score: float) -> float:
    return float(expit((FOUND - score) / 0.05))
