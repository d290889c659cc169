"""The middlewares are played by what their sources give as a message's time of receipt."""

import pytest

from lpart_ros.sensors.stamps import SECOND
from lpart_ros.stream.arrivals import ArrivalEstimator, Delivery
from support.inputs import START

RECEIPTS = {
    "Fast DDS": lambda now: now - 1000,
    "Cyclone DDS on Humble": lambda _: 0,
    "Cyclone DDS": lambda now: now + 1000,
}


class Node:
    def __init__(self, receipt):
        self.now, self._receipt, self._estimator = START, receipt, ArrivalEstimator(START)

    def listen(self, seconds):
        for _ in range(round(10 * seconds)):
            self.stall(0.1)

    def stall(self, seconds):
        self.now += round(seconds * SECOND)
        self._estimator.look(self.now, self.now)

    def take(self, age, skew):
        """Take a message that was sent `age` seconds ago; return its estimated age and delivery."""
        sent = self.now + round((skew - age) * SECOND)
        time, delivery = self._estimator.arrival("label", sent, self._receipt(self.now))
        return round((self.now - time) / SECOND, 1), delivery


@pytest.fixture(params=RECEIPTS)
def node(request):
    return Node(RECEIPTS[request.param])


@pytest.mark.parametrize("skew", [0, -5, 5, -1e6])
@pytest.mark.parametrize("resent_after", [0, 3])
def test_a_message_from_a_stall_gets_its_own_time(node, skew, resent_after):
    if skew:
        assert node.take(0, skew) == (0, Delivery.PROMPT)
    node.stall(13)
    node.listen(resent_after)
    assert node.take(9 + resent_after, skew) == (9 + resent_after, Delivery.DELAYED)
    assert node.take(0, skew) == (0, Delivery.PROMPT)


@pytest.mark.parametrize("skew", [100, -100])
def test_the_first_message_from_another_clock_cannot_be_timed_after_a_stall(node, skew):
    node.stall(13)
    assert node.take(9, skew)[1] is Delivery.UNKNOWN
    node.listen(2)
    assert node.take(0, skew) == (0, Delivery.PROMPT)


def test_a_new_lag_is_doubted_until_it_comes_again(node):
    assert node.take(0, 0) == (0, Delivery.PROMPT)
    node.listen(20)
    assert [node.take(12, 0)[1] for _ in range(3)] == [Delivery.UNKNOWN] * 3
    node.listen(2)
    assert node.take(0, -12) == (0, Delivery.PROMPT)
