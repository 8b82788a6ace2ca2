import numpy as np
import pytest
from PIL import Image, ImageOps

from annotator.reading import FrameNeeded, ImageInfo
from annotator.shapes import Shape
from tests.files import CORNERS, QUAD, B, read, shapes

TURNED = ImageInfo("a.jpg", 100, 200, orientation=6)


@pytest.mark.parametrize("line", [QUAD, "0 0.3 0.35 0.4 0.3"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_stored_coordinates_land_where_pillow_turns_the_pixels(orientation, line):
    stored = Image.new("L", (200, 100))
    stored.paste(255, (20, 20, 100, 50))
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    [shape] = shapes(line, [ImageInfo("a.jpg", *upright.size, orientation)], frame="stored")
    assert np.allclose([*np.min(shape.points, axis=0), *np.max(shape.points, axis=0)], upright.getbbox())


def test_blocks_on_a_turned_photo_need_a_frame():
    with pytest.raises(FrameNeeded, match=r"a\.jpg.*frame") as caught:
        read({"a.txt": QUAD, "b.txt": QUAD}, [TURNED, B])
    assert caught.value.images == ["a.jpg"]
    assert (caught.value.option, list(caught.value.choices)) == ("frame", ["stored", "upright"])


def test_a_turned_photo_without_blocks_needs_no_frame():
    assert len(read({"a.txt": "", "b.txt": QUAD}, [TURNED, B]).shapes) == 1


def test_upright_coordinates_stay_as_they_are():
    assert shapes(QUAD, [TURNED], frame="upright") == [Shape(CORNERS)]
    assert shapes({"a.json": [{"box": CORNERS}]}, [TURNED]) == [Shape(CORNERS)]


def test_order_swaps_x_and_y():
    assert shapes("20,20,20,100,50,100,50,20", order="yx") == [Shape(CORNERS)]
