"""The images that files are read for, and finding one by the name of a file or as somebody typed it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.problems import some
from annotator.reading.sources import PICTURE_SUFFIXES
from annotator.shapes import Bools

_PREFIX = re.compile(r"(?:poly_gt|gt|res)_(?=.)", re.I)


class ImageInfo(Struct, frozen=True, gc=False):
    name: str
    width: int | None = None  # Upright, like the height. Unknown where there are only files of polygons.
    height: int | None = None
    orientation: int = 1  # EXIF
    coco_id: int | None = None


class ImageIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._found: dict[str, int | None] = {}
        self._by_key: dict[str, list[int]] = {}
        for index, name in enumerate(self._names):
            key = _composed(name).casefold()
            for form in {key, base_name(key), _without_picture_suffix(base_name(key))}:
                self._by_key.setdefault(form, []).append(index)

    def find(self, name: str) -> int | None:
        """The image that a name means, if any. Refuses a name that could mean several."""
        if name not in self._found:
            self._found[name] = self._search(name)
        return self._found[name]

    def find_typed(self, name: str) -> int | None:
        """As `find`, for a name in a sheet, where 0012 may have become 12 or 12.0."""
        index, number = self.find(name), name.removesuffix(".0")
        if index is None and number.isdigit() and (indices := self._by_number.get(number.lstrip("0"))):
            return self._only(name, name, indices)
        return index

    @cached_property
    def _by_number(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for key, indices in self._by_key.items():
            if key.isdigit():
                numbers.setdefault(key.lstrip("0"), []).extend(indices)
        return numbers

    def _search(self, name: str) -> int | None:
        for form in _forms(_composed(name)):
            if indices := self._by_key.get(form.casefold()):
                return indices[0] if len(indices) == 1 else self._only(name, form, indices)
        return None

    def _only(self, name: str, form: str, indices: list[int]) -> int:
        """Among images that differ in letter case or suffix, the one that is spelt the same."""
        names = {index: _composed(self._names[index]) for index in indices}
        exact = [index for index in indices if names[index] == form]
        same_stem = [index for index in indices if _without_picture_suffix(names[index]) == form]
        if len(chosen := exact or same_stem or indices) > 1:
            raise Refusal(
                f"{name} could belong to any of the images {some([names[index] for index in chosen])}. "
                "Put the image's whole name, suffix included, in its name."
            )
        return chosen[0]


def names(images: Sequence[ImageInfo], chosen: Bools) -> list[str]:
    return [image.name for image in compress(images, chosen.tolist())]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def image_name(file: str) -> str:
    """The name of the image that a file of polygons is about."""
    return _without_affixes(_without_suffix(base_name(file)))


def _forms(path: str) -> Iterator[str]:
    """What the image might be called, the most literal first."""
    name = base_name(path)
    stem = _without_suffix(name)
    bare = _without_affixes(stem)
    yield from (path, name, stem, bare)
    yield stem.removesuffix("_res")  # For an image that is itself called gt_1 or res_1.
    yield from (_without_picture_suffix(stem), _without_picture_suffix(bare))


def _composed(name: str) -> str:
    """macOS writes an accent as a character of its own, and pasted names bring no-break spaces."""
    name = name.strip().replace("\\", "/")
    return name if name.isascii() else re.sub(r"\s", " ", unicodedata.normalize("NFC", name))


def _without_suffix(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return stem if stem and len(suffix) <= 5 and suffix.isalpha() else name  # The 2 of v1.2 is no suffix.


def _without_picture_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(PICTURE_SUFFIXES) else name


def _without_affixes(stem: str) -> str:
    if prefix := _PREFIX.match(stem):
        return stem[prefix.end() :]
    return stem[:-4] if stem[-4:].lower() == "_res" and len(stem) > 4 else stem
