"""The one path from messages to predictions, which nodes, bag runs and evaluations all drive."""

from lpart_ros.learning.learner import Learner
from lpart_ros.learning.perceiver import Perceiver
from lpart_ros.learning.records import (
    Event,
    Found,
    Label,
    Named,
    Outcome,
    Question,
    Refused,
    Sample,
    Seen,
    Taught,
    Things,
)
from lpart_ros.sensors.images import Region

__all__ = [
    "Event",
    "Found",
    "Label",
    "Learner",
    "Named",
    "Outcome",
    "Perceiver",
    "Question",
    "Refused",
    "Region",
    "Sample",
    "Seen",
    "Taught",
    "Things",
]
