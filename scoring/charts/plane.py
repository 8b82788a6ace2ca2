"""Precision against recall, over lines of equal F: methods as points, or one method's curve."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.template.loader import render_to_string

from scoring import columns
from scoring.charts.scales import Scale, caveat, ceiling, label, text_width
from scoring.options import Options
from scoring.ranking import Row
from scoring.results.thresholds import Thresholds

WIDTH, HEIGHT = 540, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 52, 16, 44
_LINE = 14  # The height of a label.
# Where a label may stand beside its point, best first: how far across, and how far down.
_PLACES = [(side * 9, drop) for drop in (-9, 9, -23, 23, -37, 37) for side in (1, -1)]


class Mark(NamedTuple):
    label: str
    recall: float
    precision: float
    solid: bool = True
    recall_interval: Sequence[float] = ()
    precision_interval: Sequence[float] = ()


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "_Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def method_chart(rows: Sequence[Row], options: Options) -> str:
    marks = [
        Mark(
            f"{label(row)} {caveat(row)}".strip(),
            row.recall,
            row.precision,
            solid=row.rank is not None,
            recall_interval=row.intervals["recall"] or (),
            precision_interval=row.intervals["precision"] or (),
        )
        for row in rows
        if row.recall is not None and row.precision is not None
    ]
    return _plane("Precision against recall for each method", marks, [], options)


def curve_chart(curve: Thresholds, options: Options) -> str:
    best = curve.best
    mark = Mark(f"Best F, {columns.decimal(best.f)}", best.recall, best.precision)
    trace = [(point.recall, point.precision) for point in curve.points]
    return _plane("Precision against recall as the threshold falls", [mark], trace, options)


def _plane(title: str, marks: list[Mark], trace: list[tuple[float, float]], options: Options) -> str:
    recalls = [value for mark in marks for value in (mark.recall, *mark.recall_interval)]
    precisions = [value for mark in marks for value in (mark.precision, *mark.precision_interval)]
    recalls += [recall for recall, _ in trace]
    low = 0 if trace else _floor(recalls + precisions)
    x = Scale(low, ceiling(recalls), _LEFT, WIDTH - _RIGHT)
    y = Scale(low, 1, HEIGHT - _BOTTOM, _TOP)
    context = {
        "title": f"{title}: {columns.conditions(options)}",
        "width": WIDTH,
        "height": HEIGHT,
        "x": vars(x) | {"ticks": x.ticks, "middle": (x.start + x.end) / 2},
        "y": vars(y) | {"ticks": y.ticks, "middle": (y.start + y.end) / 2},
        "contours": [line for level in range(1, 10) if (line := _contour(level / 10, options.beta, x, y))],
        "trace": _path(trace, x, y),
        "marks": _place(marks, trace, x, y),
    }
    return render_to_string("results/charts/plane.svg", context)


def _floor(values: list[float]) -> float:
    """Close scores are easier to tell apart on axes that start near them."""
    return min(max(math.floor(10 * min(values, default=0) - 0.5), 0), 6) / 10


def _contour(f: float, beta: float, x: Scale, y: Scale) -> dict[str, Any] | None:
    """The line on which 1/F = weight/P + (1 - weight)/R."""
    weight = float(np.clip(1 / (1 + beta * beta), 1e-4, 1 - 1e-4))
    last_precision = weight / (1 / f - (1 - weight) / x.high)
    # Even steps along each axis, since the line is steep at one end and flat at the other.
    precisions = np.linspace(1, last_precision, 30)
    recalls = (1 - weight) / (1 / f - weight / precisions)
    recalls = np.union1d(recalls, np.linspace(recalls[0], x.high, 30))
    precisions = weight / (1 / f - (1 - weight) / recalls)
    inside = (recalls >= x.low) & (precisions >= y.low)
    if inside.sum() < 2:
        return None
    points = zip(recalls[inside].tolist(), precisions[inside].tolist(), strict=True)
    return {"points": _path(points, x, y), "f": f, "end": y(last_precision) if inside[-1] else None}


def _path(points: Iterable[tuple[float, float]], x: Scale, y: Scale) -> str:
    return " ".join(f"{x(recall)},{y(precision)}" for recall, precision in points)


def _place(marks: list[Mark], trace: list[tuple[float, float]], x: Scale, y: Scale) -> list[dict[str, Any]]:
    """Earlier marks choose a place for their label first. One that finds no room goes without."""
    centres = [(x(mark.recall), y(mark.precision)) for mark in marks]
    taken = [_Box(left - 5, top - 5, left + 5, top + 5) for left, top in centres]
    taken += [_Box(x(recall), y(precision) - 1, x(recall), y(precision) + 1) for recall, precision in trace]
    placed = []
    for mark, (left, top) in zip(marks, centres, strict=True):
        drawn = {
            "mark": mark,
            "x": left,
            "y": top,
            "across": [x(end) for end in mark.recall_interval],
            "down": [y(end) for end in mark.precision_interval],
        }
        for across, down in _PLACES:
            start, end = sorted(
                [left + across, left + across + math.copysign(text_width(mark.label), across)]
            )
            box = _Box(start, top + down - _LINE / 2, end, top + down + _LINE / 2)
            fits = x.start < box.left and box.right < x.end and box.top > 0 and box.bottom < y.start
            if fits and not any(map(box.meets, taken)):
                taken.append(box)
                drawn["text"] = {"x": across, "y": down, "led": abs(down) > _LINE}
                break
        placed.append(drawn)
    return placed
