"""The formats of blocks and outlines. To add one, write a module with a `Format` and list it here."""

from annotator.formats import (
    blockmark,
    coco,
    ctw1500,
    icdar,
    labelme,
    mmocr,
    msra,
    paddleocr,
    rapidocr,
    sheet,
    tesseract,
    totaltext,
    yolo,
)
from annotator.formats.base import Format

# An upload is in the first format that recognises its files and fits them all.
FORMATS: dict[str, Format] = {
    "tesseract": tesseract.FORMAT,
    "msra": msra.FORMAT,
    "ctw1500": ctw1500.FORMAT,
    "yolo": yolo.FORMAT,
    "icdar": icdar.FORMAT,
    "icdar2013": icdar.BOXES,
    "icdar2015": icdar.QUADS,
    "polygons": icdar.POLYGONS,
    "totaltext": totaltext.FORMAT,
    "blockmark": blockmark.FORMAT,
    "paddleocr": paddleocr.FORMAT,
    "coco": coco.FORMAT,
    "labelme": labelme.FORMAT,
    "mmocr": mmocr.FORMAT,
    "rapidocr": rapidocr.FORMAT,
    "sheet": sheet.FORMAT,
}
TITLES = ", ".join(sorted({format.title.partition(",")[0] for format in FORMATS.values()}))
