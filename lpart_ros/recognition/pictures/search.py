"""One thorough search of a picture: what scene it is, and which things are in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lpart_ros.memory import Prediction
from lpart_ros.recognition.pictures.closeups import MARGIN, SMALL_CROP, Closeup, Picture
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.looks import Look, unit_patches
from lpart_ros.recognition.pictures.masks import Mask, window_around
from lpart_ros.recognition.pictures.proposals import PatchClassifier
from lpart_ros.recognition.pictures.salience import blobs, border
from lpart_ros.recognition.pictures.verifier import Evidence, log_odds_known
from lpart_ros.sensors.images import Region
from lpart_ros.settings import GraphSettings

PROPOSED = 3  # The memory's best names, which a close look always considers.
LARGE = 0.1  # A thing with a larger share of the picture is what the picture is mostly of.
SAME_PLACE = 0.5  # The IoU from which two boxes are taken for one thing.
RELATED = 0.97  # The novelty of a look-alike, such as a carton that was never named, is less.
RECROPS = 2
SIZE_BONUS = 2.0  # Log odds for e times the area: a part of a thing often matches better than all.
SLACK = 1.15  # A proposal's box is rough, so its crop has a wider margin.


@dataclass(frozen=True, eq=False)
class Candidate:
    """A place that was looked at closely."""

    mask: Mask
    look: Look
    evidence: dict[str, Evidence]
    is_subject: bool = False
    """Whether the picture seems to have been taken of it."""

    def judged(
        self, gallery: Gallery, settings: GraphSettings, favourite: str | None = None
    ) -> Detection:
        """Return what it is."""
        prediction = gallery.things.judge(self.evidence, settings, favourite)
        features = self.evidence[prediction.label or ""].features
        return Detection(self.mask, prediction, self.look, features["seen"])


@dataclass(frozen=True, eq=False)
class Detection:
    """A place, and what is there."""

    mask: Mask
    prediction: Prediction
    look: Look
    likeness: float
    """To the most similar taught view of that name."""


@dataclass(frozen=True)
class Findings:
    """The result of a search. Regions are in the picture's pixels."""

    scene: Prediction | None = None
    """None if no scene has been taught."""
    things: Sequence[Detection] = ()
    """Every place that was looked at, whether or not it is certain."""
    subject: Region | None = None
    """What the picture seems to have been taken of, if that is at all like a taught thing."""
    classifier: PatchClassifier | None = None
    """It suits the next few frames too."""


def search(
    picture: Picture,
    gallery: Gallery,
    settings: GraphSettings,
    proposal: Prediction,
    expected: Sequence[tuple[str, Region]] = (),
) -> Findings:
    """Search a picture, given the memory's answer for it and where things were tracked."""
    scene, proposed = None, list(islice(proposal.scores, PROPOSED))
    if gallery.scenes and not picture.is_tiny:
        scene = gallery.scenes.judge(
            gallery.scenes.evidence(Look.of(picture.scene), proposed), settings
        )
    if not gallery.things:
        return Findings(scene)
    classifier = gallery.object_model.adapted(unit_patches(picture.detail))
    places = candidates(picture, gallery, classifier, proposed, expected)
    favourite, large = proposal.label if proposal.certain else None, LARGE * picture.region.area
    things = [
        place.judged(gallery, settings, favourite if place.mask.region.area > large else None)
        for place in places
    ]
    subjects = (thing for thing, place in zip(things, places, strict=True) if place.is_subject)
    rivals = (one.mask.region for one in subjects if one.prediction.novelty < RELATED)
    return Findings(scene, things, next(rivals, None), classifier)


def candidates(
    picture: Picture,
    gallery: Gallery,
    classifier: PatchClassifier,
    proposed: Sequence[str] = (),
    expected: Sequence[tuple[str, Region]] = (),
) -> list[Candidate]:
    """Look at what stands out, at what was tracked, and at what the object model proposes."""
    found, grid = [], unit_patches(picture.scene)
    for blob in blobs(grid, border(grid.shape), 1):
        if (log_odds := blob.log_odds(picture.encoder)) > -3:
            (closeup,) = picture.outline([Mask.tight(picture.region, blob.flags)])
            found.append(examine(closeup, gallery, proposed, is_subject=log_odds > 0))

    places = list(expected)
    for proposal in classifier.propose(unit_patches(picture.detail)):
        box = Mask.tight(picture.region, proposal.flags).region
        if all(box.iou(other) < SAME_PLACE for _, other in places):
            places.append((proposal.name, box))
    return found + revisit(picture, gallery, classifier, places, proposed)


def revisit(
    picture: Picture,
    gallery: Gallery,
    classifier: PatchClassifier,
    places: Sequence[tuple[str, Region]],
    proposed: Sequence[str] = (),
) -> list[Candidate]:
    """Look closely at places, each of which is expected to hold a name's thing."""
    closeups = locate(picture, classifier, places, SLACK * MARGIN)
    boxes = [box for _, box in places]
    for _ in range(RECROPS):  # A thing that is much larger or smaller than expected, or elsewhere.
        rows = [n for n, one in enumerate(closeups) if one.mask.region.iou(boxes[n]) < SAME_PLACE]
        boxes = [closeup.mask.region for closeup in closeups]
        again = locate(picture, classifier, [(places[row][0], boxes[row]) for row in rows], MARGIN)
        for row, closeup in zip(rows, again, strict=True):
            closeups[row] = closeup
    return [
        examine(closeup, gallery, [name, *proposed[:1]])
        for closeup, (name, _) in zip(closeups, places, strict=True)
    ]


def locate(
    picture: Picture,
    classifier: PatchClassifier,
    places: Sequence[tuple[str, Region]],
    margin: float,
) -> list[Closeup]:
    """Crop each place, and fit a mask to the patches there that respond to its name."""
    windows = [window_around(box, margin) for _, box in places]
    closeups = []
    for (name, box), window, one in zip(
        places, windows, picture.crops(windows, SMALL_CROP), strict=True
    ):
        belief = classifier.respond(unit_patches(one), name)
        expected = Mask.box(box).within(window, belief.shape)
        closeups.append(picture.closeup(window, one, belief, expected))
    return closeups


def examine(
    closeup: Closeup, gallery: Gallery, proposed: Sequence[str] = (), is_subject: bool = False
) -> Candidate:
    """Compare the thing in a closeup with the taught things."""
    look = Look.of(closeup.embedding, closeup.flags)
    return Candidate(closeup.mask, look, gallery.things.evidence(look, proposed), is_subject)


def is_known(answer: Prediction, settings: GraphSettings) -> bool:
    """Return whether a place holds a taught thing, even if two names fit it."""
    return answer.novelty <= settings.max_novelty


def distinct(things: Sequence[Detection]) -> list[Detection]:
    """Keep one detection of each thing, the surest. A thing's part is not another of its name."""
    kept: list[Detection] = []
    for one in sorted(things, key=_merit, reverse=True):
        if not any(_is_same(one, other) for other in kept):
            kept.append(one)
    return kept


def _merit(thing: Detection) -> tuple[bool, float]:
    odds = np.clip(log_odds_known(thing.prediction), -7, 4)
    return thing.prediction.certain, float(odds + SIZE_BONUS * np.log(thing.mask.region.area))


def _is_same(one: Detection, other: Detection) -> bool:
    ours, theirs = one.mask.region, other.mask.region
    if one.prediction.label == other.prediction.label:
        return ours.shared(theirs) > 0.3 * min(ours.area, theirs.area)
    return ours.iou(theirs) > SAME_PLACE
