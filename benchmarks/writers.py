"""One method's blocks, written as the tool behind each format would write them."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from annotator.shapes import Point
from benchmarks.workload import HEIGHT, WIDTH

Quad: TypeAlias = list[Point]
Found: TypeAlias = dict[str, list[Quad]]  # By image name.
Writer: TypeAlias = Callable[[Found], Iterator[tuple[str, str]]]  # Gives file names and their text.

_TESSERACT = "level page_num block_num par_num line_num word_num left top width height conf text".split()  # noqa: SIM905


def _flat(quad: Quad) -> list[float]:
    return [value for point in quad for value in point]


def _box(quad: Quad) -> list[int]:
    """Left, top, width and height."""
    xs, ys = zip(*quad, strict=True)
    return [round(value) for value in (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))]


def _joined(separator: str, *values: object) -> str:
    return separator.join(map(str, values))


def _lines(suffix: str, line: Callable[[Quad], str], header: str = "") -> Writer:
    return lambda found: (
        (name.removesuffix(".jpg") + suffix, header + "\n".join(map(line, quads)))
        for name, quads in found.items()
    )


def _documents(document: Callable[[list[Quad]], Any]) -> Writer:
    return lambda found: ((f"{name}.json", json.dumps(document(quads))) for name, quads in found.items())


def _one_file(name: str, text: Callable[[Found], str]) -> Writer:
    return lambda found: iter([(name, text(found))])


def _totaltext(quad: Quad) -> str:
    xs, ys = (_joined(" ", *map(round, values)) for values in zip(*quad, strict=True))
    return f"x: [[{xs}]], y: [[{ys}]], ornt: [u'm'], transcriptions: [u'word']"


def _ctw1500(quad: Quad) -> str:
    sides = [np.linspace(start, end, 7) for start, end in (quad[:2], quad[2:])]
    points = np.concatenate(sides).round().astype(int)
    return _joined(",", *points.min(axis=0), *points.max(axis=0), *(points - points.min(axis=0)).flat)


def _paddleocr(found: Found) -> str:
    return "\n".join(f"{name}\t{json.dumps(quads)}" for name, quads in found.items())


def _coco(found: Found) -> str:
    images = [{"id": number, "file_name": name} for number, name in enumerate(found)]
    annotations = [
        {"image_id": number, "segmentation": [_flat(quad)], "bbox": _box(quad)}
        for number, quads in enumerate(found.values())
        for quad in quads
    ]
    return json.dumps({"images": images, "annotations": annotations})


def _blockmark(found: Found) -> str:
    return json.dumps(
        {"images": {name: [{"points": quad} for quad in quads] for name, quads in found.items()}}
    )


def _sheet(found: Found) -> str:
    rows = (_joined(",", name, *_flat(quad)) for name, quads in found.items() for quad in quads)
    return "\n".join(["image,x1,y1,x2,y2,x3,y3,x4,y4", *rows])


WRITERS: dict[str, Writer] = {
    "icdar": _lines(".txt", lambda quad: _joined(",", *_flat(quad))),
    "msra": _lines(".gt", lambda quad: _joined(" ", 0, 0, *_box(quad), 0.1)),
    "totaltext": _lines(".txt", _totaltext),
    "ctw1500": _lines(".txt", _ctw1500),
    "yolo": _lines(".txt", lambda quad: _joined(" ", 0, *np.divide(quad, (WIDTH, HEIGHT)).round(6).flat)),
    "tesseract": _lines(
        ".tsv",
        lambda quad: _joined("\t", 5, 1, 1, 1, 1, 1, *_box(quad), 90, "word"),
        header="\t".join(_TESSERACT) + "\n",
    ),
    "paddleocr": _one_file("det_results.txt", _paddleocr),
    "rapidocr": _documents(lambda quads: [{"box": quad, "txt": "word", "score": 0.9} for quad in quads]),
    "mmocr": _documents(lambda quads: {"polygons": [*map(_flat, quads)], "scores": [0.9] * len(quads)}),
    "labelme": _documents(lambda quads: {"shapes": [{"label": "word", "points": quad} for quad in quads]}),
    "coco": _one_file("instances.json", _coco),
    "blockmark": _one_file("blocks.json", _blockmark),
    "sheet": _one_file("blocks.csv", _sheet),
}
