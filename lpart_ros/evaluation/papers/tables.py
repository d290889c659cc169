"""Results as Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lpart_ros.evaluation.papers.runner import Result

NAMES = {
    "fam": "Fuzzy ARTMAP",
    "labelled-only": "LPART, labelled only",
    "lpart": "LPART",
    "glart": "GLART",
    "nearest-mean": "Nearest class mean",
    "classifier": "Classifier",
    "classifier-rehearsing": "Classifier, rehearsing",
    "vae-glart": "VAE+GLART",
    "vae-glart-nearest-mean": "Nearest class mean on the VAE",
    "arlet": "ARLET, two passes",
    "arlet-one-pass": "ARLET, one pass",
    "arlet-nearest-mean": "Nearest class mean on ARLET",
}


def markdown(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table under its heading."""
    lines = [f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows)]
    return "\n".join([f"### {title}", "", *lines, ""])


def percent(result: Result, paper: float | None = None) -> str:
    """Return a mean and its spread, with the paper's figure in brackets."""
    ours = f"{100 * result['accuracy']:.1f}"
    if result["trials"] > 1:
        ours += f" ± {100 * result['accuracy_std']:.1f}"
    return ours if paper is None else f"{ours} ({paper})"


def accuracy_table(
    title: str, cells: Mapping[str, Result], published: Mapping[str, Sequence[float]]
) -> str:
    """Return one data set's table: a column for each share of labels, and a row for each model."""
    columns = list(cells.values())
    rows = [
        [NAMES[model], *map(percent, (c[model] for c in columns), published.get(model, [None] * 9))]
        for model in columns[0]
    ]
    counts: list[Any] = [list(column.values())[-1] for column in columns]
    labels = [f"{count['encoder_labels']:.0f} / {count['stream_labels']:.0f}" for count in counts]
    head = ["Share of labels", *(f"{100 * float(rate):g}%" for rate in cells)]
    heading = f"{title}, {counts[0]['trials']} trials"
    return markdown(heading, head, [["Labels: encoder / stream", *labels], *rows])


def order_table(title: str, orders: Mapping[str, Result]) -> str:
    """Return each model's final accuracy and its forgetting, by the order of the stream."""
    rows = [
        [
            NAMES[model],
            *(f"{percent(r[model])}; {100 * r[model]['forgetting']:.1f}" for r in orders.values()),
        ]
        for model in next(iter(orders.values()))
    ]
    any_result = next(iter(next(iter(orders.values())).values()))
    facts = "trials: {trials}; test samples: {tested}; labels: {encoder_labels} / {stream_labels}"
    heading = f"{title}: accuracy; forgetting ({facts.format(**any_result)})"
    return markdown(heading, ["Order", *orders], rows)
