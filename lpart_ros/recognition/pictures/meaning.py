"""Decides, from all the labels of a name, whether it names a thing or a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lpart_ros.memory import NOTHING
from lpart_ros.recognition.pictures.examples import Example, Subject
from lpart_ros.recognition.pictures.looks import Look
from lpart_ros.recognition.pictures.matching import likeness

RECURRENCE = 12.0  # The log odds for a thing, by how much better it recurs than its scene does.
MAX_LOG_ODDS = 6.0  # No one label outvotes many.
SIBLINGS = 6  # The other examples that each is compared with.
KIND_LABELS = 3
UNRELATED = 0.42  # The likeness below which two looks do not show one thing.
USUAL_AGREEMENT = 0.36


@dataclass(frozen=True, eq=False)
class Meaning:
    """The examples of one name, as scenes and as things."""

    examples: Sequence[Example]
    scenes: list[Example]
    things: list[tuple[Example, Subject]]
    agreement: float = USUAL_AGREEMENT
    """How well each of its labels matches the nearest other one, on average."""
    unboxed: int = 0
    """How many of its labels had no box, and were taken to mean a thing."""

    @property
    def is_kind(self) -> bool:
        """Whether its labels show different things, such as any apple, so no look confirms one."""
        return self.unboxed >= KIND_LABELS and self.agreement < UNRELATED


def meaning_of(examples: Sequence[Example]) -> Meaning:
    """Return what the examples of one name mean. A label with no box follows the majority."""
    named = [example for example in examples if not example.is_followed]
    if examples[0].name == NOTHING:  # A correction holds whichever way it is read.
        things = [(example, subject) for example in named for subject in example.subjects]
        return Meaning(examples, [example for example in named if example.scene], things)

    best = {example: _best_subject(example, named) for example in named}
    votes = [np.clip(odds, -MAX_LOG_ODDS, MAX_LOG_ODDS) for _, odds in best.values()]
    is_thing = sum(votes) > 0
    scenes, things = [], []
    for example, (subject, _) in best.items():
        if subject and (is_thing or not example.scene):
            things.append((example, subject))
        elif not is_thing or example.is_given:
            scenes.append(example)
    looks = {e.label_id: [e.scene] for e in scenes if e.scene}
    looks |= {example.label_id: list(subject.views) for example, subject in things}
    unboxed = {example.label_id for example, _ in things if not example.is_given}
    labels = {example.label_id for example, _ in things}
    things += [(e, e.subjects[0]) for e in examples if e.is_followed and e.label_id in labels]
    return Meaning(
        examples, scenes, things, _agreement(list(looks.values())[-SIBLINGS:]), len(unboxed)
    )


def _best_subject(example: Example, named: Sequence[Example]) -> tuple[Subject | None, float]:
    """Return the thing that an example most likely means, and the log odds that it does."""
    others = [other for other in named if other.label_id != example.label_id][-SIBLINGS:]
    views = [subject.views[0] for other in others for subject in other.subjects]
    scenes = [other.scene for other in others if other.scene]
    odds = [subject.log_odds for subject in example.subjects]
    if example.scene and views:
        usual = likeness(example.scene, scenes).max(initial=UNRELATED)
        recurs = [likeness(subject.views[0], views).max() - usual for subject in example.subjects]
        # A thing may well be named twice in one room, so the lack of a lead says little.
        odds = [
            own + RECURRENCE * max(lead, lead / 4) for own, lead in zip(odds, recurs, strict=True)
        ]
    if not odds:
        return None, example.log_odds
    return example.subjects[int(np.argmax(odds))], float(max(odds))


def _agreement(labels: Sequence[Sequence[Look]]) -> float:
    if len(labels) < 2:
        return USUAL_AGREEMENT
    others = [[view for other in labels if other is not own for view in other] for own in labels]
    pairs = zip(labels, others, strict=True)
    return float(np.mean([likeness(own[0], views).max() for own, views in pairs]))
