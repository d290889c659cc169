"""The memory proposes names for a window, and the verifier decides from the whole sound so far."""

from __future__ import annotations

from dataclasses import replace

from scipy.special import expit, softmax

from lpart_ros.encoders import Encoder
from lpart_ros.memory import Prediction
from lpart_ros.memory.certainty import conclude
from lpart_ros.recognition.calibration import Calibration
from lpart_ros.recognition.records import Sample
from lpart_ros.recognition.sounds.features import Summary, describe
from lpart_ros.recognition.sounds.part import SoundPart
from lpart_ros.recognition.sounds.segments import Segment
from lpart_ros.recognition.vectors import VectorRecognition
from lpart_ros.settings import Settings

CALIBRATION, CLOSED_WORLD = "sounds", "sounds_closed_world"
CHANGE = 2.3  # The log odds against the end of a segment being another sound than its start.


class SoundRecognition(VectorRecognition):
    """For a pretrained model of sound, over any memory."""

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        super().__init__(encoder, settings)
        self._settings = settings
        self._sounds = self.parts["sounds"] = SoundPart(encoder, settings.sound.hop)

    def predict(self, sample: Sample) -> Prediction:
        """Answer for the sample's segment. With none, the window is the whole sound."""
        proposal, segment = super().predict(sample), sample.segment
        if not segment:
            window = Summary(describe(sample.vector, sample.picture), self._settings.sound.hop)
            segment = Segment(sample.time, window, window)
        verifier = self._sounds.verifier(segment.background)
        if not verifier or proposal.label not in (None, *verifier.names):
            return proposal
        calibration = Calibration.load(CALIBRATION)
        whole, recent = verifier.weigh([segment.whole, segment.recent], proposal.scores)
        candidates = [
            (whole.log_odds(calibration), whole),
            (recent.log_odds(calibration) - CHANGE, recent),
        ]
        log_odds, best = max(candidates, key=lambda candidate: candidate[0])
        # A rival among the names makes the answer less sure, but the sound no less familiar.
        familiar = log_odds - calibration.weights["rival"] * best.features["rival"]
        shares = softmax(calibration.weights["vote"] * best.votes).tolist()
        scores = dict(sorted(zip(verifier.names, shares, strict=True), key=lambda pair: -pair[1]))
        right, novelty = float(expit(log_odds)), float(expit(-familiar))
        if best.name == proposal.label and not best.is_corrected:
            # Where nearly every sound has a name, the memory's guess needs no other support.
            closed = Calibration.load(CLOSED_WORLD).probability(verifier.world)
            right += closed * max(proposal.confidence - right, 0)
            novelty -= closed * max(novelty - proposal.novelty, 0)
        answer = conclude(
            scores, right, novelty, proposal.scarcity, proposal.node, self._settings.graph
        )
        return replace(answer, label_id=best.label_id)

    def learn(self, sample: Sample) -> None:
        """Learn a window with no label."""
        super().learn(sample)
        if sample.segment:
            self._sounds.bank.hear(sample.segment, sample.source)

    def tune(self, settings: Settings) -> None:
        """Take the settings that say what is `certain`."""
        super().tune(settings)
        self._settings = settings
