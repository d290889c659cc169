"""The lifecycle, the parameters and the diagnostics that learners and encoders share."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, ClassVar

from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import TransitionCallbackReturn

from lpart_ros.errors import SettingError, one_line
from lpart_ros.messages.types import typestore
from lpart_ros.nodes.diagnostics import Diagnostics
from lpart_ros.nodes.listener import Listener
from lpart_ros.nodes.log import printable
from lpart_ros.nodes.message_queue import Batch, ReceivedMessage, node_time
from lpart_ros.nodes.parameters import declare_preset
from lpart_ros.nodes.rclpy_private import CheckedLifecycleNode
from lpart_ros.nodes.running import Spin
from lpart_ros.process import settle, unsettle

TICK = 0.1  # Seconds between looks at the publishers and at the labels that wait.
REPORT = 1.0  # Seconds between two statuses.
NO_CLOCK = "use_sim_time is set, but no time has come on /clock; the system's clock is used"


class ManagedNode(CheckedLifecycleNode):
    """Holds its encoder and its state while configured, and subscribes while active.

    Everything runs in one thread, in the order of arrival.
    """

    hears: ClassVar[str]
    """Its input: image, sound or vector."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.settings = declare_preset(self)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.diagnostics = Diagnostics(self)
        self.listener: Listener | None = None
        self._held: ExitStack | None = None
        self._failure = ""

    def open(self, held: ExitStack) -> None:
        """Load what the node needs, and register its cleanup with `held`."""
        raise NotImplementedError

    def listen(self, listener: Listener) -> None:
        """Subscribe to more than the input."""

    def take(self, received: ReceivedMessage) -> None:
        """Take a message in."""
        raise NotImplementedError

    def advance(self, now: int | None) -> None:
        """Do the work that is due. A `now` of None says that the input has ended."""
        raise NotImplementedError

    def tune(self) -> None:
        """Follow a change of the settings."""
        raise NotImplementedError

    def tick(self) -> None:
        """Do what must be done now and then, active or not."""

    def status(self) -> tuple[dict[str, object], str, str]:
        """Return the facts for the diagnostics, any error, and any warning."""
        raise NotImplementedError

    def run(self, spin: Spin) -> None:
        """Spin until the process is stopped."""
        try:
            if self.settings.autostart:
                self._configure()  # Ahead of the transition, so that an error ends the process.
                self.trigger_configure()
                self.trigger_activate()
            else:
                self.get_logger().info("waiting to be configured")
            report_at = time.monotonic() + REPORT
            while True:
                due = time.monotonic() + TICK
                while time.monotonic() < due:
                    spin(TICK)  # A changing timeout would let the input starve other callbacks.
                with self.diagnostics.surviving():
                    if self.listener:
                        self.listener.tick()
                with self.diagnostics.surviving():
                    if self._held:
                        self.tick()
                if due >= report_at:
                    report_at = max(report_at + REPORT, due + REPORT / 2)
                    with self.diagnostics.surviving():
                        self._report()
        finally:
            self._clean_up()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        """Load the encoder and the state."""
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        """Start listening."""
        return self._attempt(self._activate)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        """Stop listening, end what is present, and answer the labels that wait."""
        return self._attempt(self._deactivate)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        """Save, and release the state and the encoder."""
        return self._attempt(self._unconfigure)

    on_shutdown = on_error = on_cleanup

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it.
            self._failure = one_line(error)
            self.get_logger().error(printable(self._failure))
            return TransitionCallbackReturn.FAILURE
        self._failure = ""
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        if not self._held:
            with ExitStack() as held:
                self.open(held)
                self._held = held.pop_all()
            typestore()  # Made now, so that the first message does not wait for it.
            settle()

    def _activate(self) -> None:
        reliability = self.settings.reliability
        self.listener = Listener(self, self.hears, reliability, self._handle, self.diagnostics)
        self.listen(self.listener)
        self.get_logger().info(f"listening to {self.listener.topic}")

    def _deactivate(self) -> None:
        listener, self.listener = self.listener, None
        if listener:
            listener.close()
            self.advance(None)  # End the events of the things that are present.

    def _clean_up(self) -> None:
        held, self._held = self._held, None
        with held or ExitStack():
            self._deactivate()

    def _unconfigure(self) -> None:
        self._clean_up()
        unsettle()

    def _handle(self, batch: Batch) -> None:
        # Read first, or a slow message would make the streams seem to have stopped.
        now = node_time(self)
        for received in batch:
            with self.diagnostics.surviving():
                self.take(received)
        self.advance(now)

    def _on_parameters(self, parameters: list[Any]) -> Any:
        old = {name: value for name, value, _ in self.settings.walk()}
        try:
            settings = self.settings.updated({p.name: p.value for p in parameters if p.name in old})
            for name, value, rule in settings.walk():
                if self._held and not rule.live and value != old[name]:
                    raise SettingError(f"{name} can change only while the node is unconfigured")
        except SettingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        if self._held:
            self.tune()
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        state = self.lifecycle_state
        try:
            facts, error, warning = self.status() if self._held else ({}, "", "")
        except Exception as failure:
            facts, error, warning = {}, f"its status cannot be read: {one_line(failure)}", ""
        idle = self.listener.silence if self.listener else f"it is {state}"
        if self.get_clock().ros_time_is_active and not self.get_clock().now().nanoseconds:
            warning = warning or NO_CLOCK
        self.diagnostics.report(
            {"lifecycle": state} | facts, self._failure or error, idle or warning
        )
