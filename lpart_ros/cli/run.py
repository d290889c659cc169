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
    parser.add_argument("--events", action="store_true", help="print events in place of samples")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.bags import Bag
    from lpart_ros.bags.playing import play
    from lpart_ros.learning import Event, Seen, Taught, build_pipeline
    from lpart_ros.sensors.stamps import SECOND

    settings = options.read_settings(args)
    if args.frozen:
        settings = replace(settings, learn=False)
    bag = Bag(args.bag, args.topic, args.label_topic)
    pipeline = build_pipeline(settings, bag.kind, bag.topic)
    for outcome in play(bag, pipeline):
        if isinstance(outcome, Seen) and not args.events:
            stamp, fields = outcome.sample.stamp, vars(outcome.prediction)
            verdict = "certain" if fields["certain"] else "unsure"
        elif isinstance(outcome, Event) and args.events:
            stamp, verdict = outcome.stamp, "began" if outcome.began else "ended"
            fields = {name: vars(outcome)[name] for name in ("label", "began", "confidence")}
            fields["duration"] = outcome.duration / SECOND
        elif isinstance(outcome, Taught) and not outcome.error and not args.json:
            stamp, verdict, fields = (
                outcome.stamp,
                "taught",
                {"label": outcome.label, "confidence": 1},
            )
        else:
            continue
        if args.json:
            print(json.dumps({"stamp": stamp / SECOND, **fields}))
        else:
            guess = f"{fields['confidence']:.2f}  {fields['label'] or '-'}"
            print(f"{stamp / SECOND:.3f}  {verdict:7}  {guess}")
