"""Write a data set's training split as a bag, with sporadic labels."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lpart_ros.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    options.add_source(parser, labels=f"{options.DEFAULT_RATE}; all of a bag's")
    options.add_order(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="BAG", help="the folder to make")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.bags import Bag, write_bag
    from lpart_ros.bags.staging import stage, thinned
    from lpart_ros.datasets import is_bag, open_dataset
    from lpart_ros.datasets.streams import draw_stream
    from lpart_ros.progress import progress_bar

    if is_bag(args.source):
        bag = Bag(args.source, args.topic, args.label_topic)
        kind, messages = (
            bag.kind,
            thinned(bag, 1 if args.labels is None else args.labels, args.seed),
        )
    else:
        dataset = open_dataset(args.source, args.root)
        rate = options.DEFAULT_RATE if args.labels is None else args.labels
        scenes = stage(
            dataset.train, draw_stream(dataset.train.labels, rate, args.seed, args.order)
        )
        kind, messages = dataset.kind, (message for scene in scenes for message in scene.messages)
    counts = write_bag(args.out.expanduser(), kind, progress_bar(messages, "writing"))
    print(f"{args.out}: " + ", ".join(f"{count} on {topic}" for topic, count in counts.items()))
