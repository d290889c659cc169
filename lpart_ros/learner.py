"""The learner: an encoder, a recognition, and the store of the labels that it was taught."""

from __future__ import annotations

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lpart_ros.arrays import Pixels
from lpart_ros.encoders import Encoder, build_encoder
from lpart_ros.encoders.devices import use_one_thread
from lpart_ros.errors import InputError, StateError, UnwritableError
from lpart_ros.memory import Memory, Prediction, build_memory
from lpart_ros.memory.checks import Spellings
from lpart_ros.process import uninterrupted
from lpart_ros.recognition.choice import build_recognition
from lpart_ros.recognition.protocol import Recognition
from lpart_ros.recognition.records import Capture, LabelInfo, LabelRecord, Sample
from lpart_ros.sensors.images import Region
from lpart_ros.settings import Settings
from lpart_ros.state import Checkpoint, LabelStore, facts
from lpart_ros.state.relearning import lineage_for
from lpart_ros.state.rows import no_label
from lpart_ros.state.saver import Saver

RETRY = 10  # Seconds between two tries to write a deleted state again.

log = logging.getLogger(__name__)


def open_learner(
    settings: Settings,
    kind: str,
    folder: Path | None = None,
    encoder: Encoder | None = None,
    seed: int = 0,
    strict: bool = False,
) -> Learner:
    """Return the learner that the settings describe, warmed up for a quick first answer."""
    encoder = encoder or build_encoder(settings, kind, seed)
    use_one_thread()
    vector = encoder.encode(np.zeros((1, *encoder.input.shape), np.uint8))[0]
    scratch = build_memory(settings)
    scratch.learn_one(vector, "warm-up")
    scratch.predict_one(vector)
    return Learner(encoder, settings, folder, strict)


class Learner:
    """Answers for samples, learns from them, and is taught by labels.

    A label is committed to the store before the recognition is taught it. The recognition is saved
    now and then, and a start teaches it the labels that came after the last save.
    """

    def __init__(
        self,
        encoder: Encoder,
        settings: Settings,
        folder: Path | None = None,
        strict: bool = False,
        recognition: Recognition | None = None,
    ) -> None:
        """Open the state in a folder, or with none, keep the labels in memory.

        Unless `strict`, go on without a state that is missing or cannot be written to.
        """
        self.encoder, self.learning = encoder, settings.learn
        self.recognition = recognition or build_recognition(encoder, settings)
        self.store: LabelStore
        self.fault = ""
        """Why the last label or save could not be written."""
        self._checkpoint, self._saver = Checkpoint(self.recognition), Saver()
        self._facts, self._interval = facts.describe(encoder, settings), settings.save_interval
        self._due = time.monotonic() + self._interval
        self._labels: dict[str, LabelInfo] = {}
        self._untaught: list[LabelRecord] = []
        self._unreported: dict[str, dict[str, None]] = {}  # For each robot, an ordered set of ids.
        self._regions: Mapping[str, Region | None] = {}
        self._lineage = ""
        self._loaded: tuple[int, int] | None = None
        self._paused = False
        try:
            self._open(LabelStore(folder, settings.learn, settings.learn or not strict, check=True))
        except UnwritableError as error:
            if strict:
                raise
            self._fail(str(error))
            self._open(LabelStore(folder, create=True, check=True))

    @property
    def learns(self) -> bool:
        """Whether it is learning now."""
        return self.learning and not self._paused

    @property
    def labels(self) -> Mapping[str, LabelInfo]:
        """Its labels by their ids, oldest first."""
        return self._labels

    @property
    def classes(self) -> Counter[str]:
        """How often each name was taught."""
        return Counter(label.name for label in self._labels.values())

    @property
    def memory(self) -> Memory:
        """The concept memory."""
        return self.catch_up().memory

    def picture(self, label_id: str) -> Pixels:
        """Return the most typical sample of a label, as the encoder sees it."""
        if not (signals := self.store.record(label_id).signals(self.encoder.input)):
            raise InputError(f"no sample is kept for the label {label_id[:40]!r}")
        return self.encoder.input.prepare(signals[0])

    def predict(self, sample: Sample) -> Prediction:
        """Answer for a sample, and change nothing."""
        self._check(sample)
        return self.catch_up().predict(sample)

    def influence(self, sample: Sample) -> float:
        """Say how much of the stream a label for this sample would settle."""
        return self.catch_up().influence(sample)

    def learn(self, sample: Sample) -> None:
        """Learn a sample with no label, unless learning is off."""
        self._check(sample)
        if self.learns:
            recognition = self.catch_up()
            with uninterrupted():
                recognition.learn(sample)
                self._checkpoint.is_changed = True

    def teach(
        self,
        samples: Sequence[Sample],
        text: str,
        captures: Sequence[Capture] = (),
        robot: str = "",
    ) -> str:
        """Give one label to a few diverse ones among these samples, and return its id.

        `captures` are those samples at the sensor's quality, and any `reference` frames. With no
        named ones, the label keeps the samples themselves.

        This returns once the label is stored. The recognition is taught at the next call.
        """
        self._begin_teaching()
        name = Spellings(self.classes).spell(text)
        for sample in samples:
            self._check(sample)
        seed = f"{self.store.given() + 1}/{samples[0].id}/{name}"
        label_id = hashlib.sha256(seed.encode()).hexdigest()[:12]
        record = LabelRecord.of(samples, captures, label_id, name, robot)
        self.recognition.check(record)
        with uninterrupted():
            self._write(lambda: self.store.add(record))
            self._keep(record)
            self._unreported.setdefault(robot, {})[record.id] = None
        return record.id

    def extend(self, label_id: str, captures: Sequence[Capture]) -> None:
        """Add `followed` or `reference` captures to a label. They are removed with it."""
        self._begin_teaching()
        if label_id not in self._labels:
            raise no_label(label_id)
        with uninterrupted():
            self._write(lambda: self.store.extend(label_id, captures))
            self._keep(self.store.record(label_id))

    def catch_up(self) -> Recognition:
        """Return the recognition, once it has been taught every stored label."""
        while self._untaught:
            with uninterrupted():
                self._checkpoint.teach(self._untaught.pop(0))
        return self.recognition

    def understand(self, robot: str = "") -> list[LabelInfo]:
        """Return a robot's labels that are new or have a revised region, since the last call."""
        self._revise()
        ids = self._unreported.pop(robot, {})
        return [self._labels[label_id] for label_id in ids if label_id in self._labels]

    def correct(self, change: Callable[[LabelStore], str]) -> str:
        """Make a change to the store, such as `LabelStore.undo`, and return what it says."""
        self._become_writer()
        self.catch_up()
        with uninterrupted():
            report = change(self.store)
            if self.store.facts()["lineage"] != self._lineage:  # A reset outdates a running save.
                self._finish_saving()
                self.store.drop_snapshot()
            self._attach(self.store)
        return report

    def purge(self) -> str:
        """Erase the removed labels for good."""
        self.save()  # Then the snapshot holds none of them, and keeps all its parts.
        return self.store.purge()

    def detach(self) -> None:
        """Go on with a private copy of the labels, and leave the state as it is."""
        with_folder, self.store, self._paused = self.store, self.store.in_memory(), False
        with_folder.close()

    def tune(self, settings: Settings) -> None:
        """Take the settings that can change while it runs."""
        self.learning, self._interval = settings.learn, settings.save_interval
        self._due = min(self._due, time.monotonic() + self._interval)
        self.recognition.tune(settings)

    def tick(self) -> None:
        """Begin a save in the background, if one is due or the state has been deleted."""
        if self._saver.is_busy:
            return
        self._finish_saving()
        if self._is_deleted():
            self._due = min(self._due, time.monotonic() + RETRY * bool(self.fault))
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._interval
            self._try_saving()

    def save(self) -> str:
        """Save now, and return when that is done."""
        self._become_writer()
        self._finish_saving()
        self._begin_saving()
        if fault := self._finish_saving():
            raise UnwritableError(fault)
        return f"saved {len(self._labels)} labels and the memory in {self.store.folder}"

    def close(self) -> None:
        """Save what has changed, and let another writer in."""
        self._finish_saving()
        self._try_saving()
        self._finish_saving()
        self._saver.close()
        self.store.close()

    def _check(self, sample: Sample) -> None:
        if sample.encoder != (identity := self.encoder.identity):
            raise InputError(f"the sample is from encoder {sample.encoder}, not {identity}")

    def _keep(self, record: LabelRecord) -> None:
        """Take note of a record that was stored. Its captures are kept only until it is taught."""
        self._labels[record.id] = record.info
        self._untaught.append(record)

    def _revise(self) -> None:
        """Store the regions that the recognition has inferred since the last call."""
        if (regions := self.catch_up().regions()) == self._regions:
            return
        self._regions = dict(regions)
        revised = {
            label_id: region
            for label_id, region in self._regions.items()
            if (label := self._labels.get(label_id))
            and not (label.region_given or label.region == region)
        }
        for label_id, region in revised.items():
            self._labels[label_id] = replace(self._labels[label_id], region=region)
            self._unreported.setdefault(self._labels[label_id].robot, {})[label_id] = None
        if revised and self.learning and self.store.is_writer:
            try:
                self.store.revise(revised)
            except StateError as error:
                self._fail(str(error))

    def _write(self, change: Callable[[], None]) -> None:
        try:
            change()
        except UnwritableError as error:
            self.fault = str(error)
            raise
        self.fault = ""

    def _begin_teaching(self) -> None:
        self._become_writer()
        if self._paused:
            raise InputError("learning is paused; resume it with ~/pause or `lpart state resume`")

    def _become_writer(self) -> None:
        if not self.learning:
            raise InputError("learning is off; set learn to true")
        if not (reader := self.store).is_writer:  # It began with learning off, or a full disk.
            writer = LabelStore(reader.folder, write=True, create=True)
            if writer.snapshot_version() != self._loaded:  # Another process has saved meanwhile.
                self._lineage = ""
            self._open(writer)
            reader.close()

    def _open(self, store: LabelStore) -> None:
        try:
            self._attach(store)
        except BaseException:
            store.close()
            raise

    def _attach(self, store: LabelStore) -> None:
        """Make the recognition agree with a store."""
        if (lineage := lineage_for(store, self.encoder, self._facts)) != self._lineage:
            self._loaded = store.snapshot_version()
            self._checkpoint.load(store, lineage)
            self._lineage = lineage
        self.store, self._paused = store, bool(store.facts().get("paused"))
        self._labels, self._regions = store.labels(), {}
        self._checkpoint.follow(store, self._labels)
        if self._checkpoint.is_changed:  # What was removed, or took long to rebuild, is saved soon.
            self._due = 0

    def _is_deleted(self) -> bool:
        """Return whether a file of the state that it writes to has gone."""
        had_snapshot = self.store.is_writer and self._loaded
        return self.store.is_deleted or bool(had_snapshot and not self.store.snapshot_version())

    def _try_saving(self) -> None:
        is_needed = self._untaught or self._checkpoint.is_changed or self._is_deleted()
        try:
            if is_needed and self.learning:
                self._become_writer()
            if self.store.is_writer:
                self.store.expire()
                if is_needed:
                    self._begin_saving()
        except StateError as error:
            self._fail(str(error))

    def _begin_saving(self) -> None:
        if self.store.folder:
            self.store.heal()
            self._revise()
            snapshot = self._checkpoint.export(self._facts | {"lineage": self._lineage})
            self._saver.begin(self.store.folder, snapshot)

    def _finish_saving(self) -> str:
        """Wait for a save that is under way, and return why it failed, if it did."""
        if (fault := self._saver.finish()) is None:
            return ""
        self.fault, self._loaded = "", self.store.snapshot_version() or self._loaded
        if fault:
            self._checkpoint.is_changed = True
            self._fail(fault)
        return fault

    def _fail(self, fault: str) -> None:
        self.fault = fault
        log.warning("%s", fault)
