"""A node's life in its process."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from lpart_ros.errors import SettingError, one_line

Spin = Callable[[float], None]
"""Runs at most one callback, waiting at most this many seconds for one."""


class _ToRosLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        rclpy.logging.get_logger("lpart_ros").warning(record.getMessage())


def run_node(node_class: Callable[[], Any]) -> None:
    """Make a node, and call its `run` with a `Spin`."""
    try:
        # With rclpy's own handlers, a signal would pull the context from under a running callback.
        rclpy.init(args=sys.argv, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise SettingError(f"check the ROS arguments: {one_line(error)}") from None
    logging.getLogger("lpart_ros").addHandler(_ToRosLog(logging.WARNING))
    try:
        try:
            node = node_class()
        except ParameterException as error:
            raise SettingError(one_line(error)) from None
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            node.run(lambda timeout: executor.spin_once(timeout_sec=timeout))
        finally:
            node.destroy_node()
    finally:
        rclpy.try_shutdown()
