"""A sheet with a block in each row: the image, then a box or a polygon's points, and perhaps a score."""

from collections.abc import Collection, Iterator

from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, box, by_file, labelled, paired
from annotator.formats.cells import Row
from annotator.formats.documents import Document
from annotator.formats.problems import Problems, some
from annotator.formats.tables import Header, find_sheet, has_header
from annotator.shapes import Point, Shape

IMAGE_HEADINGS = [
    *("image name", "image file", "image path", "file name", "file", "img", "img name", "img path"),
    *("picture", "photo", "path", "images", "image id", "image no", "image number", "frame", "name"),
]
HOW_TO_HEAD = "Head the columns image, and then x1, y1, x2, y2 or x, y, w, h or x1, y1 … x4, y4."
_NUMBERED = [f"{axis}{number}" for number in range(200) for axis in "xy"]
_COLUMNS = {
    "image": IMAGE_HEADINGS,
    "left": ["xmin", "min x", "x"],
    "top": ["ymin", "min y", "y"],
    "right": ["xmax", "max x"],
    "bottom": ["ymax", "max y"],
    "width": ["w"],
    "height": ["h"],
    "score": ["confidence", "conf", "probability", "prob"],
    "text": ["transcription", "txt"],
    "ignore": ["difficult", "iscrowd", "illegible"],
    "angle": ["theta", "rotation"],
    "method": [],
    **{key: [] for key in _NUMBERED},
}
_CORNERS = ["left", "top", "right", "bottom"]
_SIZES = (["left", "top", "width", "height"], ["x1", "y1", "width", "height"])


def _coordinate_columns(columns: Collection[str]) -> list[str]:
    """Corners come before sizes, since a width beside them is the image's."""
    numbered = [key for key in _NUMBERED if key in columns]
    if len(numbered) >= 4:
        return numbered
    return next((keys for keys in (_CORNERS, *_SIZES) if all(key in columns for key in keys)), [])


_HEADER = Header(_COLUMNS, lambda columns: "image" in columns and bool(_coordinate_columns(columns)))


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    if not (sheet := find_sheet(document, _HEADER)):
        raise Refusal(f"{document.name} has no header for blocks. {HOW_TO_HEAD}")
    if len(methods := sorted({row.text("method") for row in sheet.rows} - {""})) > 1:
        raise Refusal(f"{sheet.file} has blocks of several methods ({some(methods)}). Send each by itself.")
    columns = _coordinate_columns(sheet.columns)
    images: dict[str, list[tuple[int, Shape]]] = {}
    problems = Problems()
    for row in sheet.rows:
        with problems.caught():
            if not (image := row.text("image")):
                raise Refusal(f"{row.place} names no image. Fill in the image on every row.")
            blocks = images.setdefault(image, [])
            if points := _points(row, columns):
                ignore = row.text("ignore").casefold() in ("1", "true", "yes", "y", "x")
                blocks.append((row.position, labelled(points, row.number("score"), row.text("text"), ignore)))
    problems.refuse()
    for name, blocks in images.items():
        page = Page(sheet.file, name, whole_file=False)
        yield Listing(page, [shape for _, shape in blocks], [position for position, _ in blocks])


def _points(row: Row, columns: list[str]) -> list[Point]:
    """The row's polygon, or nothing where the row only says that the image has no blocks."""
    numbers = [number for column in columns if (number := row.number(column)) is not None]
    if not numbers:
        return []
    for column in columns[: max(len(numbers) + len(numbers) % 2, 8)]:
        if column not in row.cells:
            raise Refusal(f"{row.place}: {column} is empty. Fill it in.")
    if len(columns) > 4:
        return paired(numbers, row.place)
    if row.number("angle"):
        raise Refusal(f"{row.place} has an angle. Give a turned box by its corners, as x1, y1 … x4, y4.")
    left, top, right, bottom = numbers
    if columns in _SIZES:
        right, bottom = left + right, top + bottom
    if right < left or bottom < top:
        raise Refusal(f"{row.place}: the box ends before it begins. Check {columns[2]} and {columns[3]}.")
    return box(left, top, right, bottom)


FORMAT = Format(
    "Sheet of blocks", lambda document: has_header(document, _HEADER), by_file(_listings), unit="row"
)
