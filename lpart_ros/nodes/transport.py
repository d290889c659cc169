"""How large frames get to a node: its Fast DDS profile, and advice for when they still do not.

Fast DDS passes a frame through 512 kB of the publisher's shared memory, and overwrites what has not
been read in time. A subscriber cannot enlarge that, but it can ask for UDP, and enlarge its socket.
"""

from __future__ import annotations

import os
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from lpart_ros.settings.presets import FOLDER

OLD_VARIABLE, NEW_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
USER_VARIABLES = OLD_VARIABLE, NEW_VARIABLE, "FASTDDS_BUILTIN_TRANSPORTS"
USER_FILES = "DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"
SYSCTL = "run `sudo sysctl -w net.core.rmem_max=67108864`"


def profile_variable() -> str:
    """Return the variable that names a profile. Fast DDS 3, which came after Jazzy, renamed it."""
    is_old = os.environ.get("ROS_DISTRO", "jazzy") in ("humble", "iron", "jazzy")
    return OLD_VARIABLE if is_old else NEW_VARIABLE


def use_large_socket() -> None:
    """Choose the profile for this process, unless the user has one. Call it before `rclpy.init`."""
    if any(map(os.environ.get, USER_VARIABLES)) or any(Path(name).exists() for name in USER_FILES):
        return
    # Humble keeps to loopback by a list of interfaces, which our transport must then have too.
    is_local = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    name = "fastdds_loopback.xml" if is_local else "fastdds_udp.xml"
    os.environ[profile_variable()] = str(FOLDER / name)


def loss_advice() -> str:
    """Return what a user can do about messages that are lost on the way."""
    if "fastrtps" not in get_rmw_implementation_identifier():
        return f"make the publisher reliable, or {SYSCTL} and enlarge the middleware's buffers"
    return (
        f"{SYSCTL} and restart this node; or make the publisher reliable; or start both the "
        f"publisher and this node with {profile_variable()}={(FOLDER / 'fastdds.xml').resolve()}"
    )
