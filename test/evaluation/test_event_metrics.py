"""How much of each span the events cover."""

import pytest

from lpart_ros.evaluation.event_metrics import EventMetrics
from lpart_ros.sensors.stamps import SECOND
from lpart_ros.sources.bags.clock import Sighting
from lpart_ros.sources.label_files import Span


def judge(span, *events):
    metrics = EventMetrics([Span(*(round(t * SECOND) for t in span), "tap")], is_sound=True)
    for first, last in events:
        times = (round(t * SECOND) for t in (first, first + 0.5, last))
        metrics.sight(Sighting("tap", 0.9, *times))
    result = metrics.result(0, 100 * SECOND)
    return result["coverage"], [(one["kind"], one["time"]) for one in result["mistakes"]]


@pytest.mark.parametrize(
    ("span", "events", "coverage", "mistakes"),
    [
        ((10, 55), [(10.25, 55)], 1, []),
        ((10, 55), [(10.25, 23)], 0.3, [("lost", 23.5)]),
        ((10, 50), [(10.25, 20), (25, 50)], 0.9, [("lost", 20.5)]),
        ((10, 50), [(14.5, 50)], 0.9, []),
        ((10, 55), [], 0, [("missed", 10)]),
        ((10, 10), [(10.25, 10.25)], 1, []),
        ((90, 500), [(90.25, 100)], 1, []),
    ],
)
def test_an_event_that_ends_early_is_a_mistake(span, events, coverage, mistakes):
    assert judge(span, *events) == (pytest.approx(coverage), mistakes)
