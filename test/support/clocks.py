"""Ways in which a sensor's clock goes wrong. Each gives the stamp for a true time."""

from lpart_ros.sensors.stamps import SECOND
from support.inputs import PERIOD, START


def at(number):
    return START + round(number * PERIOD)


def _between(time, first, last):
    return START + first * SECOND <= time < START + last * SECOND


def _every_other(time):
    return time > START + 2 * SECOND and (time - START) // PERIOD % 2


BAD_CLOCKS = {
    "frozen": lambda _: START,
    "frozen for a while": lambda time: START + 4 * SECOND if _between(time, 4, 7) else time,
    "ahead and back": lambda time: time + 5 * SECOND * _between(time, 4, 5),
    "back and ahead": lambda time: time - 3 * SECOND * _between(time, 4, 7),
    "set by years": lambda time: time + 10**8 * SECOND * _between(time, 5, 20),
    "second publisher behind": lambda time: time - 5 * SECOND * _every_other(time),
    "second publisher ahead": lambda time: time + 5 * SECOND * _every_other(time),
    "second publisher a little behind": lambda time: time - 6 * PERIOD * _every_other(time),
}
