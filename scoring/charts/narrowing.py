"""Each method's F, in the band of its interval, against the number of images that were judged."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string

from scoring.charts.scales import Scale
from scoring.results.narrowing import Step

WIDTH, HEIGHT = 340, 150
_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 22, 8, 32


def narrowing_chart(series: Mapping[str, Sequence[Step]], f_heading: str) -> str:
    """By method. Only those with steps of two sizes are drawn, and without any there is no chart."""
    if not (series := {method: own for method, own in series.items() if len(own) > 1}):
        return ""
    steps = [step for own in series.values() for step in own]
    sizes = sorted({step.images for step in steps})
    x = Scale(math.log(sizes[0]), math.log(sizes[-1]), _LEFT, WIDTH - _RIGHT)
    low = math.floor(10 * min(step.low for step in steps)) / 10
    high = max(math.ceil(10 * max(step.high for step in steps)) / 10, low + 0.1)
    y = Scale(low, high, HEIGHT - _BOTTOM, _TOP)

    def path(own: Sequence[Step], field: str) -> str:
        return " ".join(f"{x(math.log(step.images))},{y(getattr(step, field))}" for step in own)

    ticks: list[tuple[float, int]] = []
    for size in reversed(sizes):
        if not ticks or ticks[-1][0] - x(math.log(size)) > 40:
            ticks.append((x(math.log(size)), size))
    context: dict[str, Any] = {
        "title": f"{f_heading} and its 95% interval, as more images were judged",
        "width": WIDTH,
        "height": HEIGHT,
        "x": vars(x) | {"ticks": ticks, "middle": (x.start + x.end) / 2},
        "y": vars(y) | {"ticks": y.ticks},
        "series": [
            {
                "method": method,
                "line": path(own, "f"),
                "band": f"{path(own, 'low')} {path(own[::-1], 'high')}",
            }
            for method, own in series.items()
        ],
    }
    return render_to_string("results/charts/narrowing.html", context)
