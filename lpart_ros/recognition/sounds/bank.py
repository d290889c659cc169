"""The sounds that a robot has heard, whether they were named or not. It keeps no audio."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lpart_ros.arrays import Tree
from lpart_ros.recognition.sounds.features import Summary
from lpart_ros.recognition.sounds.segments import Segment

CAPACITY = 300


class SoundBank:
    """One summary for each segment. When it is full, the older of the two most alike gives way.

    A segment is added when the next one begins, so that no sound is weighed against itself.
    """

    def __init__(self) -> None:
        self.sounds: tuple[Summary, ...] = ()
        self._unfinished: dict[tuple[str, int], Summary] = {}

    def hear(self, segment: Segment, source: str) -> None:
        """Take the segment of a source's latest window."""
        going_on = {one.start for one in (segment, segment.background) if one}
        # What was heard over a steady sound may go on after a short pause.
        if not (segment.is_steady and (source, segment.start) in self._unfinished):
            ended = [key for key in self._unfinished if key[0] == source and key[1] not in going_on]
            self.add([self._unfinished.pop(key) for key in ended])
        self._unfinished[source, segment.start] = segment.whole

    def add(self, sounds: Sequence[Summary]) -> None:
        """Keep finished sounds."""
        for sound in sounds:
            kept = [*self.sounds, sound]
            if len(kept) > CAPACITY:
                features = np.array([one.features for one in kept])
                products = features @ features.T
                distances = np.add.outer(*[np.diag(products)] * 2) - 2 * products
                distances[np.tril_indices(len(kept))] = np.inf
                del kept[distances.min(1).argmin()]
            self.sounds = tuple(kept)

    def export(self) -> Tree:
        """Return all that it holds."""
        summaries = export_summaries([*self.sounds, *self._unfinished.values()])
        return summaries | {"unfinished": [list(key) for key in self._unfinished]}

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned."""
        summaries = restore_summaries(tree)
        finished = len(summaries) - len(tree["unfinished"])
        self.sounds = tuple(summaries[:finished])
        keys = [(source, start) for source, start in tree["unfinished"]]
        self._unfinished = dict(zip(keys, summaries[finished:], strict=True))


def export_summaries(summaries: Sequence[Summary]) -> Tree:
    """Return summaries as they are saved."""
    features = np.array([summary.features for summary in summaries], np.float32)
    return {"features": features, "lengths": [summary.length for summary in summaries]}


def restore_summaries(tree: Tree) -> list[Summary]:
    """Undo `export_summaries`."""
    return [Summary(*pair) for pair in zip(tree["features"], tree["lengths"], strict=True)]
