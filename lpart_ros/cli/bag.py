"""Write a data set's training split as a bag, with sporadic labels."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from lpart_ros.cli import options
from lpart_ros.files import expand
from lpart_ros.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    options.add_source(parser, labels=f"{options.DEFAULT_RATE}; all of a bag's")
    options.add_order(parser)
    options.add_changes(parser)
    parser.add_argument(
        "--out", type=expand, required=True, metavar="BAG", help="the folder to make"
    )


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.progress import progress_bar
    from lpart_ros.sources.bags import Bag, write_bag
    from lpart_ros.sources.bags.staging import stage, thinned
    from lpart_ros.sources.datasets.streams import draw_stream

    source = options.open_source(args, Settings().updated(options.read_changes(args)))
    if isinstance(source, Bag):
        rate = 1 if args.labels is None else args.labels
        messages = thinned(source.as_recorded(), rate, args.seed)
    else:
        rate = options.DEFAULT_RATE if args.labels is None else args.labels
        scenes = stage(source.train, draw_stream(source.train.labels, rate, args.seed, args.order))
        messages = (message for scene in scenes for message in scene.messages)
    print(write_bag(args.out, source.kind, progress_bar(messages, "writing")))
