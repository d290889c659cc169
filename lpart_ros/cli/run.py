"""Do to a bag what the node would do, and print a line for each sample."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from lpart_ros.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    parser.add_argument("bag", metavar="BAG", help="a ROS 2 bag's folder, or a ROS 1 .bag file")
    options.add_topics(parser)
    options.add_settings(parser)
    parser.add_argument("--frozen", action="store_true", help="predict only, as with learn:=false")
    parser.add_argument("--json", action="store_true", help="print one JSON object a sample")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.bags import Bag
    from lpart_ros.bags.playing import play
    from lpart_ros.learning import Seen, Taught, build_pipeline
    from lpart_ros.sensors.stamps import SECOND

    settings = options.read_settings(args)
    if args.frozen:
        settings = replace(settings, learn=False)
    bag = Bag(args.bag, args.topic, args.label_topic)
    pipeline = build_pipeline(settings, bag.kind, bag.topic)
    for event in play(bag, pipeline):
        if isinstance(event, Seen):
            stamp, answer = event.sample.stamp / SECOND, event.prediction
            if args.json:
                print(json.dumps({"stamp": stamp, **vars(answer)}))
            else:
                verdict = "certain" if answer.certain else "unsure"
                print(f"{stamp:.3f}  {verdict:7}  {answer.confidence:.2f}  {answer.label or '-'}")
        elif isinstance(event, Taught) and not event.error and not args.json:
            print(f"{event.stamp / SECOND:.3f}  taught         {event.label}")
