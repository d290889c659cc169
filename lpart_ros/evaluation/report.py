"""One evaluation as an HTML page that needs no other file."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from lpart_ros.evaluation.charts import CHARTS
from lpart_ros.evaluation.metrics import rights
from lpart_ros.evaluation.report_data import ReportData
from lpart_ros.files import write_atomically
from lpart_ros.sensors.images import encode_file

MISTAKES = 12
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ max-width: 1100px; margin: auto; padding: 16px; background: #f2f4f6; color: #17202a;
 font: 16px/1.4 system-ui, sans-serif; overflow-wrap: anywhere }}
h1 {{ font-size: 1.5rem }} h2 {{ margin: 0; font-size: 1rem }}
p, dt, figcaption {{ margin: 4px 0 8px; color: #5a6673; font-size: .875rem }}
main, dl, .mistakes {{ display: grid; gap: 12px; margin: 0 0 12px }}
main {{ grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }}
dl, .mistakes {{ grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)) }}
.mistakes {{ grid-template-columns: repeat(auto-fill, minmax(105px, 1fr)) }}
section, dl div {{ padding: 14px; border: 1px solid #d9dee4; border-radius: 12px;
 background: #fff }}
dt, dd, figure {{ margin: 0 }} dd {{ font-size: 1.6rem; font-weight: 600 }} b {{ color: #17202a }}
svg {{ width: 100%; height: auto }}
img {{ width: 100%; aspect-ratio: 1; border-radius: 6px; image-rendering: pixelated }}
</style></head><body>
<h1>{title}</h1><dl>{figures}</dl>
<main>{charts}<section><h2>Worst mistakes</h2><p>{about}</p>
<div class="mistakes">{mistakes}</div></section></main>
<p>The figures at the top are means over all trials. The rest shows the first.</p>
</body></html>
"""


def write_report(
    path: Path, title: str, figures: Mapping[str, str], report_data: ReportData
) -> None:
    """Write the page."""
    wrong = np.flatnonzero(~rights(report_data.predictions, report_data.truths)).tolist()
    worst = sorted(wrong, key=lambda index: -report_data.predictions[index].confidence)[:MISTAKES]
    page = PAGE.format(
        title=escape(title),
        figures="".join(
            f"<div><dt>{escape(k)}</dt><dd>{escape(v)}</dd></div>" for k, v in figures.items()
        ),
        charts="".join(
            f"<section><h2>{name}</h2><p>{chart.__doc__}</p>{_draw(chart, report_data)}</section>"
            for name, chart in CHARTS.items()
        ),
        about=f"The most confident of {len(wrong)}." if wrong else "There were none.",
        mistakes="".join(_mistake(report_data, index) for index in worst),
    )
    write_atomically(path, page.encode(errors="replace"))


def _draw(chart: Callable[[Any, ReportData], None], report_data: ReportData) -> str:
    # Text stays text, for the browser's fonts to draw, and `$` is no formula.
    style: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure, svg = Figure((5.2, 3.9), layout="constrained"), io.StringIO()
        chart(figure.subplots(), report_data)
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(svg, format="svg", metadata=blank)
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _mistake(report_data: ReportData, index: int) -> str:
    assert report_data.picture
    answer, png = report_data.predictions[index], encode_file(report_data.picture(index), ".png")
    said = (
        f"said <b>{escape(answer.label)}</b>, {answer.confidence:.0%}"
        if answer.label
        else "no guess"
    )
    return (
        f'<figure><img alt="" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        f"<figcaption>is <b>{escape(report_data.truths[index])}</b><br>{said}</figcaption></figure>"
    )
