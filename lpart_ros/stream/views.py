"""Samples as people are shown them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lpart_ros.arrays import Pixels
from lpart_ros.memory import Prediction
from lpart_ros.sensors.images import FrameDecoder, Region, Size, decode_image, frame_size, size_of
from lpart_ros.stream.feeds import Observation
from lpart_ros.stream.outcomes import Seen, Thing

ROOM = 640, 480
SPECTROGRAM = 640, 320
SURE, UNSURE, SCENE = (20, 150, 95), (95, 105, 120), (255, 255, 255)


@dataclass(frozen=True)
class View:
    """A picture, the size of the frame that it shows (0 for a sound), and the scene in that."""

    pixels: Pixels
    size: Size
    scene: Region
    has_frame: bool = True
    """Whether a box can be drawn on it."""


def view_of(observation: Observation, seen: Seen, decoder: FrameDecoder | None) -> View:
    """Return the view of a sample that was just predicted."""
    picture = seen.sample.picture
    if seen.sample.sound:
        return View(spectrogram(picture), (0, 0), Region(0, 0, 0, 0), has_frame=False)
    if observation.message is None and (frame := observation.frame):
        return View(fit(frame.whole()), frame.size, frame.scene)
    if decoder is None or observation.message is None:  # There is only the picture, perhaps grey.
        colour = np.broadcast_to(picture, (*picture.shape[:2], 3)).copy()
        return View(colour, size_of(picture), Region(0, 0, *size_of(picture)), has_frame=False)
    size = frame_size(observation.message)
    return View(preview(observation.message), size, decoder.field(size))


def preview(message: object) -> Pixels:
    """Return a frame at a size for a screen."""
    return fit(decode_image(message, (ROOM[0] * 2 // 3, ROOM[1] // 2)))


def fit(pixels: Pixels) -> Pixels:
    """Shrink a picture that is too large for a screen."""
    if (scale := min(ROOM[0] / pixels.shape[1], ROOM[1] / pixels.shape[0])) >= 1:
        return pixels
    size = tuple(max(1, round(scale * side)) for side in size_of(pixels))
    return np.asarray(cv2.resize(pixels, size), np.uint8)


def spectrogram(picture: Pixels) -> Pixels:
    """Colour an encoder's spectrogram, and put its low bands at the bottom."""
    coloured = cv2.applyColorMap(cv2.resize(picture[::-1], SPECTROGRAM), cv2.COLORMAP_MAGMA)
    return np.asarray(cv2.cvtColor(coloured, cv2.COLOR_BGR2RGB), np.uint8)


def annotate(view: View, prediction: Prediction, things: Iterable[Thing]) -> Pixels:
    """Return a view with its answer and its boxes drawn on it."""
    image = Image.fromarray(view.pixels)
    if (zoom := ROOM[1] // 2 // max(image.size)) > 1:  # Else there is no room for text.
        image = image.resize((zoom * image.width, zoom * image.height), Image.Resampling.NEAREST)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    scale = image.width / (view.size[0] or 1)

    def outline(box: Region, colour: tuple[int, int, int]) -> tuple[float, float]:
        corners = [scale * n for n in (box.x, box.y, box.x + box.width, box.y + box.height)]
        pen.rectangle(corners, outline=colour, width=2)
        return corners[0], max(corners[1] - 20, 0)

    def caption(corner: tuple[float, float], answer: Prediction) -> None:
        name = " ".join((answer.label or "").split())[:40]
        text = f"{name} {answer.confidence:.0%}" if answer.certain else "I don't know"
        x, y = corner
        pen.rectangle(
            (x, y, x + pen.textlength(text, font) + 8, y + 20), SURE if answer.certain else UNSURE
        )
        pen.text((x + 4, y), text, "white", font)

    if (view.scene.width, view.scene.height) != view.size:
        outline(view.scene, SCENE)
    for thing in things:
        caption(
            outline(thing.region, SURE if thing.prediction.certain else UNSURE), thing.prediction
        )
    caption((0, 0), prediction)
    return np.asarray(image)
