"""Says where in a frame the taught things are."""

from __future__ import annotations

import numpy as np

from lpart_ros.arrays import Floats
from lpart_ros.learning.learner import Learner
from lpart_ros.learning.perceiver import Perceiver
from lpart_ros.learning.records import Found, Seen, Thing
from lpart_ros.sensors.images import FrameDecoder, Region, size_of
from lpart_ros.stream.feeds import Observation

TILE = 0.55  # Four tiles of this share of the scene's sides overlap, and nearly double the detail.
SPOT = 0.25  # The spotter knows where a thing is, but not its size.


def seek(
    observation: Observation,
    seen: Seen,
    decoder: FrameDecoder,
    perceiver: Perceiver,
    learner: Learner,
) -> Found:
    """Look for the things that were taught by a box, and place the one that the spotter named."""
    frame, grid, answer = observation.whole(), seen.sample.grid, seen.prediction
    size = size_of(frame)
    scene, things = decoder.field(size), []

    def part(across: float, down: float, share: float) -> Region:
        centre = scene.x + across * scene.width, scene.y + down * scene.height
        return Region.around(*centre, max(share * scene.width, 1), max(share * scene.height, 1))

    def as_boxes(regions: list[Region]) -> Floats:
        return np.array([box.vector for box in perceiver.cut(observation, frame, regions)])

    if grid is not None and learner.finder.looks:
        middles = TILE / 2, 1 - TILE / 2
        tiles = [part(across, down, TILE) for down in middles for across in middles]
        grids = [p.grid for p in perceiver.look(frame, tiles) if p.grid is not None]
        things = learner.finder.find([*tiles, scene], [*grids, grid], as_boxes)
    name, spotter = answer.certain and answer.label, learner.spotter
    place = name and spotter and grid is not None and spotter.place(grid, name)
    if place and all(thing.prediction.label != name for thing in things):
        things.append(Thing(part(*place, SPOT), answer))
    inside = [Thing(t.region.within(size), t.prediction) for t in things if t.region.meets(size)]
    return Found(observation.stamp, observation.frame_id, size, inside)
