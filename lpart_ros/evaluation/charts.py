"""A report's figures."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.manifold import TSNE

from lpart_ros.arrays import Floats
from lpart_ros.evaluation.metrics import rights
from lpart_ros.evaluation.report_data import ReportData
from lpart_ros.memory.checks import Spellings

GREEN, GREY = "#0b7d52", "#8a95a1"
BINS, MAX_CLASSES, MAX_POINTS = 10, 20, 1500


def learning_curve(axis: Any, report_data: ReportData) -> None:
    """Accuracy as the labels add up, beside baselines with the same vectors and labels."""
    styles = ((GREEN, "-"), ("#c27c00", "--"), (GREY, ":"))
    for (name, points), (colour, style) in zip(report_data.curves.items(), styles, strict=False):
        marker = "." * (len(points) < 30)
        axis.plot(*zip(*points, strict=True), style, marker=marker, color=colour, label=name)
    _shares(axis, "Labels given", "Accuracy")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    if report_data.curves:
        axis.legend(frameon=False, loc="lower right")


def confusion(axis: Any, report_data: ReportData) -> None:
    """Each row is a true class. With over 20 classes, these are the most confused."""
    spell = Spellings(report_data.truths).spell
    pairs = Counter(
        (spell(truth), spell(answer.label) if answer.label else "(no guess)")
        for truth, answer in zip(report_data.truths, report_data.predictions, strict=True)
    )
    trouble: Counter[str] = Counter()
    for pair, count in pairs.items():
        trouble.update(dict.fromkeys(pair, count * (pair[0] != pair[1])))
    names = sorted(name for name, _ in trouble.most_common(MAX_CLASSES))
    counts = np.array([[pairs[truth, said] for said in names] for truth in names])
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axis.pcolormesh(shares, cmap="Greens", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour, size = "white" if shares[row, column] > 0.6 else "black", 9 - len(names) / 5
        axis.text(
            column + 0.5,
            row + 0.5,
            counts[row, column],
            color=colour,
            size=size,
            ha="center",
            va="center",
        )
    places, short = np.arange(len(names)) + 0.5, list(map(_short, names))
    axis.set_xticks(places, short, rotation=90 * (max(map(len, short)) > 3), size=8)
    axis.set_yticks(places, short, size=8)
    axis.set(xlabel="Said", ylabel="Truth", ylim=(len(names), 0))


def calibration(axis: Any, report_data: ReportData) -> None:
    """On the diagonal, a confidence of 80% is right 80% of the time. Larger dots hold more."""
    right = rights(report_data.predictions, report_data.truths)
    confidence = np.array([answer.confidence for answer in report_data.predictions])
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    groups = [bins == number for number in np.unique(bins)]
    x, y, weight = np.array([(confidence[g].mean(), right[g].mean(), g.mean()) for g in groups]).T
    axis.plot([0, 1], [0, 1], ":", color=GREY)
    axis.plot(x, y, color=GREEN)
    axis.scatter(x, y, 12 + 300 * weight, GREEN, clip_on=False)
    _shares(axis, f"Confidence (off by {weight @ abs(x - y):.1%} on average)", "Right")
    axis.xaxis.set_major_formatter(PercentFormatter(1))


def coverage(axis: Any, report_data: ReportData) -> None:
    """How right it is if it answers only when most confident. The dot is what it calls certain."""
    right = rights(report_data.predictions, report_data.truths)
    order = np.argsort([-answer.confidence for answer in report_data.predictions], kind="stable")
    counts, step = np.arange(1, len(right) + 1), 1 + len(right) // 500
    axis.plot((counts / len(right))[::step], (right[order].cumsum() / counts)[::step], color=GREEN)
    if (certain := np.array([answer.certain for answer in report_data.predictions])).any():
        axis.scatter(certain.mean(), right[certain].mean(), 60, "#c27c00", clip_on=False, zorder=3)
    _shares(axis, "Share answered", "Accuracy")
    axis.xaxis.set_major_formatter(PercentFormatter(1))


def memory_map(axis: Any, report_data: ReportData) -> None:
    """The memory's nodes by t-SNE, in the colour of their name. Pale ones are not certain."""
    axis.set(xticks=[], yticks=[])
    picks, points = embed(report_data.nodes)
    beliefs = [report_data.beliefs[index] for index in picks]
    names = [
        name for name, _ in Counter(b.label for b in beliefs if b.label).most_common(MAX_CLASSES)
    ]
    palette = colormaps["tab10" if len(names) <= 10 else "tab20"]
    colours = {name: palette(index) for index, name in enumerate(sorted(names))}
    for is_certain, alpha in ((False, 0.35), (True, 1)):
        rows = [row for row, belief in enumerate(beliefs) if belief.certain == is_certain]
        shades = [colours.get(beliefs[row].label or "", (0.5, 0.5, 0.5, 1)) for row in rows]
        axis.scatter(
            *points[rows].T,
            10 + 3000 / (len(points) + 10),
            shades or None,
            alpha=alpha,
            linewidths=0,
        )
    if colours:
        keys = [axis.scatter([], [], color=colour) for colour in colours.values()]
        axis.legend(
            keys,
            list(map(_short, colours)),
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            fontsize=7,
            frameon=False,
        )


def embed(vectors: Floats) -> tuple[list[int], Floats]:
    """Return some of the rows, and a place in the plane for each."""
    picks = np.random.default_rng(0).permutation(len(vectors))[:MAX_POINTS]
    if len(picks) < 5:
        return picks.tolist(), np.array([np.cos(1.3 * picks), np.sin(1.3 * picks)], np.float32).T
    tsne = TSNE(perplexity=min(30, len(picks) / 4), init="random", random_state=0)
    return picks.tolist(), tsne.fit_transform(vectors[picks])


def _shares(axis: Any, across: str, up: str) -> None:
    axis.set(xlabel=across, ylabel=up, ylim=(0, 1.02))
    axis.yaxis.set_major_formatter(PercentFormatter(1))
    axis.grid(alpha=0.25)
    axis.spines[["top", "right"]].set_visible(False)


def _short(name: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in name)
    return shown if len(shown) <= 22 else f"{shown[:21]}…"


CHARTS = {
    "Learning curve": learning_curve,
    "Confusion matrix": confusion,
    "Calibration": calibration,
    "Accuracy against coverage": coverage,
    "Map of the memory": memory_map,
}
"""A chart's docstring is its caption."""
