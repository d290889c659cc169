"""Train the preset's VAE, and write it as one encoder file."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from lpart_ros.cli import options
from lpart_ros.errors import SettingError
from lpart_ros.files import expand
from lpart_ros.settings import PRETRAINED, Settings

if TYPE_CHECKING:
    from lpart_ros.encoders.backbone_vae import BackboneVae
    from lpart_ros.encoders.inputs import Examples
    from lpart_ros.encoders.vae import Vae


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    options.add_source(parser, labels="all; 0 trains with none")
    options.add_settings(parser, shortcuts=("device",))
    parser.add_argument(
        "--out", type=expand, required=True, metavar="ENCODER", help="the file to write"
    )
    parser.add_argument(
        "--trunk",
        nargs="?",
        const=PRETRAINED,
        metavar="MODEL",
        help="train with no labels, on a pretrained model's vectors (default: DINOv2 or Whisper)",
    )
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")


def main(args: Namespace) -> None:
    """Run the verb."""
    settings, out = options.read_settings(args), args.out
    if out.is_dir():
        raise SettingError(f"{out} is a folder; give --out the name of a file")
    if out.exists() and not args.force:
        raise SettingError(f"{out} exists already; choose another name, or add --force")
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out.parent, os.W_OK):
        raise SettingError(f"{out.parent} cannot be written to; choose another folder")

    encoder, pictures = (_on_pictures if args.trunk is None else _over_backbone)(args, settings)
    encoder.save(out)
    print(
        f"{out}: {encoder.input.kind} encoder {encoder.identity}, trained on {encoder.hardware} "
        f"with {pictures} pictures and {encoder.labels} labels"
    )


def _on_pictures(args: Namespace, settings: Settings) -> tuple[Vae, int]:
    from lpart_ros.encoders import fit_encoder

    examples = _examples(args, settings)
    return fit_encoder(examples, settings, args.seed, progress=True), len(examples.pictures)


def _over_backbone(args: Namespace, settings: Settings) -> tuple[BackboneVae, int]:
    from lpart_ros.encoders import load_encoder
    from lpart_ros.encoders.backbone_vae import BackboneVae
    from lpart_ros.sources.bags import Bag
    from lpart_ros.sources.bags.examples import bag_vectors
    from lpart_ros.sources.datasets.pictures import encode_split

    if args.labels:
        raise SettingError("a VAE over a backbone is trained with no labels; leave out --labels")
    source = options.open_source(args, settings)
    backbone = load_encoder(replace(settings, encoder=args.trunk), source.kind)
    if not backbone.name:
        raise SettingError(
            f"{args.trunk} is no backbone; give --trunk a hub name or a model's folder"
        )
    if isinstance(source, Bag):
        vectors = bag_vectors(source, backbone, settings, progress=True)
    else:
        vectors = encode_split(source.train, backbone, settings, progress=True)
    encoder = BackboneVae.fit(backbone, vectors, settings.train, args.seed, progress=True)
    return encoder, len(vectors)


def _examples(args: Namespace, settings: Settings) -> Examples:
    from lpart_ros.sources.bags import Bag
    from lpart_ros.sources.bags.examples import bag_examples
    from lpart_ros.sources.datasets.pictures import input_for, prepare
    from lpart_ros.sources.datasets.streams import draw_stream

    rate = 1.0 if args.labels is None else args.labels
    source = options.open_source(args, settings)
    if isinstance(source, Bag):
        return bag_examples(source, settings, rate, args.seed, progress=True)
    split = source.train
    pictures = prepare(split, input_for(split, settings.train), settings, progress=True)
    return pictures.examples(draw_stream(split.labels, rate, args.seed).labels_by_index())
