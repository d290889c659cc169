"""Fetch and prepare pretrained models, so that a robot then starts with no network."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from lpart_ros.cli import options
from lpart_ros.settings import PRETRAINED


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's options."""
    parser.add_argument(
        "encoders",
        nargs="*",
        metavar="ENCODER",
        help="image, sound, a hub name, or a file that needs a backbone (default: image sound)",
    )
    options.add_settings(parser, shortcuts=("device",))


def main(args: Namespace) -> None:
    """Run the verb."""
    from lpart_ros.encoders import open_encoder
    from lpart_ros.encoders.backbones import DEFAULT_BACKBONES

    settings = options.read_settings(args)
    for given in DEFAULT_BACKBONES if args.encoders in ([], [PRETRAINED]) else args.encoders:
        name = DEFAULT_BACKBONES.get(given, given)
        encoder = open_encoder(name, settings)
        print(
            f"{name}: {encoder.input.kind} encoder {encoder.identity}, ready on {encoder.hardware}"
        )
