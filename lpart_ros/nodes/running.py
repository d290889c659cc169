"""Starts ROS, runs one node, and shuts down."""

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
from lpart_ros.nodes.log import WarningLog, describe, log_folder_fault
from lpart_ros.nodes.transport import use_large_socket

Spin = Callable[[float], None]
"""Runs at most one callback, waiting at most this many seconds for one. It survives any error."""

NO_LOG_FILE = ["--ros-args", "--disable-external-lib-logs"]


def run_node(node_class: Callable[[], Any]) -> None:
    """Make a node, and call its `run` with a `Spin`."""
    use_large_socket()
    fault = log_folder_fault()
    arguments = [*sys.argv, *(NO_LOG_FILE if fault else [])]
    try:
        # With rclpy's own handlers, a signal would destroy the context while a callback runs.
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise SettingError(f"check the ROS arguments: {one_line(error)}") from None
    log = WarningLog(rclpy.logging.get_logger("lpart_ros"))
    logging.getLogger("lpart_ros").addHandler(log)
    if fault:
        log.warn(f"no log file is written ({fault}); set ROS_LOG_DIR to have one")
    try:
        try:
            node = node_class()
        except ParameterException as error:
            raise SettingError(one_line(error)) from None
        executor = SingleThreadedExecutor()
        executor.add_node(node)

        def spin(timeout: float) -> None:
            try:
                executor.spin_once(timeout_sec=timeout)
            except Exception as error:
                log.warn(describe(error))

        try:
            node.run(spin)
        finally:
            node.destroy_node()
    finally:
        rclpy.try_shutdown()
