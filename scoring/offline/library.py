"""`score`, for use from Python."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

import msgspec
import numpy as np

from annotator import reading
from annotator.errors import Refusal
from scoring.offline.files import read_images, score_method
from scoring.options import Options
from scoring.ranking import Row, rank

Location: TypeAlias = str | PathLike[str]
Polygons: TypeAlias = Mapping[Any, Any] | Sequence[Any]


def score(
    truth: Location | Polygons,
    detections: Location | Polygons,
    *,
    protocol: str = "iou",
    counting: str = "once",
    average: str = "pooled",
    beta: float = 1.0,
    images: Location | None = None,
    truth_frame: str | None = None,
    **reading_options: str,
) -> Row:
    """Score one method, as `blockmark score` does.

    `truth` and `detections` are each a path, or a mapping from image names to polygons. Both can instead be
    lists with the polygons of each image, in the same order. A polygon is its points, as pairs or flat, in a
    list, an array or a tensor; or a dictionary with "points" and perhaps "score" or "ignore".

    >>> word = [(0, 0), (100, 0), (100, 20), (0, 20)]
    >>> score({"a.jpg": [word], "b.jpg": [word]}, {"a.jpg": [word], "b.jpg": []}).recall
    0.5

    The other keywords are the command's options. Bad input raises `annotator.errors.Refusal`, and doubtful
    input gives a `UserWarning`.
    """
    options, how = Options(protocol, counting, average, beta), reading.ReadingOptions(**reading_options)
    if _length_of_list(truth) != _length_of_list(detections):
        raise Refusal("Give the truth and the detections as lists of the same length, or both by image name.")
    pictures = read_images(reading.entries_at(images, encoding=how.encoding)) if images else None
    truth_how = reading.ReadingOptions(frame=truth_frame, encoding=how.encoding)
    outlines = reading.read_shapes(_entries(truth, "truth", how), pictures, truth_how, truth=True)
    scored = score_method("detections", _entries(detections, "detections", how), outlines, how, options)
    for warning in outlines.warnings + scored.warnings:
        warnings.warn(warning, stacklevel=2)
    return rank([scored.entry], options).results[0]


def _length_of_list(source: Location | Polygons) -> int | None:
    return None if isinstance(source, str | PathLike | Mapping) else len(source)


def _entries(source: Location | Polygons, name: str, how: reading.ReadingOptions) -> list[reading.Entry]:
    """Polygons in memory go through the JSON reader, and so get the same checks as files."""
    if isinstance(source, str | PathLike):
        return reading.entries_at(source, encoding=how.encoding)
    pages = source.items() if isinstance(source, Mapping) else enumerate(source)
    images = {
        str(image): [_shape(polygon, f"{name}, image {image}") for polygon in polygons]
        for image, polygons in pages
    }
    data = msgspec.json.encode({"images": images}, enc_hook=lambda number: number.tolist())
    return [reading.Entry(f"{name}.json", len(data), lambda: data)]


def _shape(polygon: Any, place: str) -> dict[str, Any]:
    fields = dict(polygon) if isinstance(polygon, Mapping) else {"points": polygon}
    points = fields.get("points", ())
    try:
        # A tensor on a GPU gives a list, but no array.
        array = np.array(points.tolist() if hasattr(points, "tolist") else points, np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    is_flat = array.ndim == 1 and array.size % 2 == 0
    if not (is_flat or array.shape[-1:] == (2,)) or array.size < 6 or not np.isfinite(array).all():
        raise Refusal(f"{place}: a polygon must be three or more points, each a finite x and y.")
    return fields | {"points": array.reshape(-1, 2).tolist()}
