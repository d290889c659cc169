"""Publishes a bag's bytes as they are, with whichever message packages this process finds."""

import sys
import time
from pathlib import Path

import rclpy
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosbags.highlevel import AnyReader

from lpart_ros.nodes.messages import message_class

if __name__ == "__main__":
    _, path, namespace, reliability, *given = sys.argv
    period = float(given[0]) if given else 0.01
    rclpy.init(args=[])
    node = rclpy.create_node("driver", namespace=namespace)
    qos = QoSProfile(depth=1000, reliability=ReliabilityPolicy[reliability])
    with AnyReader([Path(path)]) as reader:
        publishers = {
            c.topic: node.create_publisher(message_class(c.msgtype), c.topic[1:], qos)
            for c in reader.connections
        }
        while not all(publisher.get_subscription_count() for publisher in publishers.values()):
            time.sleep(0.05)
        due = time.monotonic()
        while True:
            for connection, _, data in reader.messages():
                publishers[connection.topic].publish(bytes(data))
                due += period
                time.sleep(max(due - time.monotonic(), 0))
