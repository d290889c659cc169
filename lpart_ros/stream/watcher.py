"""Answers for a camera's frames: thorough searches a few times a second, and tracking between."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from lpart_ros.learner import Learner
from lpart_ros.memory import Prediction
from lpart_ros.recognition.pictures.closeups import Picture
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.recognition.pictures.recognition import PictureRecognition
from lpart_ros.recognition.pictures.search import Findings, revisit, search
from lpart_ros.recognition.records import Sample
from lpart_ros.sensors.images import FrameDecoder, Region
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.settings import Settings
from lpart_ros.stream.events import CameraEvents
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.flow import Grey
from lpart_ros.stream.following import LabelFollower
from lpart_ros.stream.outcomes import Found, Outcome, Seen, Thing
from lpart_ros.stream.scene_threshold import SceneThreshold
from lpart_ros.stream.shots import Shot
from lpart_ros.stream.tracking import Track, Tracker

REACH = 2.2  # A lost thing is looked for in a box so much larger than its last.
FRAME_WAIT = SECOND // 2  # In a fleet, a search waits so long for a vector that brings its frame.


@dataclass
class _Search:
    """A search of one frame."""

    shot: Shot
    gallery: Gallery
    findings: Future[Findings]
    places: dict[Track, Mask]
    """Where the tracks were in that frame."""
    frames: list[Grey] = field(default_factory=list)
    """That frame and those since."""


class Watcher:
    """A search that begins at time t takes effect at t + D, and the tracker carries it forward.

    D is 1 / `search_rate`. The search runs in another thread, and a frame waits for it if it is
    late, so the answers do not depend on the machine. After a cut, a gap of over D or a change to
    the labels, a frame waits for its own search.
    """

    def __init__(
        self, learner: Learner, recognition: PictureRecognition, decoder: FrameDecoder | None
    ) -> None:
        self._learner, self._recognition, self._decoder = learner, recognition, decoder
        self._tracker, self._worker = Tracker(), ThreadPoolExecutor(1)
        self.follower, self._events = LabelFollower(learner), CameraEvents()
        self.miss, self.end = self._events.miss, self._events.end
        self.shot: Shot | None = None
        """The latest frame."""
        self._running: _Search | None = None
        self._done: _Search | None = None
        self._threshold, self._findings = SceneThreshold(), Findings()
        self._delay = 0

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self._delay, self._done = round(SECOND / settings.search_rate), None
        self._events.tune(settings.events, self._delay)

    def see(self, observation: Observation, sample: Sample) -> tuple[Seen, Iterator[Outcome]]:
        """Return a frame's answer and, to be taken after it, its things and events."""
        self._learner.catch_up()
        recognition, last = self._recognition, self.shot
        shot = self.shot = Shot.of(observation, sample, self._decoder, last)
        if last and not shot.follows(last):
            self._tracker.cut()
            self.follower.cut()
            last = None
        proposal = recognition.propose(sample)
        searched = self._advance(shot, last, proposal)

        tracks = [t for t in self._tracker.visible if t.mask.region.meets(shot.scene.size)]
        sure = [(t.mask.region, t.prediction) for t in tracks if t.prediction.certain]
        best, scene = recognition.answer(proposal, self._findings, sure, shot.scene)
        things = [self._thing(shot, track) for track in tracks]
        seen = Seen(sample, best)

        def outcomes() -> Iterator[Outcome]:
            yield Found(sample.stamp, sample.frame_id, shot.size, things, shot.time)
            yield from self._events.see(seen, scene, things, searched.sample if searched else None)
            if searched:
                confirmed = [track for track in tracks if track.time == searched.time]
                self.follower.see(searched, confirmed, recognition.gallery)

        return seen, outcomes()

    def _advance(self, shot: Shot, last: Shot | None, proposal: Prediction) -> Shot | None:
        """Track into a frame. If a search takes effect there, return the shot that it searched."""
        gallery, done, running = self._recognition.gallery, self._done, self._running
        if last and self._tracker.visible:
            self._tracker.move(last.grey, shot.grey)
        if not (last and done and done.gallery is gallery and shot.gap_after(last) <= self._delay):
            if running:
                running.findings.cancel()
            running = self._begin(shot, proposal)
        elif running and shot.time - running.shot.time >= self._delay:
            self._keep_frame(running, shot)
        else:
            self._recover(shot)
            if running:
                self._keep_frame(running, shot)
            else:
                self._begin_next(shot, proposal)
            return None

        self._done, self._running = None, None  # In case the search fails.
        findings, settings = running.findings.result(), self._recognition.settings
        since = running.places, running.frames, running.shot.time
        self._tracker.update(findings.things, *since, settings)
        scene = findings.scene and self._threshold.apply(findings.scene, shot.time, settings)
        self._done, self._findings = running, replace(findings, scene=scene)
        if running.shot is not shot:
            self._recover(shot)
            self._begin_next(shot, proposal)
        return running.shot

    def _begin_next(self, shot: Shot, proposal: Prediction) -> None:
        """Start a search in the background. With no frames, the small picture has to do."""
        due = self._done.shot.time + self._delay if self._done else 0
        if shot.observation.has_frame or shot.time >= due + FRAME_WAIT:
            self._running = self._begin(shot, proposal)

    def _begin(self, shot: Shot, proposal: Prediction) -> _Search:
        """Start a search. A view that has not changed is not searched again."""
        recognition, done = self._recognition, self._done
        gallery, settings = recognition.gallery, recognition.settings
        expected = self._places(shot, self._tracker.visible)

        def work() -> Findings:
            if not (gallery.scenes or gallery.things):
                return Findings()
            picture = Picture(shot.pixels, recognition.encoder)
            return search(picture, gallery, settings, proposal, expected)

        if done and done.gallery is gallery and shot.repeats(done.shot):
            findings = done.findings
        else:
            findings = self._worker.submit(work)
        begun = _Search(shot, gallery, findings, {t: t.mask for t in self._tracker.tracks})
        self._keep_frame(begun, shot)
        return begun

    @staticmethod
    def _keep_frame(running: _Search, shot: Shot) -> None:
        """Keep a frame through which the search's things will have to be carried."""
        if running.gallery.things:
            running.frames.append(shot.grey)

    def _recover(self, shot: Shot) -> None:
        """Look around the last place of each thing that was just lost, as in a blur."""
        if not (self._done and (classifier := self._findings.classifier)):
            return
        gallery, settings = self._done.gallery, self._recognition.settings
        for track in self._tracker.missing(shot.time):
            if places := self._places(shot, [track], REACH):
                picture = Picture(shot.pixels, self._recognition.encoder)
                (found,) = revisit(picture, gallery, classifier, places)
                self._tracker.recover(track, found.judged(gallery, settings), settings)

    def _places(
        self, shot: Shot, tracks: Sequence[Track], scale: float = 1
    ) -> list[tuple[str, Region]]:
        gallery, size = self._recognition.gallery, shot.scene.size
        boxes = [(t.name, t.mask.region) for t in tracks if gallery.is_thing(t.name)]
        return [
            (name, Region.around(*box.centre, scale * box.width, scale * box.height).within(size))
            for name, box in boxes
            if box.meets(size)
        ]

    def _thing(self, shot: Shot, track: Track) -> Thing:
        box, prediction = track.mask.region, self._recognition.completed(track.prediction)
        placed = replace(box, x=box.x + shot.scene.x, y=box.y + shot.scene.y)
        mask = replace(track.mask, region=placed)
        return Thing(shot.to_frame(box), prediction, id=track.id, mask=mask)
