"""Keeps each thing's identity and place between searches."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from lpart_ros.memory import Prediction
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.recognition.pictures.matching import likeness
from lpart_ros.recognition.pictures.search import Detection, distinct, is_known
from lpart_ros.recognition.pictures.verifier import log_odds_known, shifted
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import GraphSettings
from lpart_ros.stream.flow import Grey, carry

OCCLUSION = 3 * SECOND  # A thing that comes back within this time keeps its id.
MISSING = SECOND  # For so long after a search last found it, each frame is looked at for it.
NEAR = 0.15  # The least IoU between a track and a detection of it.
SAME_LOOK = 0.42  # The least likeness between a track's last look and its next.
MAX_CREDIT = 4.0


@dataclass(eq=False)
class Track:
    """One thing. Its times are those of the frames in which a search confirmed it."""

    id: int
    detection: Detection
    """The latest that confirmed it."""
    mask: Mask
    """Where it is now, or was last."""
    time: int
    is_visible: bool = False
    credit: float = 0.0
    """The log odds that its past lends to a doubtful look at it."""
    is_continuous: bool = False
    """Whether it stayed in view up to its latest look, which was much like the one before."""

    @property
    def prediction(self) -> Prediction:
        """What it is."""
        return self.detection.prediction

    @property
    def name(self) -> str:
        """Its class."""
        return self.prediction.label or ""


class Tracker:
    """A track begins when a taught thing is found, and is hidden when a search misses it."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = itertools.count(1)

    @property
    def visible(self) -> list[Track]:
        """The tracks of the things that are in view."""
        return [track for track in self.tracks if track.is_visible]

    def missing(self, time: int) -> list[Track]:
        """Return the tracks that were hidden so lately that they may be near their last place."""
        hidden = [track for track in self.tracks if not track.is_visible and track.credit > 0]
        return [track for track in hidden if time - track.time <= MISSING]

    def move(self, before: Grey, after: Grey) -> None:
        """Carry the visible tracks to the next frame, and hide those that the flow loses."""
        for track in self.visible:
            _carry(track, track.mask, [before, after])

    def recover(self, track: Track, detection: Detection, settings: GraphSettings) -> None:
        """Show a missing track again, if a close look around its place has found it."""
        answer = _credited(detection, {track: detection.mask}, settings).prediction
        is_as_sure = answer.label == track.name and answer.certain >= track.prediction.certain
        is_taken = any(_is_at(detection, other, other.mask) for other in self.visible)
        if is_as_sure and is_known(answer, settings) and not is_taken:
            track.mask, track.is_visible = detection.mask, True

    def cut(self) -> None:
        """Hide all tracks: the past says nothing about what the next frame shows."""
        for track in self.tracks:
            track.is_visible, track.credit = False, 0.0

    def update(
        self,
        detections: Sequence[Detection],
        places: dict[Track, Mask],
        frames: Sequence[Grey],
        time: int,
        settings: GraphSettings,
    ) -> None:
        """Take what a search found in the first of some frames, given the tracks' places in it.

        Each thing is carried to the last frame. Those that the flow loses are hidden.
        """
        self.tracks = [t for t in self.tracks if t.is_visible or time - t.time <= OCCLUSION]
        places = {track: places[track] for track in self.tracks}
        own = {_credited(one, places, settings): one.prediction for one in detections}
        sure = [one for one in distinct(list(own)) if is_known(one.prediction, settings)]
        matches = _assign(sure, places)
        for track in set(self.tracks).difference(matches.values()):
            track.is_visible = False
        for detection in sure:
            if detection not in matches:
                matches[detection] = Track(next(self._ids), detection, detection.mask, time)
                self.tracks.append(matches[detection])
            track = matches[detection]
            if own[detection].certain:
                odds = min(log_odds_known(own[detection]), MAX_CREDIT)
                track.credit += (odds - track.credit) * (0.7 if odds > track.credit else 0.1)
            track.is_continuous = track.is_visible and _looks_alike(detection, track)
            track.detection, track.time, was_followed = detection, time, track.is_visible
            _carry(track, detection.mask, frames, keep_place=was_followed)


def _carry(track: Track, mask: Mask, frames: Sequence[Grey], keep_place: bool = False) -> None:
    """Put a track where a mask goes over some frames, or hide it if the flow fails."""
    for before, after in itertools.pairwise(frames):
        if not (moved := carry(mask, before, after)):
            track.mask, track.is_visible = track.mask if keep_place else mask, False
            return
        mask = moved
    track.mask, track.is_visible = mask, True


def _credited(
    detection: Detection, places: dict[Track, Mask], settings: GraphSettings
) -> Detection:
    """Return a detection, with the credit of any track that it continues."""
    near = [track for track, mask in places.items() if _is_at(detection, track, mask)]
    if not (credit := max((t.credit for t in near if _looks_alike(detection, t)), default=0)):
        return detection
    return replace(detection, prediction=shifted(detection.prediction, credit, settings))


def _is_at(detection: Detection, track: Track, mask: Mask) -> bool:
    overlap = detection.mask.region.iou(mask.region)
    return detection.prediction.label == track.name and overlap > NEAR


def _looks_alike(detection: Detection, track: Track) -> bool:
    return bool(likeness(detection.look, [track.detection.look])[0] > SAME_LOOK)


def _assign(detections: Sequence[Detection], tracks: dict[Track, Mask]) -> dict[Detection, Track]:
    """Pair detections with tracks of their names, as near as can be. The older track leads."""
    far, candidates = 1e9, list(tracks)
    costs = np.full((len(detections), len(tracks)), far)
    for (row, one), (column, track) in itertools.product(enumerate(detections), enumerate(tracks)):
        if one.prediction.label == track.name:
            box = one.mask.region
            elders = sum(other.id < track.id for other in tracks if other.name == track.name)
            distance = math.dist(box.centre, tracks[track].region.centre)
            costs[row, column] = distance + elders * max(box.size)
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {detections[r]: candidates[c] for r, c in pairs if costs[r, c] < far}
