"""The options that several verbs share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from lpart_ros.errors import LpartError, SettingError
from lpart_ros.files import expand
from lpart_ros.settings import (
    DEFAULT_PRESET,
    ORDERS,
    Rule,
    Settings,
    Value,
    load_preset,
    preset_names,
)

if TYPE_CHECKING:
    from lpart_ros.sources.bags import Bag
    from lpart_ros.sources.datasets import Dataset

DEFAULT_RATE = 0.01
SHORTCUTS = ("encoder", "memory", "device")


def number(kind: type[int | float], low: float, high: float) -> Callable[[str], Value]:
    """Return an argparse type for a number within bounds."""

    def parse(text: str) -> Value:
        try:
            return Rule(kind, "", (low, high)).check("it", text)
        except SettingError as error:
            raise ArgumentTypeError(str(error)) from None

    return parse


COUNT = number(int, 1, 10_000)


def add_source(parser: ArgumentParser, labels: str) -> None:
    """Add SOURCE, and how it is streamed. `labels` describes the default share of labels."""
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="digits; mnist, fashion-mnist, svhn, cifar10 or nsynth with --root; a folder "
        "[{train,test}/]<class>/<file>; or a bag",
    )
    parser.add_argument(
        "--root", default="", metavar="DIR", help="the folder of the official files"
    )
    parser.add_argument(
        "--labels",
        type=number(float, 0, 1),
        metavar="RATE",
        help=f"the share of the samples that keep their label (default: {labels})",
    )
    add_seed(parser)
    add_topics(parser)


def add_seed(parser: ArgumentParser) -> None:
    """Add --seed."""
    parser.add_argument(
        "--seed", type=number(int, 0, 2**31 - 1), default=0, help="seeds every choice (default: 0)"
    )


def add_order(parser: ArgumentParser) -> None:
    """Add --order."""
    parser.add_argument(
        "--order", choices=ORDERS, default=ORDERS[0], help="of a data set's samples"
    )


def add_workers(parser: ArgumentParser, jobs: str) -> None:
    """Add where the trials run. `jobs` describes the default."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=COUNT, help=f"local processes for trials (default: {jobs})")
    where.add_argument(
        "--cluster",
        default="",
        metavar="ADDRESS",
        help="run the trials on Dask, at tcp://HOST:8786, or on Ray, at ray://HOST:10001",
    )


def add_topics(parser: ArgumentParser) -> None:
    """Add the choice among a bag's topics."""
    parser.add_argument(
        "--topic", default="", help="a bag's image or sound topic, if it has several"
    )
    parser.add_argument("--label-topic", default="", metavar="TOPIC", help="a bag's label topic")
    parser.add_argument(
        "--label-file",
        default="",
        metavar="CSV",
        help="a bag's labels as start,end,label or time,label, in seconds from its start",
    )


def add_state(parser: ArgumentParser, purpose: str) -> None:
    """Add --state and --frozen."""
    parser.add_argument("--state", type=expand, metavar="DIR", help=purpose)
    parser.add_argument("--frozen", action="store_true", help="predict only, as with learn:=false")


def add_settings(
    parser: ArgumentParser, shortcuts: tuple[str, ...] = SHORTCUTS, required: bool = False
) -> None:
    """Add the preset, and the settings that beat it."""
    parser.add_argument(
        "--preset",
        default=DEFAULT_PRESET,
        required=required,
        help=f"{', '.join(preset_names())}, or a YAML file"
        + ("" if required else " (default: %(default)s)"),
    )
    for name, _, rule in Settings().walk():
        if name in shortcuts:
            parser.add_argument(f"--{name}", help=rule.description)
    add_changes(parser)


def add_changes(parser: ArgumentParser) -> None:
    """Add --set."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any setting in docs/settings.md, such as lpart.vigilance=0.9; may be repeated",
    )


def read_changes(args: Namespace) -> dict[str, str]:
    """Return the settings that the command line gives explicitly."""
    changes = {}
    for change in args.set:
        name, equals, value = change.partition("=")
        if not equals:
            raise SettingError(f"--set takes NAME=VALUE, not {change!r}")
        changes[name.removesuffix(":").strip()] = value.strip()  # ROS users type NAME:=VALUE.
    return changes | {name: vars(args)[name] for name in SHORTCUTS if vars(args).get(name)}


def read_settings(args: Namespace) -> Settings:
    """Return the preset with the explicit settings over it."""
    frozen = {"learn": False} if vars(args).get("frozen") else {}
    return load_preset(args.preset, {**read_changes(args), **frozen})


def open_bag(args: Namespace, settings: Settings) -> Bag:
    """Open SOURCE as a bag."""
    from lpart_ros.sources.bags import Bag

    named = args.topic, args.label_topic, args.label_file
    frozen, detections = vars(args).get("frozen"), vars(args).get("detections", "")
    # A worker has a working folder of its own.
    path = expand(args.source).absolute() if "cluster" in args else args.source
    return Bag(path, *named, settings.audio, not frozen, detections, settings.image)


def open_source(args: Namespace, settings: Settings) -> Bag | Dataset:
    """Open SOURCE, and refuse the options that do not apply to it."""
    from lpart_ros.sources.bags import is_bag
    from lpart_ros.sources.datasets import open_dataset

    if is_bag(args.source):
        refuse(args, ("encoder_labels", "order"), "a bag has its own order and labels")
        return open_bag(args, settings)
    dataset = open_dataset(args.source, args.root, settings.channel)
    refuse(args, ("topic", "label_topic", "label_file", "truth"), f"{args.source} is no bag")
    return dataset


def need_figures() -> None:
    """Refuse to begin what could not be drawn in the end."""
    if not find_spec("matplotlib"):
        raise LpartError("the figures need matplotlib; run `pip install '.[figures]'`")


def refuse(args: Namespace, names: Iterable[str], reason: str) -> None:
    """Refuse options that were given, rather than ignore them."""
    for name in names:
        if vars(args).get(name) not in (None, False, "", ORDERS[0]):
            raise SettingError(f"{reason}; leave out --{name.replace('_', '-')}")
