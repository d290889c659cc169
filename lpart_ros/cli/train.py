"""Train the preset's VAE, and write it as one encoder file."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from lpart_ros.cli import options
from lpart_ros.errors import SettingError
from lpart_ros.settings import Settings

if TYPE_CHECKING:
    from lpart_ros.encoders.inputs import Examples


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    options.add_source(parser, labels="all; 0 trains with none")
    options.add_settings(parser, shortcuts=("device",))
    parser.add_argument(
        "--out", type=Path, required=True, metavar="ENCODER", help="the file to write"
    )
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.learning.assembly import fit_encoder

    settings, out = options.read_settings(args), args.out.expanduser()
    if out.is_dir():
        raise SettingError(f"{out} is a folder; give --out the name of a file")
    if out.exists() and not args.force:
        raise SettingError(f"{out} exists already; choose another name, or add --force")
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out.parent, os.W_OK):
        raise SettingError(f"{out.parent} cannot be written to; choose another folder")

    examples = _examples(args, settings)
    encoder = fit_encoder(examples, settings, args.seed, progress=True)
    encoder.save(out)
    print(
        f"{out}: {encoder.input.kind} encoder {encoder.identity}, trained on {encoder.hardware} "
        f"with {len(examples.pictures)} pictures and {encoder.labels} labels"
    )


def _examples(args: Namespace, settings: Settings) -> Examples:
    from lpart_ros.bags import Bag
    from lpart_ros.bags.examples import bag_examples
    from lpart_ros.datasets import is_bag, open_dataset
    from lpart_ros.datasets.pictures import input_for, prepare
    from lpart_ros.datasets.streams import draw_stream

    rate = 1.0 if args.labels is None else args.labels
    if is_bag(args.source):
        bag = Bag(args.source, args.topic, args.label_topic)
        return bag_examples(bag, settings, rate, args.seed, progress=True)
    split = open_dataset(args.source, args.root).train
    pictures = prepare(split, input_for(split, settings.train), settings, progress=True)
    return pictures.examples(draw_stream(split.labels, rate, args.seed).labels_by_index())
