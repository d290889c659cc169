"""How a node is doing: its warnings, and its status on /diagnostics."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from lpart_ros.nodes.log import WarningLog, describe, printable
from lpart_ros.stream.pipeline import Pipeline

SHOWN = 5.0  # Seconds for which a trouble shows in the status.


class Diagnostics:
    """Rates and latencies are those since the last report. Drops are counted from the start."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.received = self.lost = self._skipped = self._refused = 0
        self._latencies: list[float] = []
        self._since = time.monotonic()
        self.warn = WarningLog(node.get_logger()).warn
        self._trouble = -SHOWN, ""

    def answered(self, arrival: int) -> None:
        """Count an answer to input that came at this system time."""
        self._latencies.append(max(time.time_ns() - arrival, 0) / 1e6)

    def refuse(self, text: str) -> None:
        """Count a message that could not be used, and warn of it."""
        self._refused += 1
        self.show(text)
        self.warn(text)

    def show(self, text: str) -> None:
        """Have the status warn of a trouble for the next few seconds."""
        self._trouble = time.monotonic(), text

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Turn any error into a warning, so that the node goes on."""
        try:
            yield
        except Exception as error:
            self.refuse(describe(error))

    @contextmanager
    def advancing(self, pipeline: Pipeline) -> Iterator[None]:
        """Survive a pipeline's work, count what it skips, and show any trouble with its clock."""
        before = pipeline.skipped
        with self.surviving():
            yield
        self._skipped += pipeline.skipped - before
        if trouble := pipeline.matcher.clock.trouble:
            self.show(trouble)

    def report(self, facts: Mapping[str, object], error: str, warning: str) -> None:
        """Publish the status."""
        now, latencies = time.monotonic(), self._latencies or [0.0]
        since, trouble = self._trouble
        if now - since < SHOWN:
            warning = warning or trouble
        values = {
            **facts,
            "input rate (Hz)": f"{self.received / (now - self._since):.1f}",
            "output rate (Hz)": f"{len(self._latencies) / (now - self._since):.1f}",
            "median latency (ms)": f"{statistics.median(latencies):.1f}",
            "worst latency (ms)": f"{max(latencies):.1f}",
            "skipped": self._skipped,
            "lost": self.lost,
            "refused": self._refused,
        }
        self._since, self.received, self._latencies = now, 0, []
        status = DiagnosticStatus(
            level=getattr(DiagnosticStatus, "ERROR" if error else "WARN" if warning else "OK"),
            name=self._node.get_fully_qualified_name(),
            message=printable(error or warning or "running"),
            hardware_id=str(facts.get("device", "")),
            values=[KeyValue(key=key, value=printable(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
