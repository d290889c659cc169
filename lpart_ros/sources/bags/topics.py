"""Chooses among a bag's topics, given each one's type."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from lpart_ros.errors import InputError
from lpart_ros.messages.types import AUDIO_INFO, IMAGE, KINDS, LABEL, LABEL_TOPICS, LEARNERS

# The parts of a topic's name that tell how a sensor's data is sent, and not which sensor it is.
TRANSPORT = re.compile(
    r"[/_](image(_rect)?(_color|_mono)?|video|raw|stamped|compressed(Depth)?|encoded|jpe?g|png|zstd"
    r"|ffmpeg|foxglove|h26[45]|hevc)(?=[/_]|$)"
)
NEARLY_ALL = 0.9


def choose(types: Mapping[str, str], wanted: Collection[str], name: str, what: str) -> str:
    """Return the topic of a wanted type that has this name or, with no name, the only one."""
    candidates = sorted(topic for topic, kind in types.items() if kind in wanted)
    chosen = [topic for topic in candidates if not name or topic.strip("/") == name.strip("/")]
    if len(chosen) == 1:
        return chosen[0]
    for topic, kind in types.items():
        if name and topic.strip("/") == name.strip("/") and kind not in wanted:
            raise InputError(f"{topic} carries {kind}, and not one of {', '.join(wanted)}")
    if not candidates:
        held = ", ".join(f"{topic} ({kind})" for topic, kind in sorted(types.items()))
        raise InputError(f"the bag has no messages on any {what} topic; it holds {held or 'none'}")
    problem = f"no {what} topic {name}" if name else f"several {what} topics"
    option = {"label": "--label-topic", "detection": "--detections"}.get(what, "--topic")
    raise InputError(f"the bag has {problem}; with {option}, name one of {', '.join(candidates)}")


def find_sensor(types: Mapping[str, str], counts: Mapping[str, int]) -> str:
    """Return the best topic of a bag's only sensor, or "" if it has none or several.

    Of the topics with nearly all its messages, that is one with stamps, in colour and uncompressed.
    """
    topics = [t for t in sorted(types) if types[t] in KINDS and not t.endswith("/debug_image")]
    if len({(KINDS[types[t]], TRANSPORT.sub("", f"/{t.strip('/')}")) for t in topics}) != 1:
        return ""
    most = max(counts[topic] for topic in topics)

    def rank(topic: str) -> tuple[object, ...]:
        is_whole = counts[topic] >= NEARLY_ALL * most
        has_stamps = not types[topic].endswith(("/AudioData", "audio_common_msgs/msg/Audio"))
        is_lossless = topic.endswith(("/zstd", "/compressedDepth"))
        is_grey = topic.endswith("_mono") or "_mono/" in topic or f"{topic}_color" in types
        return is_whole, has_stamps, not is_grey, types[topic] == IMAGE, is_lossless, -len(topic)

    return max(topics, key=rank)


def find_labels(types: Mapping[str, str], kind: str) -> list[str]:
    """Return one node's label topics. Labels for the other kind of learner are not these."""
    others = {name for other, name in LEARNERS.items() if other != kind}
    nodes: dict[str, list[str]] = {}
    for topic, message_type in sorted(types.items()):
        node, _, name = topic.rpartition("/")
        is_label = message_type in LABEL_TOPICS and (
            name.endswith(("label", "labels")) or message_type == LABEL
        )
        if is_label and node.rpartition("/")[2] not in others:
            nodes.setdefault(node, []).append(topic)
    nodes = {node: own for node, own in nodes.items() if node.endswith(LEARNERS[kind])} or nodes
    found = [topic for topics in nodes.values() for topic in topics]
    if len(nodes) > 1:
        raise InputError(
            f"the bag has labels for several nodes; name one of {', '.join(found)} as the label "
            "topic"
        )
    return found


def find_info(types: Mapping[str, str], audio: str) -> str | None:
    """Return the topic that states an audio topic's format: the nearest in its namespaces."""
    found = [topic for topic, kind in types.items() if kind == AUDIO_INFO]
    above = [topic for topic in found if audio.startswith(topic.rpartition("/")[0] + "/")]
    named = [topic for topic in found if topic == f"{audio}_info"]
    return max(named or above, key=len, default=None)
