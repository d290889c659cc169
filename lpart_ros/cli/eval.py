"""Stream a source once with sporadic labels, and score what was learnt."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from lpart_ros.cli import options
from lpart_ros.errors import SettingError
from lpart_ros.settings import ORDERS


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    options.add_source(parser, labels=f"{options.DEFAULT_RATE}; all of a bag's")
    options.add_order(parser)
    options.add_settings(parser)
    parser.add_argument(
        "--encoder-labels",
        choices=("all", "stream", "none"),
        help="the labels that train a data set's encoder (default: as in the preset's paper)",
    )
    parser.add_argument(
        "--trials", type=options.number(int, 1, 10_000), default=1, help="streams to average over"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.bags import Bag
    from lpart_ros.datasets import is_bag, open_dataset
    from lpart_ros.evaluation.holdout import Plan, evaluate_dataset
    from lpart_ros.evaluation.metrics import average
    from lpart_ros.evaluation.prequential import evaluate_bag

    settings, seeds = options.read_settings(args), range(args.seed, args.seed + args.trials)
    if is_bag(args.source):
        if args.encoder_labels or args.order != ORDERS[0]:
            raise SettingError(
                "a bag has its own order and labels; leave out --order and --encoder-labels"
            )
        bag = Bag(args.source, args.topic, args.label_topic)
        scores = evaluate_bag(bag, settings, args.labels, seeds, progress=True)
    else:
        dataset = open_dataset(args.source, args.root)
        rate = options.DEFAULT_RATE if args.labels is None else args.labels
        scores = evaluate_dataset(
            dataset, settings, Plan(rate, seeds, args.order, args.encoder_labels), progress=True
        )
    runs = [vars(score) for score in scores]
    result = {"source": args.source, "preset": args.preset, **average(runs), "runs": runs}
    if args.json:
        print(json.dumps(result))
        return
    spread = f" ± {result['accuracy_std']:.1%} over {args.trials} trials" if args.trials > 1 else ""
    right = f", and {result['certain_accuracy']:.1%} of those right" if result["certain"] else ""
    print(f"accuracy        {result['accuracy']:.1%}{spread}, on {result['tested']:.0f} samples")
    print(f"certain         {result['certain']:.1%}{right}")
    for name in ("nodes", "encoder_labels", "stream_labels"):
        print(f"{name:15} {result[name]:.0f}")
