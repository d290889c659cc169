"""Learners on an encoder that needs no torch."""

import numpy as np

from lpart_ros.learner import Learner
from lpart_ros.settings import Settings
from lpart_ros.stream.sampler import Sampler
from support.inputs import COLOURS, PlainEncoder, flat

MEMORIES = ["graph", "lpart", "glart"]
EYE = Sampler(PlainEncoder())


def open_state(folder, memory="graph", encoder=EYE.encoder, **changes):
    return Learner(encoder, Settings().updated({"memory": memory} | changes), folder)


def see(colour, stamp=1):
    return EYE.encode(flat(colour), stamp)


def teach(learner, **names):
    """Teach each colour its name, and return the ids."""
    ids = []
    for colour, name in names.items():
        learner.learn(sample := see(colour))
        ids.append(learner.teach([sample], name))
    return ids


def known(learner):
    """Return each colour's certain name."""
    answers = {colour: learner.predict(see(colour)) for colour in COLOURS}
    return {colour: answer.label for colour, answer in answers.items() if answer.certain}


def drift(seed, count):
    """Return samples that wander between the colours."""
    rng = np.random.default_rng(seed)
    path = np.abs((rng.normal(0, 25, (count, 3)).cumsum(0)) % 510 - 255).astype(int)
    return [see(tuple(colour), (n + 1) * 10**8) for n, colour in enumerate(path)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
