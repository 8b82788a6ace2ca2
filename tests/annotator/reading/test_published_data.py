"""The readers on real files, where those are at hand."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from annotator.reading import ImageInfo, ReadingOptions, entries_at, read_shapes


def images_in(folder):
    for path in sorted(folder.iterdir()):
        with Image.open(path) as picture:
            yield ImageInfo(
                path.name, *ImageOps.exif_transpose(picture).size, picture.getexif().get(0x0112, 1)
            )


@pytest.fixture(scope="module", params=["msra", "icdar2015"])
def study(request, data):
    """A function that reads a folder of the dataset against its images and truth."""
    root = data / request.param
    images = list(images_in(root / "images"))
    truth = read_shapes(entries_at(root / "truth"), images, ReadingOptions(), truth=True)
    return lambda folder, **options: read_shapes(
        entries_at(root / folder), images, ReadingOptions(**options), outlines=truth.shapes
    )


@pytest.mark.parametrize(
    ("native", "level", "twin", "frame"),
    [
        ("rapidocr", None, "rapidocr", "upright"),
        ("tesseract", None, "tesseract-lines", "stored"),
        ("tesseract", "word", "tesseract-words", "stored"),
    ],
)
def test_native_output_reads_as_its_icdar_twin(study, native, level, twin, frame):
    own, converted = study(f"native/{native}", level=level), study(f"detections/{twin}", frame=frame)
    assert own.shapes.image.tolist() == converted.shapes.image.tolist()
    assert np.allclose(own.shapes.points, converted.shapes.points, atol=0.5)
    assert not own.misaligned


@pytest.mark.parametrize(
    ("path", "format", "polygons", "ignored"),
    [
        ("coco_dataset", "coco", 82, 61),
        ("mmocr_dataset", "mmocr", 82, 61),
        ("ctw1500_v1_offsets", "ctw1500", 7, 0),
        ("icdar2015/numeric_comma_text", "icdar", 74, 28),
        ("labelme", "labelme", 10, 3),
        ("mlt", "icdar", 4, 1),
        ("paddle3_json", "paddleocr", 33, 0),
        ("paddle_label", "paddleocr", 55, 0),
        ("totaltext_txt", "totaltext", 2, 1),
    ],
)
def test_published_samples_are_recognised(data, path, format, polygons, ignored):
    reading = read_shapes(entries_at(data / "formats" / path), None, ReadingOptions(), truth=True)
    assert (reading.format, len(reading.shapes), reading.shapes.ignore.sum()) == (format, polygons, ignored)
