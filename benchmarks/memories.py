"""Times the memories through Python, beside artlib's compiled ARTMAPs at a like node count."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import artlib
import numpy as np

from lpart_ros.memory import Glart, Lpart

LENGTH = 16
SINGLE, BATCH = 20, 2000


def microseconds(work: Callable[[], object], samples: int) -> float:
    """Return the best of three timings, per sample."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times) / samples


def each(call: Callable[..., object], *columns: Any) -> None:
    """Make one call a row."""
    for row in zip(*columns, strict=True):
        call(*row)


def compare(name: str, ours: Any, theirs: Any, coded: Callable[[Any], Any], nodes: int) -> None:
    """Give both the same labelled samples around `nodes` centres, and time more of them."""
    rng = np.random.default_rng(nodes)
    centres, picks = rng.uniform(0.02, 0.98, (nodes, LENGTH)), rng.integers(nodes, size=BATCH)
    ours.learn_many(centres, (np.arange(nodes) % 10).astype(str))
    theirs.fit(coded(centres), np.arange(nodes) % 10)
    xs, y = centres[picks] + rng.uniform(-0.01, 0.01, (BATCH, LENGTH)), picks % 10
    labels, ready = y.astype(str).tolist(), coded(xs)
    rows, classes = ready[:SINGLE, None], y[:SINGLE, None]
    jobs = {
        "learn one": (
            partial(each, ours.learn_one, xs[:SINGLE], labels[:SINGLE]),
            partial(each, theirs.partial_fit, rows, classes),
        ),
        "predict one": (
            partial(each, ours.predict_one, xs[:SINGLE]),
            partial(each, theirs.predict, rows),
        ),
        "learn many": (partial(ours.learn_many, xs, labels), partial(theirs.partial_fit, ready, y)),
        "predict many": (partial(ours.predict_many, xs), partial(theirs.predict, ready)),
    }
    cells = []
    for job, works in jobs.items():
        mine, other = (microseconds(w, SINGLE if "one" in job else BATCH) for w in works)
        cells.append(f"{mine:.0f} ({other / mine:.1f}×)")
    print(f"| {name} | {len(ours)} ({len(theirs.module_a.W)}) | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("Microseconds a sample, and how many times faster than artlib that is.\n")
    print("| Memory | Nodes (artlib's) | Learn one | Predict one | Learn many | Predict many |")
    print("| --- " * 6 + "|")
    for count in (100, 3000):
        fuzzy = artlib.FuzzyARTMAP(rho=0.94, alpha=0.001, beta=1.0, backend="c++")
        compare("Lpart", Lpart(learning_rate=1), fuzzy, lambda x: np.hstack([x, 1 - x]), count)
        gaussian = artlib.GaussianARTMAP(
            rho=3e-4, alpha=1e-10, sigma_init=np.full(LENGTH, 0.1), backend="c++"
        )
        compare("Glart", Glart(), gaussian, lambda x: x, count)
