"""Zips with a text file for each image, as the competitions' scorers read them, a piece at a time."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from annotator.errors import Refusal
from annotator.models import Dataset
from annotator.reading import ImageIndex


class _Pipe(io.RawIOBase):
    """Holds what a zip has written until it is sent."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self.pieces = b"".join(self.pieces), []
        return data


def file_names(dataset: Dataset, prefix: str) -> dict[int, str]:
    """By image id, in the order of the images' names."""
    images = sorted(dataset.images.values_list("name", "pk"))
    index = ImageIndex(name for name, _ in images)
    return {pk: _file_name(name, prefix, place, index) for place, (name, pk) in enumerate(images)}


def zipped(batches: Iterable[dict[str, str]]) -> Iterator[bytes]:
    """Each batch has some files' text, by name."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for batch in batches:
            for name, text in batch.items():
                archive.writestr(name, text)
            yield pipe.drain()
    yield pipe.drain()


def _file_name(image: str, prefix: str, place: int, index: ImageIndex) -> str:
    """As the competitions name it, unless that could be taken for another image's file."""
    path = PurePosixPath(image)
    usual = str(path.with_name(f"{prefix}{path.stem}.txt"))
    with suppress(Refusal):
        if index.find(usual) == place:
            return usual
    return f"{image}.txt"
