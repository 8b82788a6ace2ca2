"""A method's F, upload by upload."""

import math
from collections.abc import Sequence

from django.template.loader import render_to_string

from scoring.charts.scales import Scale
from scoring.results.history import Upload

WIDTH, HEIGHT = 440, 150
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 12, 10, 26


def history_chart(uploads: Sequence[Upload], f_heading: str) -> str:
    """The earliest first, evenly spaced since uploads come in bursts. It takes two that have an F."""
    values = [upload.f for upload in uploads if upload.f is not None]
    if len(values) < 2:
        return ""
    low = min(math.floor(10 * min(values)) / 10, 0.9)
    x = Scale(0, len(uploads) - 1, _LEFT + 8, WIDTH - _RIGHT)
    y = Scale(low, max(math.ceil(10 * max(values)) / 10, low + 0.1), HEIGHT - _BOTTOM, _TOP)
    points = [(x(place), y(upload.f), upload) for place, upload in enumerate(uploads) if upload.f is not None]
    context = {
        "title": f"The {f_heading} of each upload, from the earliest to the latest",
        "width": WIDTH,
        "height": HEIGHT,
        "x": vars(x) | {"start": _LEFT},
        "y": vars(y) | {"ticks": y.ticks},
        "line": " ".join(f"{left},{top}" for left, top, _ in points),
        "points": points,
        "first": uploads[0].submission,
        "last": uploads[-1].submission,
    }
    return render_to_string("results/charts/history.html", context)
