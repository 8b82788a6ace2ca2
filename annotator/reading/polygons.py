"""Reading ground truth and detections: from files to checked, upright shapes on the right images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotator.errors import Refusal
from annotator.formats import FORMATS
from annotator.formats.base import Batch, Found, Page
from annotator.formats.problems import counted, some
from annotator.reading import checks, frames, matching
from annotator.reading.images import ImageIndex, ImageInfo, names
from annotator.reading.misfit import misfit
from annotator.reading.options import ReadingOptions
from annotator.reading.recognition import Sorted, sort_files
from annotator.reading.sources import Entry
from annotator.reading.texts import load_documents
from annotator.shapes import Bools, Ints, Shapes

_EMPTY_IS_ZERO = (
    " Only images with ground truth are scored against it. Give an empty file for one with no text."
)
_NOTHING = Found([], Shapes.from_lists([]), np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class Reading:
    shapes: Shapes  # In upright pixels, with their points in the order of the file.
    images: Sequence[ImageInfo]
    format: str
    warnings: list[str]
    present: Bools  # Which images the files speak of, if only to say that they have nothing.
    unmatched: list[str]  # Files, or names within them, that belong to no image.
    coco_ids: dict[int, int]  # By the image's position, if the files were a COCO dataset.
    misfit: bool  # The polygons seem to be in the wrong frame or scale, and a warning says so.

    @property
    def format_title(self) -> str:
        return FORMATS[self.format].title

    @property
    def missing(self) -> list[str]:
        return names(self.images, ~self.present)


def read_shapes(
    entries: Sequence[Entry],
    images: Sequence[ImageInfo] | None,
    options: ReadingOptions,
    truth: bool = False,
    outlines: Shapes | None = None,
) -> Reading:
    """Read an upload whole, or refuse it. With no `images`, the files define them.

    `outlines` is the ground truth on the same images, against which a wrong frame or scale shows.
    """
    index = None if images is None else ImageIndex(image.name for image in images)
    # Infinite and huge numbers pass through the formats' arithmetic before they are refused.
    with np.errstate(all="ignore"):
        return _read(sort_files(entries, index, options, truth), images, index, options, outlines)


def read_json(
    body: bytes,
    images: Sequence[ImageInfo],
    options: ReadingOptions,
    truth: bool = False,
    outlines: Shapes | None = None,
) -> Reading:
    """As `read_shapes`, for a request whose body is Blockmark JSON."""
    documents, undecoded = load_documents([Entry("The request", len(body), lambda: body)], None)
    if undecoded:
        raise Refusal("The request is not UTF-8 text. Send the JSON as UTF-8.")
    files = Sorted("blockmark", Batch(documents, truth), [], [], [])
    return _read(files, images, ImageIndex(image.name for image in images), options, outlines)


def _read(
    files: Sorted,
    images: Sequence[ImageInfo] | None,
    index: ImageIndex | None,
    options: ReadingOptions,
    outlines: Shapes | None,
) -> Reading:
    format = FORMATS[files.format]
    found = format.read(files.batch) if files.batch.documents else _NOTHING
    pages = found.pages + [Page(name) for name in files.empty]

    def place_in_file(shape: int) -> str:
        page = int(found.shapes.image[shape])
        if found.lines.size:
            return f"{pages[page].file}, {format.unit} {found.lines[shape]}"
        return f"{matching.label(pages[page])}, polygon {shape - found.shapes.image_offsets[page] + 1}"

    checks.check_polygons(found.shapes, place_in_file, lambda page: matching.label(pages[page]))
    if images is None or index is None:
        images, owners = matching.define_images(pages)
    else:
        owners = matching.match_pages(pages, images, index)
    present = np.bincount(owners[owners != matching.NO_IMAGE], minlength=len(images)) > 0
    strays = np.flatnonzero(owners == matching.NO_IMAGE).tolist()
    unmatched = files.unmatched + [matching.label(pages[page]) for page in strays]
    if unmatched and not present.any():
        raise matching.nothing_matches(unmatched, images)

    shapes, origins = _on_images(found.shapes, owners, len(images), files.batch.truth)
    shapes, frame_warnings = frames.make_upright(shapes, images, format, options)

    def place(shape: int) -> str:
        return place_in_file(int(origins[shape]))

    if not format.fractions:
        checks.refuse_fractions(shapes, place)
    doubt = misfit(shapes, images, outlines)
    noun = "outline" if files.batch.truth else "block"
    warnings = [
        *filter(None, [doubt]),
        *checks.other_sizes(pages, owners, images),
        *frame_warnings,
        *files.batch.warnings,
        *_left_out(names(images, ~present), unmatched, files.passed_over, files.batch.truth),
        *checks.oddities(shapes, images, place, noun),
    ]
    coco_ids = {
        owner: page.coco_id
        for page, owner in zip(pages, owners.tolist(), strict=True)
        if page.coco_id is not None and owner != matching.NO_IMAGE
    }
    return Reading(shapes, images, files.format, warnings, present, unmatched, coco_ids, doubt is not None)


def _on_images(found: Shapes, owners: Ints, images: int, truth: bool) -> tuple[Shapes, Ints]:
    """The shapes that have an image, in the images' order, and where each was among those found."""
    image = owners[found.image]
    origins = np.argsort(image, kind="stable")[np.count_nonzero(image == matching.NO_IMAGE) :]
    shapes = replace(found, image=image, images=images)
    if truth:
        shapes = replace(shapes, scores=np.full(len(shapes), np.nan))
    if "\0" in "".join(shapes.texts):  # JSON can hold it, but PostgreSQL cannot.
        shapes = replace(shapes, texts=[text.replace("\0", "") for text in shapes.texts])
    return shapes if np.array_equal(origins, np.arange(len(shapes))) else shapes.take(origins), origins


def _left_out(missing: list[str], unmatched: list[str], passed_over: list[str], truth: bool) -> list[str]:
    warnings = []
    if missing:
        outcome, advice = ("", _EMPTY_IS_ZERO) if truth else (", and so no blocks", "")
        count = counted(len(missing), "image has", "images have")
        warnings.append(f"{count} nothing in the upload{outcome} (missing): {some(missing)}.{advice}")
    if unmatched:
        warnings.append(matching.unmatched_warning(unmatched))
    if passed_over:
        count = counted(
            len(passed_over), "file is not in this format and was", "files are not in this format and were"
        )
        warnings.append(f"{count} left out: {some(passed_over)}.")
    return warnings
