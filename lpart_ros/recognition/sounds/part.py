"""All that is learnt about sounds besides the memory, and the verifier that is fitted to it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from lpart_ros.arrays import Floats, Tree
from lpart_ros.encoders import Encoder
from lpart_ros.recognition.calibration import Calibration
from lpart_ros.recognition.protocol import Part
from lpart_ros.recognition.records import LabelRecord
from lpart_ros.recognition.sounds.bank import SoundBank, export_summaries, restore_summaries
from lpart_ros.recognition.sounds.decoys import make_decoys
from lpart_ros.recognition.sounds.examples import Example, newest_of_each, sound_input
from lpart_ros.recognition.sounds.features import Summary, describe
from lpart_ros.recognition.sounds.kernel import Kernel
from lpart_ros.recognition.sounds.segments import Background
from lpart_ros.recognition.sounds.verifier import Verifier
from lpart_ros.recognition.vectors import vectors_of
from lpart_ros.sensors.sound import Sound

SCREENING = "sounds_screening"
MAX_EXAMPLES = 500  # A refit costs O(examples³).
MAX_MIXED = 60  # Each example that is mixed with a noise is encoded again.


@dataclass
class _Fit:
    """The examples as they sound over one background, and their verifier for what was `heard`."""

    examples: list[Example]
    background: Summary | None = None
    heard: Sequence[Summary] = ()
    verifier: Verifier | None = None


class SoundPart(Part):
    """One example for each label, and the bank of all that was heard."""

    version = 1

    def __init__(self, encoder: Encoder, hop: float) -> None:
        self._encoder, self._hop = encoder, hop
        self.bank = SoundBank()
        self._examples: dict[str, Example] = {}
        self._kernel: Kernel | None = None
        self._plain: _Fit | None = None
        self._mixed: WeakKeyDictionary[Background, _Fit] = WeakKeyDictionary()

    def verifier(self, background: Background | None = None) -> Verifier | None:
        """Return the fit to what it knows now, if it has any label."""
        if not (self._examples and self._kernel):
            return None
        self._plain = self._plain or _Fit(newest_of_each(self._examples.values(), MAX_EXAMPLES))
        if background and background not in self._mixed:
            self._mixed[background] = self._mix(self._plain, background)
        fit, heard = self._mixed[background] if background else self._plain, self.bank.sounds
        if not (fit.verifier and fit.heard is heard):
            fit.heard, screening = heard, Calibration.load(SCREENING)
            fit.verifier = Verifier(self._kernel, fit.examples, heard, screening, fit.background)
        return fit.verifier

    def teach(self, record: LabelRecord) -> None:
        """Summarise a label's windows. One that has lost its sound is left to the memory."""
        if not record.captures:
            return
        encoder = self._encoder
        windows = [one for one in record.signals(encoder.input) if isinstance(one, Sound)]
        example = Example.of(record, windows, vectors_of(record, encoder), encoder, self._hop)
        self._kernel = self._kernel or Kernel(decoy_features(encoder))
        self._set([*self._examples.values(), example])

    def unteach(self, label_ids: Collection[str]) -> None:
        """Take labels back."""
        self._set([one for one in self._examples.values() if one.label_id not in label_ids])

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename or merge classes."""
        self._set([replace(e, name=names.get(e.name, e.name)) for e in self._examples.values()])

    def join(self, other: SoundPart) -> None:
        """Take the sounds that another robot has heard, and this one has not."""
        known = {sound.features.tobytes() for sound in self.bank.sounds}
        self.bank.add([one for one in other.bank.sounds if one.features.tobytes() not in known])

    def export(self) -> Tree:
        """Return all that it knows. The decoys' features are kept to save time."""
        examples = sorted(self._examples.values(), key=lambda example: example.label_id)
        return {
            "labels": [[one.label_id, one.name, one.time] for one in examples],
            "summaries": export_summaries([one.summary for one in examples]),
            "spectrograms": np.array([one.spectrograms for one in examples], np.float16),
            "bank": self.bank.export(),
            "decoys": self._kernel.decoys if self._kernel and examples else None,
        }

    def restore(self, tree: Tree) -> None:
        """Become what `export` returned."""
        columns = tree["labels"], restore_summaries(tree["summaries"]), tree["spectrograms"]
        self._set([Example(*label, *rest) for label, *rest in zip(*columns, strict=True)])
        self.bank.restore(tree["bank"])
        if tree["decoys"] is not None:
            self._kernel = Kernel(tree["decoys"])

    def _mix(self, plain: _Fit, background: Background) -> _Fit:
        noise = sound_input(self._encoder).levels(background.window)
        chosen = newest_of_each(plain.examples, MAX_MIXED)[:MAX_MIXED]
        mixed = [one.over(noise, self._encoder) if one in chosen else one for one in plain.examples]
        return plain if mixed == plain.examples else _Fit(mixed, background.summary)

    def _set(self, examples: Sequence[Example]) -> None:
        self._examples, self._plain = {one.label_id: one for one in examples}, None
        self._mixed.clear()


@lru_cache(1)
def decoy_features(encoder: Encoder) -> Floats:
    """Encode the decoys. That takes a second or two."""
    embeddings = encoder.embed(make_decoys(sound_input(encoder).window))
    return np.array([describe(one.vector, one.picture) for one in embeddings])
