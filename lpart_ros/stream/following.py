"""Adds to a label what the frames around it show: what moved, and the thing's other sides."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lpart_ros.errors import InputError
from lpart_ros.learner import Learner
from lpart_ros.recognition.media import Frame, encode_picture
from lpart_ros.recognition.pictures.closeups import SCENE
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.masks import window_around
from lpart_ros.recognition.pictures.salience import changed_patches
from lpart_ros.recognition.records import Capture, Sample
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.shots import Shot
from lpart_ros.stream.tracking import Track

FOLLOW_TIME = 30 * SECOND
MAX_VIEWS = 8
NEW_SIDE = 0.55  # A view that is less like the taught ones is worth keeping.
MIN_CREDIT = 3.0  # Only a track that is this sure may teach.
MIN_COLOUR = 0.75  # And only while its colours are this like those that it began with.
CONTEXT = 2.5  # A view keeps a window so much larger than the thing.

REFERENCE_TIME, REFERENCE_STEP = 10 * SECOND, 2 * SECOND  # After a label.
MAX_REFERENCES = 2
MAX_COMPARED = 24  # Of the frames before a label.


def references_before(named: Sample, history: Iterable[Observation], shot: Shot) -> list[Capture]:
    """Return the earlier frame of the same view that differs most from a named one, if any."""
    earlier = [one.samples[0] for one in history if one.samples and one.time < named.time]
    chosen = earlier[:2] + earlier[2 :: 1 + len(earlier) // MAX_COMPARED]
    changes = {sample: _change(named, sample) for sample in chosen}
    best = max(changes, key=lambda sample: changes[sample], default=None)
    return [_reference(best, shot)] if best and changes[best] else []


@dataclass
class _Lesson:
    """A recent label."""

    sample: Sample
    since: int
    next_reference: int
    references: int = 0
    track: Track | None = None
    first: Track | None = None
    """That track as it began."""
    views: int = 0


class LabelFollower:
    """Watches a camera after each label, until the next cut."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._lessons: dict[str, _Lesson] = {}

    def begin(self, label_id: str, sample: Sample, time: int) -> None:
        """Follow a new label, in place of earlier ones of its name."""
        labels = self._learner.labels
        self._lessons = {
            other: lesson
            for other, lesson in self._lessons.items()
            if other in labels and labels[other].name != labels[label_id].name
        }
        self._lessons[label_id] = _Lesson(sample, time, time + REFERENCE_STEP // 2)

    def cut(self) -> None:
        """Stop following: the next frame may show anything."""
        self._lessons.clear()

    def see(self, shot: Shot, tracks: Sequence[Track], gallery: Gallery) -> None:
        """Take a frame that was searched, and the tracks that the search confirmed."""
        for label_id, lesson in list(self._lessons.items()):
            if label_id not in self._learner.labels or shot.time > lesson.since + FOLLOW_TIME:
                del self._lessons[label_id]
                continue
            if lesson.track and lesson.track.name != self._learner.labels[label_id].name:
                lesson.track = None  # After a rename, the thing has a new track.
            new = self._new_side(label_id, lesson, shot, tracks)
            if label_id in gallery.doubtful:
                new += self._new_reference(lesson, shot)
            try:
                if new:
                    self._learner.extend(label_id, new)
            except InputError:  # Learning is off, or the disk is full.
                del self._lessons[label_id]

    @staticmethod
    def _new_reference(lesson: _Lesson, shot: Shot) -> list[Capture]:
        is_due = lesson.next_reference <= shot.time <= lesson.since + REFERENCE_TIME
        if is_due and lesson.references < MAX_REFERENCES and _change(lesson.sample, shot.sample):
            lesson.next_reference = shot.time + REFERENCE_STEP
            lesson.references += 1
            return [_reference(shot.sample, shot)]
        return []

    @staticmethod
    def _new_side(
        label_id: str, lesson: _Lesson, shot: Shot, tracks: Sequence[Track]
    ) -> list[Capture]:
        sure = [t for t in tracks if t.credit >= MIN_CREDIT and t.prediction.certain]
        if not (lesson.track and lesson.first):
            own = [track for track in sure if track.prediction.label_id == label_id]
            if own:
                lesson.track = max(own, key=lambda track: track.detection.likeness)
                lesson.first = replace(lesson.track)
            return []
        track, thing = lesson.track, lesson.track.detection
        is_same = thing.look.histogram @ lesson.first.detection.look.histogram >= MIN_COLOUR
        is_new = thing.likeness < NEW_SIDE and lesson.views < MAX_VIEWS
        if not (track in sure and track.is_continuous and is_same and is_new):
            return []
        if not shot.observation.has_frame:  # A fleet's small picture is too blurred to learn from.
            return []
        lesson.views += 1
        window = window_around(thing.mask.region, CONTEXT).within(shot.scene.size)
        frame = replace(Frame.of(window.cut(shot.pixels)), scene=shot.to_frame(window))
        region = shot.to_frame(thing.mask.region)
        return [Capture("followed", shot.sample.stamp, replace(frame, size=shot.size), region)]


def _change(sample: Sample, other: Sample) -> int:
    """Return how many patches differ, or 0 if the camera has moved."""
    changed = changed_patches(sample.picture, other.picture, SCENE[::-1])
    return 0 if changed is None else int(changed.sum())


def _reference(sample: Sample, shot: Shot) -> Capture:
    frame = Frame(encode_picture(sample.picture), shot.scene, shot.size)
    return Capture("reference", sample.stamp, frame)
