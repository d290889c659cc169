"""Do to a bag what the node would do, and print a line for each sample."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from lpart_ros.cli import options
from lpart_ros.errors import SettingError, StateError
from lpart_ros.files import expand

if TYPE_CHECKING:
    from lpart_ros.sources.bags import Bag
    from lpart_ros.stream.outcomes import Outcome
    from lpart_ros.stream.pipeline import Pipeline

VERDICTS = {True: "certain", False: "unsure"}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    parser.add_argument("source", metavar="BAG", help="a folder, or a .mcap, .db3 or .bag file")
    options.add_topics(parser)
    options.add_settings(parser)
    options.add_state(parser, "start from this state, and keep it up")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--events", action="store_true", help="give events in place of samples")
    what.add_argument("--find", action="store_true", help="give where the taught things are")
    what.add_argument("--detections", default="", metavar="TOPIC", help="name this topic's boxes")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--out", type=expand, help="write to this new .csv file or bag instead")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.learner import open_learner
    from lpart_ros.sources.bags.writer import check_new
    from lpart_ros.stream.pipeline import Pipeline

    settings = options.read_settings(args)
    bag = options.open_bag(args, settings)
    if args.out:
        check_new(args.out)
    with closing(open_learner(settings, bag.kind, args.state, strict=True)) as learner:
        if settings.learn and not learner.learns:
            raise StateError(f"{args.state} is paused; run `lpart state resume`, or add --frozen")
        _run(bag, Pipeline(learner, settings, bag.topic), args)
        if settings.learn and args.state:
            learner.save()


def _run(bag: Bag, pipeline: Pipeline, args: Namespace) -> None:
    from lpart_ros.progress import progress_bar
    from lpart_ros.sources.bags.clock import Clock
    from lpart_ros.sources.bags.playing import play
    from lpart_ros.sources.bags.results import write_results
    from lpart_ros.stream.outcomes import Found

    what = "objects" if args.find or args.detections else "events" if args.events else "predictions"
    if what == "objects" and not pipeline.decoder:
        raise SettingError("a sound has no regions; leave out --find and --detections")
    if args.find and not pipeline.watcher:
        raise SettingError(
            "finding needs a backbone, as in the preset default, and spot set to true"
        )
    clock = Clock(bag.start)
    messages = progress_bar(bag, "playing", bool(args.out))
    outcomes = play(messages, pipeline, clock)
    if not args.find:
        outcomes = (outcome for outcome in outcomes if not isinstance(outcome, Found))
    if args.json or not args.out:
        outcomes = _printed(outcomes, what, args.json)
    if not args.out:
        deque(outcomes, 0)
    elif (summary := write_results(args.out, outcomes, bag, clock, what)) and not args.json:
        print(summary)


def _printed(outcomes: Iterable[Outcome], what: str, as_json: bool) -> Iterator[Outcome]:
    from lpart_ros.sensors.stamps import SECOND

    for outcome in outcomes:
        yield outcome
        for stamp, status, fields in _lines(outcome, what):
            if not as_json:
                box = "  at {x},{y} {width}×{height}".format(**fields) if "x" in fields else ""
                guess = f"{fields['confidence']:.2f}  {fields['label'] or '-'}"
                print(f"{stamp / SECOND:.3f}  {status:7}  {guess}{box}")
            elif status != "taught":
                print(json.dumps({"stamp": stamp / SECOND, **fields}))


def _lines(outcome: Outcome, what: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
    from lpart_ros.sensors.stamps import SECOND
    from lpart_ros.stream.outcomes import Event, Seen, Taught, Things

    if isinstance(outcome, Seen) and what == "predictions":
        yield outcome.sample.stamp, VERDICTS[outcome.prediction.certain], vars(outcome.prediction)
    elif isinstance(outcome, Things):
        for thing in outcome.things:
            fields = vars(thing.prediction) | vars(thing.region) | {"detected": thing.detected}
            fields["id"] = thing.id
            yield outcome.stamp, VERDICTS[thing.prediction.certain], fields
    elif isinstance(outcome, Event) and what == "events":
        fields = {name: vars(outcome)[name] for name in ("label", "began", "confidence")}
        fields["duration"] = outcome.duration / SECOND
        fields |= {"id": outcome.id, **vars(outcome.region)} if outcome.region else {}
        yield outcome.stamp, "began" if outcome.began else "ended", fields
    elif isinstance(outcome, Taught) and not outcome.error:
        yield outcome.stamp, "taught", {"label": outcome.label, "confidence": 1}
