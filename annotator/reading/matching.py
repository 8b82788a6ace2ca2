"""Giving each page of polygons to its image."""

from collections.abc import Sequence

import numpy as np

from annotator.errors import Refusal
from annotator.formats.base import Page
from annotator.formats.problems import Problems, counted, some
from annotator.reading.images import ImageIndex, ImageInfo, base_name, image_name
from annotator.shapes import Ints

NO_IMAGE = -1


def label(page: Page) -> str:
    """A page as messages name it."""
    if page.whole_file:
        return page.file
    return f"{page.file}, image {'id ' * isinstance(page.image, int)}{page.image}"


def match_pages(pages: Sequence[Page], images: Sequence[ImageInfo], index: ImageIndex) -> Ints:
    """Each page's image, or NO_IMAGE."""
    by_id: dict[int, list[int]] = {}
    for position, image in enumerate(images):
        if image.coco_id is not None:
            by_id.setdefault(image.coco_id, []).append(position)
    owners = []
    problems = Problems()
    for page in pages:
        try:
            is_id = isinstance(page.image, int) or (page.size is None and page.coco_id in by_id)
            owner = _by_id(page, by_id) if is_id else _by_name(page, index)
        except Refusal as refusal:
            if not by_id and isinstance(page.image, int):
                raise
            problems.add(*refusal.problems)
        else:
            owners.append(NO_IMAGE if owner is None else owner)
    problems.refuse()
    return _one_page_each(pages, np.array(owners, np.int64), images)


def define_images(pages: Sequence[Page]) -> tuple[list[ImageInfo], Ints]:
    """The images that the pages speak of, for when there are no others, and each page's image."""
    images: list[ImageInfo] = []
    positions: dict[str, int] = {}
    owners = []
    for page in pages:
        name = image_name(page.file) if page.whole_file else base_name(str(page.image).replace("\\", "/"))
        if name not in positions:
            positions[name] = len(images)
            width, height = map(round, page.size) if has_size(page) and page.size else (None, None)
            coco_id = page.image if isinstance(page.image, int) else page.coco_id
            images.append(ImageInfo(name, width, height, 1, coco_id))
        owners.append(positions[name])
    return images, _one_page_each(pages, np.array(owners, np.int64), images)


def has_size(page: Page) -> bool:
    return page.size is not None and all(1 <= side < 2**31 for side in page.size)


def nothing_matches(names: Sequence[str], images: Sequence[ImageInfo]) -> Refusal:
    if not images:
        return Refusal(f"There are no images for {some(names, separator='; ')}. Add the images first.")
    garbled = "" if all(map(str.isascii, names)) else " If a zip garbled them, set encoding or unpack it."
    return Refusal(
        f"No image matches {some(names, separator='; ')}. "
        f"Use the names of the images, which are {some([image.name for image in images[:9]], len(images))}."
        + garbled
    )


def unmatched_warning(names: Sequence[str]) -> str:
    count = counted(len(names), "name matches no image and was", "names match no image and were")
    return f"{count} left out (unmatched): {some(names, separator='; ')}."


def _by_name(page: Page, index: ImageIndex) -> int | None:
    owner = index.find(page.file) if page.whole_file else None
    return index.find_typed(page.image) if owner is None and isinstance(page.image, str) else owner


def _by_id(page: Page, by_id: dict[int, list[int]]) -> int | None:
    if not by_id:
        raise Refusal(
            f"{page.file} is a list of COCO results, which has image ids but no names. Load the COCO ground "
            "truth that defines those ids first, or send a COCO dataset with its list of images."
        )
    owners = by_id.get(int(page.image or 0), [])
    if len(owners) > 1:
        raise Refusal(f"{label(page)}: several images have this id. Load the ground truth as one COCO file.")
    return owners[0] if owners else None


def _one_page_each(pages: Sequence[Page], owners: Ints, images: Sequence[ImageInfo]) -> Ints:
    def clash(image: int) -> str:
        claims = [label(pages[page]) for page in np.flatnonzero(owners == image).tolist()]
        return f"The image {images[image].name} is claimed by {some(claims, separator=' and by ')}. Keep one."

    problems = Problems()
    problems.add_where(np.bincount(owners[owners != NO_IMAGE]) > 1, clash)
    problems.refuse()
    return owners
