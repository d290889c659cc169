"""Stream a source once with sporadic labels, and score what was learnt."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpart_ros.cli import options
from lpart_ros.errors import SettingError
from lpart_ros.files import expand
from lpart_ros.settings import Settings

if TYPE_CHECKING:
    from lpart_ros.evaluation.report_data import ReportData
    from lpart_ros.sources.bags import Bag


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
    parser.add_argument("--trials", type=options.COUNT, default=1, help="streams to average over")
    options.add_workers(parser, jobs="1")
    parser.add_argument(
        "--truth",
        metavar="CSV",
        help="score a bag's events against these spans, and its finds against their boxes",
    )
    options.add_state(parser, "with --truth: start from this state, and leave it as it is")
    parser.add_argument(
        "--report", type=expand, metavar="FILE", help="write an HTML page of charts"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.evaluation.holdout import Plan, evaluate_dataset
    from lpart_ros.evaluation.metrics import average
    from lpart_ros.evaluation.parallel import open_workers
    from lpart_ros.evaluation.prequential import evaluate_bag
    from lpart_ros.sources.bags import Bag

    if not args.truth:
        options.refuse(args, ("state", "frozen"), "there is no --truth to score against")
    else:
        options.refuse(args, ["report"], "--truth gives its own report")
        options.refuse(args, ("jobs", "cluster"), "with --truth a bag is played once")
    if args.report:
        _check_report(args.report)
    settings, seeds = options.read_settings(args), range(args.seed, args.seed + args.trials)
    source = options.open_source(args, settings)
    if isinstance(source, Bag) and args.truth:
        _score_against_truth(source, settings, args)
        return
    watch = bool(args.report)
    with open_workers(args.jobs or 1, args.cluster) as workers:
        if isinstance(source, Bag):
            scores, report_data = evaluate_bag(source, settings, args.labels, seeds, workers, watch)
        else:
            rate = options.DEFAULT_RATE if args.labels is None else args.labels
            plan = Plan(rate, seeds, args.order, args.encoder_labels)
            scores, report_data = evaluate_dataset(source, settings, plan, workers, watch)
    runs = [vars(score) for score in scores]
    result = {"source": args.source, "preset": args.preset, **average(runs), "runs": runs}
    if report_data:
        _report(result, report_data, args.report)
    if args.json:
        print(json.dumps(result))
        return
    spread = f" ± {result['accuracy_std']:.1%} over {args.trials} trials" if args.trials > 1 else ""
    right = f", and {result['certain_accuracy']:.1%} of those right" if result["certain"] else ""
    print(f"accuracy        {result['accuracy']:.1%}{spread}, on {result['tested']:.0f} samples")
    print(f"certain         {result['certain']:.1%}{right}")
    for name in ("nodes", "encoder_labels", "stream_labels"):
        print(f"{name:15} {result[name]:.0f}")


def _check_report(path: Path) -> None:
    options.need_figures()
    if path.is_dir() or (path.exists() and path.suffix.lower() not in (".html", ".htm")):
        raise SettingError(f"{path} exists, and is no report; give --report a name in .html")


def _report(result: dict[str, Any], report_data: ReportData, path: Path) -> None:
    from lpart_ros.evaluation.report import write_report

    shares = {
        "Accuracy": "accuracy",
        "Certain": "certain",
        "Right when certain": "certain_accuracy",
    }
    counts = {
        "Stream labels": "stream_labels",
        "Encoder labels": "encoder_labels",
        "Tested": "tested",
    }
    figures = {
        name: f"{result[key]:.1%}" for name, key in shares.items() if result[key] is not None
    }
    figures |= {name: f"{result[key]:,.0f}" for name, key in counts.items()}
    title = (
        f"{expand(result['source']).absolute().name}, with the preset {Path(result['preset']).stem}"
    )
    write_report(path, title, figures, report_data)


def _score_against_truth(bag: Bag, settings: Settings, args: Namespace) -> None:
    from lpart_ros.evaluation.bag_evaluation import evaluate_on_truth

    if args.labels is not None or args.trials > 1:
        raise SettingError(
            "with --truth a bag is played once, whole; leave out --labels and --trials"
        )
    result = evaluate_on_truth(bag, bag.read_spans(args.truth), settings, args.state, progress=True)
    if args.json:
        print(json.dumps({"source": args.source, "preset": args.preset, **result}))
        return
    width = max(map(len, ["class", *result["classes"]]))
    print(f"{'class':{width}}      found  recall  coverage  time to detect")
    for name, row in [*result["classes"].items(), ("all", result)]:
        print(f"{name:{width}}  {_recall(row)}")
    print(
        f"\nwrong events: {result['wrong_events']} in {result['seconds']:.0f} s, or "
        f"{result['wrong_events_per_hour']:.1f} an hour"
    )
    if result["tested"]:
        print(f"best guess right: {result['accuracy']:.1%} of {result['tested']} samples in spans")
    if result["left_out"]:
        print(f"spans left out, since they were taught: {result['left_out']}")
    for mistake in result["mistakes"]:
        what = f"said {mistake['said']} for" if mistake["said"] else mistake["kind"]
        print(f"{mistake['time']:10.2f} s  {what} {mistake['truth'] or 'nothing'}")
    if "finds" in result:
        _print_finds(result["finds"])


def _print_finds(finds: dict[str, Any]) -> None:
    width = max(map(len, ["class", *finds["classes"]]))
    print(f"\nfinds in {finds['frames']} frames")
    print(f"{'class':{width}}        right  wrong  precision  recall  median IoU")
    for name, row in [*finds["classes"].items(), ("all", finds)]:
        precision, recall, iou = (
            "-" if row[key] is None else format(row[key], form)
            for key, form in (("precision", ".0%"), ("recall", ".0%"), ("median_iou", ".2f"))
        )
        counts = f"{row['right']:5}/{row['boxes']:<5}  {row['wrong']:5}"
        print(f"{name:{width}}  {counts}  {precision:>9}  {recall:>6}  {iou:>10}")


def _recall(row: dict[str, Any]) -> str:
    share, covered = ("-" if row[k] is None else f"{row[k]:.0%}" for k in ("recall", "coverage"))
    delay = "-" if row["time_to_detect"] is None else f"{row['time_to_detect']:.2f} s"
    return f"{row['found']:4}/{row['spans']:<4}  {share:>6}  {covered:>8}  {delay:>14}"
