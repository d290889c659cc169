"""The images and sounds below a folder."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from pathlib import Path

IMAGES = (".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
SOUNDS = (
    *(".3ga", ".3gp", ".3gpp", ".aac", ".aif", ".aifc", ".aiff", ".amr", ".awb", ".caf", ".flac"),
    *(".m4a", ".mka", ".mp3", ".oga", ".ogg", ".opus", ".qta", ".wav", ".weba", ".wma"),
)
KINDS = dict.fromkeys(IMAGES, "image") | dict.fromkeys(SOUNDS, "sound")
VIDEOS = (".mov", ".mp4", ".webm")  # Some recorders put plain sound in these.
UNREADABLE = (".avif", ".dng", ".gif", ".heic", ".heif", *VIDEOS)
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")  # What archives and file servers add.

log = logging.getLogger(__name__)


def list_files(folder: Path) -> list[Path]:
    """Return the images and sounds at any depth, by name. Hidden files are passed over."""
    paths = list(_walk(folder, frozenset()))
    has_images = any(kind_of(path) == "image" for path in paths)
    readable = {*KINDS, *(() if has_images else VIDEOS)}
    if unread := [path for path in paths if path.suffix.lower() in set(UNREADABLE) - readable]:
        log.warning("passed over %d files such as %s; convert them", len(unread), unread[0])
    return [path for path in paths if path.suffix.lower() in readable]


def kind_of(path: Path) -> str:
    """Return `image` or `sound`, for a file that was listed."""
    return KINDS.get(path.suffix.lower(), "sound")


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in ancestors:  # A link that leads back up.
        return
    shown = [p for p in sorted(folder.iterdir()) if p.name[0] != "." and p.name not in CLUTTER]
    children = [path for path in shown if path.is_dir()]
    yield from sorted(set(shown) - set(children))
    for child in children:
        yield from _walk(child, ancestors | {real})
