"""Look at a learner's state, correct it, copy it, merge it or rebuild it."""

from __future__ import annotations

import json
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple, replace
from typing import TYPE_CHECKING

from lpart_ros.cli import options
from lpart_ros.errors import StateError
from lpart_ros.files import expand
from lpart_ros.settings import DEFAULT_PRESET, load_preset

if TYPE_CHECKING:
    from lpart_ros.recognition.records import LabelInfo
    from lpart_ros.state import LabelStore

ACTIONS = {
    "show": ("list the classes; works while a node runs",),
    "undo": ("reverse the last change: a label, a removal, a rename or a forget",),
    "redo": ("reverse the last undo",),
    "purge": ("erase the removed labels for good, from the backups too",),
    "remove": ("remove one label", "ID"),
    "rename": ("rename a class, or merge it into another", "OLD", "NEW"),
    "forget": ("remove all labels of a class", "NAME"),
    "pause": ("keep any node from learning with this state",),
    "resume": ("let it learn again",),
    "reset": ("empty the state, and keep a backup",),
    "save": ("bring the saved memory up to date with the labels",),
    "relearn": ("rebuild it from its labels, for another encoder or memory; keeps a backup",),
    "copy": ("copy it; works while a node runs", "NEW"),
    "merge": ("make a new state of all that two have learnt; works while nodes run", "OTHER"),
    "recover": ("make a new state from what is left of a damaged one", "NEW"),
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)
    for name, (job, *operands) in ACTIONS.items():
        action = actions.add_parser(name, help=job, description=job)
        action.add_argument("folder", type=expand, metavar="DIR", help="the state's folder")
        for operand in operands:
            action.add_argument(operand.lower(), metavar=operand)
        if name in ("save", "relearn"):
            options.add_settings(action, required=True)
        if name == "merge":
            action.add_argument("--out", type=expand, required=True, help="the new state's folder")
            action.add_argument("--preset", help="the robots', if it changes the memory's settings")
            options.add_changes(action)
        if name == "show":
            action.add_argument("--ids", action="store_true", help="list each label too")
            action.add_argument("--json", action="store_true", help="print one JSON object")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.state import LabelStore
    from lpart_ros.state.recovery import recover

    if args.action == "recover":
        print(recover(args.folder, expand(args.new)))
    elif args.action == "merge":
        print(_merge(args))
    elif args.action in ("save", "relearn"):
        print(_rebuild(args))
    else:
        with closing(LabelStore(args.folder, write=args.action not in ("show", "copy"))) as store:
            jobs: dict[str, Callable[[], str]] = {
                "show": lambda: _show(store, args),
                "undo": store.undo,
                "redo": store.redo,
                "purge": store.purge,
                "remove": lambda: store.remove(args.id),
                "rename": lambda: store.rename(args.old, args.new),
                "forget": lambda: store.forget(args.name),
                "pause": lambda: store.pause(True),
                "resume": lambda: store.pause(False),
                "reset": store.reset,
                "copy": lambda: store.copy(expand(args.new)),
            }
            print(jobs[args.action]())


def _show(store: LabelStore, args: Namespace) -> str:
    facts = store.facts()
    about = {name: facts.get(name) for name in ("kind", "encoder", "encoder_name", "memory")}
    size = store.size()
    summary = about | {"paused": bool(facts.get("paused")), "bytes": size}
    labels = list(store.labels().values()) if args.ids else []
    if args.json:
        ids = [_fields(label) for label in labels]
        return json.dumps(
            summary | {"labels": store.classes()} | ({"ids": ids} if args.ids else {})
        )
    lines = [f"{name:13} {'-' if value is None else value}" for name, value in summary.items()]
    things = Counter(label.name for label in store.labels().values() if label.region)
    lines.append("")
    for name, count in store.classes().items():
        lines.append(f"{count:6}  {name!r}" + f"  ({things[name]} of a thing)" * (name in things))
    lines.append("")
    for label in labels:
        when = time.strftime("%F %T", time.localtime(label.time))
        lines.append(f"{label.id}  {when}  {label.name!r}  {_meaning(label, facts['kind'])}")
    return "\n".join(line.rstrip() for line in lines).rstrip()


def _fields(label: LabelInfo) -> dict[str, object]:
    about = {"id": label.id, "label": label.name, "time": label.time, "robot": label.robot}
    region = list(astuple(label.region)) if label.region else None
    return about | {"region": region, "region_given": label.region_given}


def _meaning(label: LabelInfo, kind: str) -> str:
    if kind != "image":
        return ""
    box = label.region
    what = f"a thing at {box.x},{box.y} {box.width}×{box.height}" if box else "the scene"
    return f"{what} ({'given' if label.region_given else 'inferred'})"


def _merge(args: Namespace) -> str:
    from lpart_ros.state import LabelStore
    from lpart_ros.state.merging import merge

    with (
        closing(LabelStore(args.folder, check=True)) as first,
        closing(LabelStore(expand(args.other), check=True)) as second,
    ):
        memory = {} if args.preset else {"memory": first.facts().get("memory", "graph")}
        settings = load_preset(args.preset or DEFAULT_PRESET, memory | options.read_changes(args))
        return merge(first, second, args.out, settings)


def _rebuild(args: Namespace) -> str:
    from lpart_ros.encoders import build_encoder
    from lpart_ros.learner import open_learner
    from lpart_ros.state import LabelStore
    from lpart_ros.state.facts import describe
    from lpart_ros.state.relearning import relearn

    settings, report = replace(options.read_settings(args), learn=True), ""
    with closing(LabelStore(args.folder, write=True)) as store:
        if not (kind := store.facts().get("kind")):
            raise StateError(f"{args.folder} is empty")
        encoder = build_encoder(settings, kind)
        if args.action == "relearn":
            report = f"; {relearn(store, encoder, describe(encoder, settings), progress=True)}"
    with closing(open_learner(settings, kind, args.folder, encoder)) as learner:
        return learner.save() + report
