"""All that has been taught, at one moment. It never changes, so any thread may search with it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property

from lpart_ros.memory import NOTHING
from lpart_ros.recognition.pictures.looks import Look
from lpart_ros.recognition.pictures.meaning import Meaning
from lpart_ros.recognition.pictures.proposals import ObjectModel
from lpart_ros.recognition.pictures.verifier import Verifier
from lpart_ros.sensors.images import Region

SETTLED = 4.0  # A label with these log odds of meaning a thing needs no more reference frames.
KIND_AGREEMENT = 0.55  # High, so that a close look is strict. The memory covers a kind's variety.
MIN_AGREEMENT = 0.35  # That of unrelated looks. A wrong label must not lower the bar further.


class Gallery:
    """Its parts are built when they are first needed, so that teaching many labels stays quick."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self.meanings = dict(sorted(meanings.items()))

    @cached_property
    def scenes(self) -> Verifier:
        """The scenes."""
        examples = [example for meaning in self.meanings.values() for example in meaning.scenes]
        return Verifier("scene", [(e, e.scene) for e in examples if e.scene])

    @cached_property
    def things(self) -> Verifier:
        """The things."""
        things = [thing for meaning in self.meanings.values() for thing in meaning.things]
        looks = [(example, view) for example, subject in things for view in subject.views]
        return Verifier("thing", looks, self._context)

    @cached_property
    def object_model(self) -> ObjectModel:
        """The classifier of the things' patches. There must be things."""
        return ObjectModel(
            {
                name: [subject for _, subject in meaning.things]
                for name, meaning in self.meanings.items()
                if meaning.things and name != NOTHING
            }
        )

    @cached_property
    def regions(self) -> dict[str, Region | None]:
        """What each label with no box is taken to name: a region, or None for the scene."""
        regions: dict[str, Region | None] = {}
        for meaning in self.meanings.values():
            regions |= {e.label_id: None for e in meaning.scenes if not e.is_given}
            for example, subject in reversed(meaning.things):
                if not (example.is_given or example.is_followed):
                    regions[example.label_id] = subject.region
        return regions

    @cached_property
    def doubtful(self) -> set[str]:
        """The labels with no box whose meaning one more picture may still change."""
        examples = [e for meaning in self.meanings.values() for e in meaning.examples]
        return {e.label_id for e in examples if not e.is_given and e.log_odds < SETTLED}

    def is_thing(self, name: str) -> bool:
        """Return whether a name is searched for."""
        return name in self.meanings and bool(self.meanings[name].things)

    def verifies(self, name: str | None) -> bool:
        """Return whether a name's answers need a close look. Else the memory's stand."""
        return name in self.meanings and not self.meanings[name].is_kind

    def _context(self, name: str, look: Look) -> dict[str, float]:
        """Return the features that do not come from comparing two looks.

        `agreement` lowers the bar for a name whose own labels differ much.
        """
        if name == NOTHING:
            return {}
        meaning = self.meanings[name]
        agreement = max(meaning.agreement, MIN_AGREEMENT)
        return {
            "response": float(self.object_model.classifier.respond(look.summary[1], name)),
            "agreement": KIND_AGREEMENT if meaning.is_kind else agreement,
            "saturation": look.saturation,
            "detail": math.log(len(look.weights)),
        }
