"""Progress, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress_bar(
    items: Iterable[T], what: str, show: bool = True, total: int | None = None, delay: float = 2
) -> Iterable[T]:
    """Show a bar for a loop that lasts over `delay` seconds. A log file gets fewer updates."""
    interval = 0.5 if sys.stderr.isatty() else 10
    return tqdm(items, what, total, disable=not show, delay=delay, mininterval=interval)
