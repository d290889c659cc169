"""Do to a bag what the node would do, and print a line for each sample."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from lpart_ros.cli import options
from lpart_ros.errors import StateError
from lpart_ros.files import expand

if TYPE_CHECKING:
    from lpart_ros.learning import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    parser.add_argument("bag", metavar="BAG", help="a ROS 2 bag's folder, or a ROS 1 .bag file")
    options.add_topics(parser)
    options.add_settings(parser)
    parser.add_argument("--state", metavar="DIR", help="start from this state, and keep it up")
    parser.add_argument("--frozen", action="store_true", help="predict only, as with learn:=false")
    parser.add_argument("--events", action="store_true", help="print events in place of samples")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.bags import Bag
    from lpart_ros.bags.playing import play
    from lpart_ros.learning import Pipeline
    from lpart_ros.learning.assembly import build_learner
    from lpart_ros.state import Keeper, Store

    settings = options.read_settings(args)
    if args.frozen:
        settings = replace(settings, learn=False)
    bag = Bag(args.bag, args.topic, args.label_topic)
    perceiver, learner = build_learner(settings, bag.kind, bag.topic)
    if not args.state:
        _print(play(bag, Pipeline(perceiver, learner, settings)), args)
        return
    # A node goes on without its state, but here that would be a run in vain.
    Store(folder := expand(args.state), write=settings.learn, create=settings.learn).close()
    with closing(Keeper(learner, perceiver, folder, settings)) as keeper:
        if settings.learn and not keeper.learns:
            raise StateError(f"{folder} is paused; run `lpart state resume`, or add --frozen")
        _print(play(bag, Pipeline(perceiver, keeper, settings)), args)
        if settings.learn:
            keeper.save()


def _print(outcomes: Iterable[Outcome], args: Namespace) -> None:
    from lpart_ros.learning import Event, Seen, Taught
    from lpart_ros.sensors.stamps import SECOND

    for outcome in outcomes:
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
