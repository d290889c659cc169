"""Reading and writing bags, with no ROS installed."""

from lpart_ros.messages.types import Message
from lpart_ros.sources.bags.reader import Bag, is_bag
from lpart_ros.sources.bags.writer import write_bag

__all__ = ["Bag", "Message", "is_bag", "write_bag"]
