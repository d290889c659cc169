import numpy as np
import pytest

from lpart_ros.errors import InputError
from lpart_ros.learning import Learner, Sample
from lpart_ros.learning.learner import diverse
from lpart_ros.memory import Lpart


def sample(value, encoder="mine"):
    return Sample(str(value), "", 0, "", np.array([value], np.float32), encoder, np.zeros(0))


def test_another_encoders_vector_is_refused():
    learner = Learner(Lpart(), "mine")
    for call in (learner.predict, learner.learn, lambda s: learner.teach([sample(0.1), s], "mug")):
        with pytest.raises(InputError, match="from encoder theirs, not mine"):
            call(sample(0.5, "theirs"))
    assert len(learner.memory) == 0


def test_a_span_keeps_its_typical_sample_and_then_the_extremes():
    samples = [sample(value) for value in (0.5, 0.51, 0.0, 0.49, 0.9, 0.5)]
    assert [picked.id for picked in diverse(samples, 3)] == ["0.49", "0.0", "0.9"]
    assert len(diverse([sample(0.5)] * 9, 3)) == 1
