"""Frames with a few small things on a photograph."""

import cv2
import numpy as np
from sklearn.datasets import load_sample_image

from lpart_ros.sensors.images import Region

SIDE = 96
TEMPLE, GARDEN = (
    cv2.resize(load_sample_image(f"{n}.jpg"), (640, 480)) for n in ("china", "flower")
)
WALL = np.broadcast_to(np.linspace(150, 200, 640, dtype=np.uint8)[:, None], (480, 640, 3))
BACKGROUNDS = [TEMPLE, TEMPLE[::-1], GARDEN // 2, WALL]


def _thing(name):
    pixels, mask = np.zeros((SIDE, SIDE, 3), np.uint8), np.zeros((SIDE, SIDE), np.uint8)
    if name == "ball":
        pixels[:] = 240, 120, 20
        for x in (-20, 48, 116):
            cv2.ellipse(pixels, (x, 48), (2 if x == 48 else 45, 60), 0, 0, 360, (20, 10, 0), 2)
        cv2.circle(mask, (48, 48), 47, 1, -1)
    elif name == "board":
        pixels[:], mask[:] = 255 * (np.indices((SIDE, SIDE)) // 16).sum(0)[..., None] % 510, 1
    else:
        pixels[:] = 210, 20, 20
        cv2.putText(pixels, "STOP", (8, 58), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
        cv2.fillPoly(mask, [cv2.ellipse2Poly((48, 48), (50, 50), 22, 0, 360, 45)], 1)
    return pixels, mask > 0


def tabletop(background, **corners):
    """Return a frame with a ball, a board or a sign at each corner given, and their boxes."""
    frame = BACKGROUNDS[background].copy()
    for name, (x, y) in corners.items():
        pixels, mask = _thing(name)
        frame[y : y + SIDE, x : x + SIDE][mask] = pixels[mask]
    return frame, {name: Region(*corner, SIDE, SIDE) for name, corner in corners.items()}


FIRST = tabletop(0, ball=(40, 60), board=(300, 330), sign=(500, 120))
LATER = tabletop(2, ball=(450, 340), board=(90, 40), sign=(270, 190))
