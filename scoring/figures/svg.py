"""The figure as SVG. Each picture is embedded once, and everything else is lines and text."""

import base64
import io

from django.template.loader import render_to_string
from PIL import Image

from scoring.figures import layout
from scoring.figures.layout import Figure


def as_svg(figure: Figure) -> str:
    boxes = {id(cell.picture): (cell.picture, cell.box) for cell in figure.cells if cell.picture}
    numbers = {key: number for number, key in enumerate(boxes)}
    context = {
        "figure": figure,
        "layout": layout,
        "pictures": [(_embedded(picture), box) for picture, box in boxes.values()],
        "cells": [
            (cell.box, numbers.get(id(cell.picture)), list(map(_stroke, cell.strokes)))
            for cell in figure.cells
        ],
    }
    return render_to_string("results/figure.svg", context)


def _stroke(stroke: layout.Stroke) -> tuple[str, layout.Style]:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in stroke.points), layout.STYLES[stroke.kind]


def _embedded(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=92, subsampling=0, comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
