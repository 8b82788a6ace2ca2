"""Recall, precision, F and MDR, as a group of bars for each method."""

from collections.abc import Sequence
from typing import Any

from django.template.loader import render_to_string

from scoring import columns
from scoring.charts.scales import Scale, caveat, ceiling, label, text_width
from scoring.layouts import Column
from scoring.options import Options
from scoring.ranking import Row

WIDTH = 540
_TOP, _BOTTOM, _RIGHT = 34, 26, 44
_GAP = 16  # Between groups.
_COLOURS = {"recall": "#c3d5f3", "precision": "#8aadeb", "f": "#4479dd", "mdr": "#f5cd1f"}


def bar_chart(rows: Sequence[Row], options: Options) -> str:
    measures = [measure for measure in columns.measures(options) if measure.key in _COLOURS]
    left = round(
        min(
            max((text_width(text(row)) for row in rows for text in (label, caveat)), default=0) + 18,
            WIDTH / 2,
        )
    )
    ends = [value for row in rows for value in (row.recall or 0, *(row.intervals["recall"] or ()))]
    scale = Scale(0, ceiling(ends), left, WIDTH - _RIGHT)
    pitch = min(max(260 // max(len(rows) * len(measures), 1), 11), 22)
    height = pitch * len(measures) + _GAP
    groups = [
        {
            "label": label(row),
            "caveat": caveat(row),
            "y": _TOP + _GAP / 2 + place * height,
            "middle": (height - _GAP) / 2,
            "bars": [
                _bar(row, measure, scale) | {"y": (step + 0.5) * pitch}
                for step, measure in enumerate(measures)
            ],
        }
        for place, row in enumerate(rows)
    ]
    floor = _TOP + len(rows) * height
    legend, x = [], float(min(left, WIDTH - 310))
    for measure in measures:
        legend.append({"x": round(x), "measure": measure, "colour": _COLOURS[measure.key]})
        x += text_width(measure.heading) + 34
    context = {
        "title": f"The scores of each method: {columns.conditions(options)}",
        "width": WIDTH,
        "height": floor + _BOTTOM,
        "scale": vars(scale) | {"ticks": scale.ticks},
        "top": _TOP,
        "floor": floor,
        "thickness": pitch - 1.5,
        "rise": (1.5 - pitch) / 2,
        "groups": groups,
        "legend": legend,
    }
    return render_to_string("results/charts/bars.svg", context)


def _bar(row: Row, measure: Column, scale: Scale) -> dict[str, Any]:
    value = getattr(row, measure.key)
    whisker = [scale(end) for end in row.intervals[measure.key] or ()]
    return {
        "key": measure.key,
        "colour": _COLOURS[measure.key],
        "length": round(scale(value or 0) - scale.start, 1),
        "whisker": whisker,
        "text": columns.decimal(value),
        "text_x": max([scale(value or 0), *whisker]) + 4,
    }
