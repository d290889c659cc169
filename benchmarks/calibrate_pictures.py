"""Fits the calibration of pictures to public recordings, and writes it into the package.

    python benchmarks/calibrate_pictures.py DATA

It also reports each set as judged by models that were fitted without it.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from recordings import SETS, Draw, Shot, pictures
from scipy import ndimage
from scipy.optimize import minimize
from scipy.special import softmax

from lpart_ros.arrays import unit
from lpart_ros.encoders import Encoder, load_encoder
from lpart_ros.recognition.calibration import Calibration, Features
from lpart_ros.recognition.media import Frame
from lpart_ros.recognition.pictures.closeups import Picture
from lpart_ros.recognition.pictures.examples import examples_of
from lpart_ros.recognition.pictures.gallery import Gallery
from lpart_ros.recognition.pictures.looks import Look, unit_patches
from lpart_ros.recognition.pictures.meaning import meaning_of
from lpart_ros.recognition.pictures.salience import blobs, border
from lpart_ros.recognition.pictures.search import Candidate, candidates
from lpart_ros.recognition.pictures.verifier import chance_known
from lpart_ros.recognition.records import Capture, LabelRecord
from lpart_ros.sensors.images import Region, read_image
from lpart_ros.settings import load_preset

SEED = 1000
THINGS = {"dreambooth": 1, "cartons": 4}  # Folders, and the stride through their pictures.
PLACES = {"gardens_point": 3, "linemod": 6, "otb": 15}
# The features of the model that scores names, and of the one that says whether any is right.
# Light changes a place's colours too much for them to count.
SCENE = "seen in any", "mutual", "layout", "shift"
THING = "seen in any", "coloured", "vector", "histogram"
FEATURES = {
    "scene": (SCENE, SCENE),
    "thing": (THING, (*THING, "mean", "response", "agreement", "saturation", "detail")),
}
GREY = "subjects", "desk", "tables"  # One more draw of these is as a camera with no colour sees it.
UNNAMED = 1.0  # How much more a look at something that was never named weighs.


@dataclass(frozen=True)
class Trial:
    """One look: the features of each name, and the right name if it has one."""

    source: str
    subject: str
    evidence: dict[str, Features]
    truth: str | None


def fit_blobs(root: Path, encoder: Encoder) -> None:
    """Fit what tells a picture of a thing from a picture of a place."""
    rng, layouts, patches = np.random.default_rng(SEED), [], []
    for folder, stride in (THINGS | PLACES).items():
        paths = pictures(root / folder)[::stride]
        weight = 150 / len(paths) / len(THINGS if folder in THINGS else PLACES)
        for pixels in map(read_image, paths):
            # Photographers centre a thing, and a robot does not.
            (height, width, _), (x, y) = pixels.shape, rng.integers(2, size=2) * 0.3
            corner = Region(int(x * width), int(y * height), int(0.7 * width), int(0.7 * height))
            for picture in (pixels, corner.cut(pixels)):
                grid = unit_patches(Picture(picture, encoder).scene)
                for blob in blobs(grid, border(grid.shape), 1):
                    around = unit(grid[~ndimage.binary_dilation(blob.flags)].mean(0))
                    layouts.append((blob.features, folder in THINGS, weight))
                    patches += [(blob.mean, folder in THINGS, weight), (around, False, weight / 4)]
    Calibration.fit(*zip(*layouts, strict=True)).save("blob layout")
    means, truths, weights = zip(*patches, strict=True)
    rows = [{f"{axis:03}": value for axis, value in enumerate(mean)} for mean in means]
    Calibration.fit(rows, truths, weights, penalty=1000).save("objectness")


def read(path: Path, is_grey: bool) -> np.ndarray:
    """Return a picture, with or without its colours."""
    pixels = read_image(path)
    return (
        np.repeat(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None], 3, 2) if is_grey else pixels
    )


def taught(lesson: list[Shot], encoder: Encoder, is_grey: bool = False) -> Gallery:
    """Return the gallery that a lesson leaves."""
    examples = defaultdict(list)
    for number, shot in enumerate(lesson):
        for name, box in ({shot.name: None} if shot.name else shot.boxes).items():
            capture = Capture("named", 0, Frame.of(read(shot.path, is_grey)), box)
            label = {"id": f"{number} {name}", "name": name, "region_given": bool(box)}
            examples[name] += examples_of(LabelRecord(**label, captures=(capture,)), encoder)
    return Gallery({name: meaning_of(own) for name, own in examples.items()})


def trials(source: str, draw: Draw, encoder: Encoder) -> Iterator[Trial]:
    """Yield every look that the searches of a test take, unless its truth is unclear."""
    gallery = taught(draw.lesson, encoder, is_grey := source == "grey")
    is_boxed = any(shot.boxes for shot in draw.lesson)
    for shot in draw.test[:: 1 if draw.period > 1 else 10]:
        picture, looks = Picture(read(shot.path, is_grey), encoder), []
        if source in ("day", "night"):
            looks = [("scene", gallery.scenes.evidence(Look.of(picture.scene)), shot.name)]
        elif is_boxed:
            looks = [("thing", c.evidence, _truth(c, shot)) for c in _candidates(picture, gallery)]
        else:  # Only the subject of a photograph has a known name.
            found = [one for one in _candidates(picture, gallery) if one.is_subject]
            looks = [("thing", one.evidence, shot.name) for one in found]
        for subject, evidence, truth in looks:
            features = {name: one.features for name, one in evidence.items()}
            likeliest = max(features, key=lambda name: features[name]["seen"])
            if truth != "" and likeliest not in shot.ignored:
                yield Trial(source, subject, features, truth)


def _candidates(picture: Picture, gallery: Gallery) -> list[Candidate]:
    return candidates(picture, gallery, gallery.object_model.adapted(unit_patches(picture.detail)))


def _truth(candidate: Candidate, shot: Shot) -> str | None:
    """Return the name of the box that a candidate fits, None, or "" if it half fits one."""
    fits = {name: box.iou(candidate.mask.region) for name, box in shot.boxes.items()}
    best = max(fits.values(), default=0)
    return max(fits, key=fits.get) if best > 0.35 else "" if best > 0.2 else None


def fit(rows: list[Trial], subject: str) -> tuple[Calibration, Calibration]:
    """Return the model that scores names, and the one that says whether any is right."""
    scoring, names = FEATURES[subject]
    named = [row for row in rows if row.truth in row.evidence]
    which = _fit_softmax(named, scoring)
    best = [row.evidence[_ranked(row, which)[0][0]] for row in rows]
    truths = [row.truth is not None for row in rows]
    weights = np.array(_balance(rows)) * np.where(truths, 1, UNNAMED)
    return which, Calibration.fit([{n: one[n] for n in names} for one in best], truths, weights, 3)


def _fit_softmax(rows: list[Trial], names: tuple[str, ...]) -> Calibration:
    """Return the weights, none negative, under which the right names are likeliest."""
    tables = [np.array([[f[n] for n in names] for f in row.evidence.values()]) for row in rows]
    truths, scale = [list(r.evidence).index(r.truth) for r in rows], np.vstack(tables).std(0)
    importance = np.array(_balance(rows))

    def loss(weights: np.ndarray) -> float:
        scores = [table @ (weights / scale) for table in tables]
        losses = [
            np.logaddexp.reduce(s) - s[truth] for s, truth in zip(scores, truths, strict=True)
        ]
        return importance @ losses + 0.3 * weights @ weights

    best = minimize(loss, np.ones(len(names)), bounds=[(0, None)] * len(names)).x / scale
    return Calibration(dict(zip(names, best.round(4).tolist(), strict=True)), 0)


def _balance(rows: list[Trial]) -> list[float]:
    """Return weights under which every set counts alike."""
    _, places, counts = np.unique([r.source for r in rows], return_inverse=True, return_counts=True)
    return (len(rows) / len(counts) / counts[places]).tolist()


def _ranked(row: Trial, which: Calibration) -> tuple[list[str], list[float]]:
    scores = {name: which.log_odds(features) for name, features in row.evidence.items()}
    return sorted(scores, key=scores.get, reverse=True), sorted(scores.values(), reverse=True)


def score(rows: list[Trial], which: Calibration, known: Calibration) -> str:
    """Return the precision and recall of the looks that would be certain by default."""
    acts = []
    for row in rows:
        ranking, scores = _ranked(row, which)
        is_known = chance_known([known.log_odds(row.evidence[name]) for name in ranking]) >= 0.5
        if is_known and softmax(scores)[0] >= 0.8:
            acts.append(ranking[0] == row.truth)
    chances = sum(row.truth is not None for row in rows)
    return f"precision {np.mean(acts or [0]):.2f}, recall {sum(acts) / chances:.2f}"


def calibrate(rows: list[Trial]) -> None:
    """Fit, save and report the models of scenes and of things."""
    for subject in ("scene", "thing"):
        own = [row for row in rows if row.subject == subject]
        which, known = fit(own, subject)
        which.save(f"which {subject}")
        known.save(f"known {subject}")
        for source in dict.fromkeys(row.source for row in own):
            tested = [row for row in own if row.source == source]
            without = fit([row for row in own if row.source != source], subject)
            print(f"{source:9} {score(tested, which, known)}; left out: {score(tested, *without)}")


def draws(root: Path) -> Iterator[tuple[str, Draw]]:
    """Yield the lessons and tests that the models are fitted to."""
    for name, draw in SETS.items():
        for seed in range(
            SEED, SEED + (3 if name in ("subjects", "cartons", "desk", "videos") else 6)
        ):
            yield name, draw(root, np.random.default_rng(seed))
    for name in GREY:
        yield "grey", SETS[name](root, np.random.default_rng(SEED + 3))


def main() -> None:
    """Fit all the models."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the recordings")
    root, encoder = parser.parse_args().data, load_encoder(load_preset("default"), "image")
    fit_blobs(root, encoder)
    calibrate([row for source, draw in draws(root) for row in trials(source, draw, encoder)])


if __name__ == "__main__":
    main()
