"""A toy encoder with patches, a recognition that uses them, and frames for both."""

import numpy as np

from lpart_ros.encoders import Encoder
from lpart_ros.encoders.inputs import FrameInput
from lpart_ros.memory import Prediction, build_memory
from lpart_ros.recognition.protocol import Part
from lpart_ros.recognition.vectors import MemoryPart, VectorRecognition
from lpart_ros.sensors.images import Region
from support.inputs import COLOURS

PATCH, SIDE = 8, 32
ROOMS = {"day": (200, 200, 160), "night": (30, 10, 70)}


class ToyEncoder(Encoder):
    """A patch is its mean colour, and the picture's vector is the mean patch."""

    input, identity, patch = FrameInput(SIDE, 3, SIDE), "toy", PATCH

    def run(self, pictures):
        count, height, width, _ = pictures.shape
        cells = pictures.reshape(count, height // PATCH, PATCH, width // PATCH, PATCH, 3)
        patches = cells.mean((2, 4)) / 255
        return patches.mean((1, 2)).astype(np.float32), patches.astype(np.float16)


class Colours(Part):
    """The colour of each thing: the patch of a capture that is most unlike the others."""

    version = 1

    def __init__(self, encoder):
        self.encoder, self.things, self.regions = encoder, {}, {}

    def teach(self, record):
        for capture in record.captures:
            (patches,) = (one.patches for one in self.encoder.embed([capture.frame.decode()]))
            oddness = abs(patches - np.median(patches, (0, 1))).sum(2)
            if oddness.max() > 0.2:
                row, column = np.unravel_index(oddness.argmax(), oddness.shape)
                box = Region(int(column) * PATCH, int(row) * PATCH, PATCH, PATCH)
                self.regions.setdefault(record.id, capture.frame.to_frame(box))
                self.things.setdefault(record.id, [record.name]).append(patches[row, column])

    def unteach(self, label_ids):
        self.things = {i: thing for i, thing in self.things.items() if i not in label_ids}
        self.regions = {i: box for i, box in self.regions.items() if i not in label_ids}

    def rename(self, names):
        self.things = {i: [names.get(y, y), *rest] for i, (y, *rest) in self.things.items()}

    def join(self, other):
        """It learns nothing without labels."""

    def export(self):
        return {"things": [[label_id, *thing] for label_id, thing in self.things.items()]}

    def restore(self, tree):
        self.things, self.regions = {i: thing for i, *thing in tree["things"]}, {}


class ToyRecognition(VectorRecognition):
    """A thing in view is the answer. With none, the memory names the scene."""

    def __init__(self, encoder, settings):
        super().__init__(encoder, settings, MemoryPart(build_memory(settings), encoder, False))
        self.colours = self.parts["colours"] = Colours(encoder)

    def regions(self):
        return self.colours.regions

    def predict(self, sample):
        patches = self.encoder.embed_prepared([sample.picture])[0].patches
        names = {
            name
            for name, *colours in self.colours.things.values()
            for colour in colours
            if abs(patches - colour).sum(2).min() < 0.1
        }
        if names:
            return Prediction(min(names), certain=len(names) == 1)
        is_empty = np.ptp(patches, (0, 1)).max() < 0.1
        return super().predict(sample) if is_empty else Prediction()


def scene(room, thing=None, column=1):
    """Return a frame, and the box of the thing in it."""
    frame = np.full((SIDE, SIDE, 3), ROOMS[room], np.uint8)
    if thing:
        frame[PATCH : 2 * PATCH, column * PATCH : (column + 1) * PATCH] = COLOURS[thing]
    return frame, Region(column * PATCH, PATCH, PATCH, PATCH) if thing else None
