"""The one recogniser of scenes and things: the memory proposes, and a close look verifies."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import Encoder
from lpart_ros.memory import NOTHING, Prediction, build_memory
from lpart_ros.memory.certainty import conclude
from lpart_ros.recognition.pictures.closeups import Picture
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.masks import Mask
from lpart_ros.recognition.pictures.search import (
    LARGE,
    Detection,
    Findings,
    distinct,
    examine,
    search,
)
from lpart_ros.recognition.pictures.store import ExampleStore
from lpart_ros.recognition.records import LabelRecord, Sample
from lpart_ros.recognition.vectors import MemoryPart, VectorRecognition
from lpart_ros.sensors.images import Region, size_of
from lpart_ros.settings import Settings

OVERSHADOWED = 4  # A thing is not the answer beside a subject that is so many times its size.
UNLIKE = 0.9  # From this novelty on, the memory makes a better guess than a close look.

log = logging.getLogger(__name__)


class PictureRecognition(VectorRecognition):
    """Works over any memory. A camera's `Watcher` calls its steps on a schedule."""

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        memory = MemoryPart(build_memory(settings), encoder, takes_boxes=False)
        super().__init__(encoder, settings, memory)
        self.settings = settings.graph
        self._examples = self.parts["examples"] = ExampleStore(encoder)

    @property
    def gallery(self) -> Gallery:
        """All that has been taught."""
        return self._examples.gallery

    def propose(self, sample: Sample) -> Prediction:
        """Return the memory's answer."""
        return super().predict(sample)

    def predict(self, sample: Sample) -> Prediction:
        """Answer for a sample from its own small picture. With a whole frame, use `recognise`."""
        if sample.region:
            return self.name_boxes(sample.picture, [Region(0, 0, *size_of(sample.picture))])[0]
        return self.recognise(sample.picture, self.propose(sample))[0]

    def recognise(self, pixels: Pixels, proposal: Prediction) -> tuple[Prediction, list[Detection]]:
        """Return a picture's one best answer, and the things that are certainly in it."""
        picture = Picture(pixels, self.encoder)
        findings = search(picture, self.gallery, self.settings, proposal)
        things = [thing for thing in distinct(findings.things) if thing.prediction.certain]
        places = [(thing.mask.region, thing.prediction) for thing in things]
        return self.answer(proposal, findings, places, picture.region)[0], things

    def name_boxes(self, pixels: Pixels, boxes: Sequence[Region]) -> list[Prediction]:
        """Say what is in each of a detector's boxes."""
        if not (gallery := self.gallery).things:
            return [Prediction() for _ in boxes]
        closeups = Picture(pixels, self.encoder).outline([Mask.box(box) for box in boxes])
        found = (examine(one, gallery).judged(gallery, self.settings) for one in closeups)
        return [self.completed(thing.prediction) for thing in found]

    def answer(
        self,
        proposal: Prediction,
        findings: Findings,
        things: Sequence[tuple[Region, Prediction]],
        whole: Region,
    ) -> tuple[Prediction, Prediction]:
        """Return a picture's most prominent answer, and its answer as a scene.

        `things` are those that are certainly there.
        """
        scene = self._scene(proposal, findings)
        sure = [(LARGE * whole.area, scene)] if scene.certain else []
        subject = findings.subject or Region(0, 0, 0, 0)
        sure += [(box.area, one) for box, one in things if OVERSHADOWED * box.area >= subject.area]
        if sure:
            best = max(sure, key=lambda entry: entry[0])[1]
        else:
            guesses = [t.prediction for t in findings.things if not t.prediction.certain]
            guesses = [guess for guess in guesses if guess.novelty < UNLIKE or not scene.label]
            best = min([scene, *guesses], key=lambda guess: (not guess.label, guess.novelty))
        return replace(self.completed(best), node=proposal.node), scene

    def completed(self, answer: Prediction) -> Prediction:
        """Give a score of 0 to each class that was too unlike to be compared."""
        names = (*self.gallery.meanings, *self.memory.classes) if answer.label else ()
        rest = {name: 0.0 for name in names if name not in answer.scores}
        return replace(answer, scores={**answer.scores, **rest})

    def teach(self, record: LabelRecord) -> None:
        """Take a label, and warn if it cannot be told from another name."""
        super().teach(record)
        if record.name != NOTHING and (twin := self._examples.twin_of(record)):
            log.warning(
                "%r and %r look alike, so neither is certain from this side; show where they "
                "differ, or merge them with rename_class",
                *sorted((record.name, twin)),
            )

    def tune(self, settings: Settings) -> None:
        """Take the settings that say what is `certain`."""
        super().tune(settings)
        self.settings = settings.graph

    def regions(self) -> Mapping[str, Region | None]:
        """Return what each label with no box is taken to name."""
        return self.gallery.regions

    def _scene(self, proposal: Prediction, findings: Findings) -> Prediction:
        """Return the close look's answer, unless only the memory can judge, or guesses better."""
        scene = findings.scene or Prediction()
        if scene.certain or not proposal.label:
            return scene
        if not self.gallery.verifies(proposal.label):
            return proposal
        if scene.novelty < UNLIKE:
            return scene
        figures = proposal.confidence, max(proposal.novelty, UNLIKE), proposal.scarcity
        return conclude(dict(proposal.scores), *figures, proposal.node, self.settings)
