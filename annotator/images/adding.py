"""Adding images. Each file stands alone: one that cannot be taken is named, and the rest are added."""

import hashlib
import io
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotator.errors import Refusal
from annotator.formats.problems import some
from annotator.images import picture_files, pictures
from annotator.models import Dataset, Image
from annotator.models.images import shuffled_position
from annotator.names import is_storable
from annotator.reading import Entry
from annotator.transactions import writing

_LONGEST_NAME = 255
_NAMED_AT_MOST = 20
# Decoding and hashing release the interpreter's lock. The two extra threads cover waits for the storage.
_THREADS = min(os.cpu_count() or 1, 6) + 2


@dataclass
class Intake:
    """What became of the files of one upload."""

    new: list[Image] = field(default_factory=list)
    unchanged: int = 0
    refused: list[str] = field(default_factory=list)  # A sentence for each file.
    skipped: list[str] = field(default_factory=list)  # The names of files that are not images.

    @property
    def summary(self) -> str:
        counts = {"added": len(self.new), "there already": self.unchanged, "not added": len(self.refused)}
        return "Images: " + ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count) + "."

    @property
    def warnings(self) -> list[str]:
        warnings = [f"Not added: {problem}" for problem in self.refused]
        if self.skipped:
            names = some(self.skipped)
            warnings.append(f"Left out, as not named .jpg, .png, .bmp, .tif, .webp or .gif: {names}.")
        return warnings


def add_images(dataset: Dataset, entries: Sequence[Entry]) -> Intake:
    with taking_in(dataset, entries) as intake:
        store_images(dataset, intake)
    return intake


@contextmanager
def taking_in(
    dataset: Dataset, entries: Sequence[Entry], progress: Callable[[], object] = lambda: None
) -> Iterator[Intake]:
    """Check and store the files, for `store_images` to make part of the dataset. On failure they go again."""
    intake = Intake(skipped=[entry.name for entry in entries if not entry.is_picture])
    namesakes = defaultdict(list)
    for entry in entries:
        if entry.is_picture:
            namesakes[unicodedata.normalize("NFC", entry.base_name)].append(entry)
    existing = _digests_by_name(dataset, list(namesakes))

    def take(name: str) -> Image | Refusal | None:
        try:
            return _take(dataset, name, namesakes[name], existing.get(name))
        except Refusal as refusal:
            return Refusal(*refusal.problems)  # Without its traceback, which holds the file's content.

    def keep_again(image: Image) -> None:
        """Until its row was stored, deleting an image with the same content could take its file."""
        if not picture_files.is_kept(image.sha256):
            picture_files.keep(image.name, image.sha256, namesakes[image.name][0].read())

    pool = ThreadPoolExecutor(_THREADS)
    try:
        for outcome in pool.map(take, namesakes):
            if isinstance(outcome, Image):
                intake.new.append(outcome)
            elif outcome is None:
                intake.unchanged += 1
            else:
                intake.refused.append(str(outcome))
            progress()
        if not intake.new and not intake.unchanged:
            raise _nothing_added(intake.warnings)
        yield intake
        list(pool.map(keep_again, intake.new))
    except Refusal:
        picture_files.discard_unused(image.sha256 for image in intake.new)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def store_images(dataset: Dataset, intake: Intake) -> None:
    if not intake.new:
        return
    with writing(dataset):
        # Another upload may have brought the same names while these files were being checked.
        existing = _digests_by_name(dataset, [image.name for image in intake.new])
        for image in intake.new:
            image.dataset = dataset
            if existing.get(image.name) == image.sha256:
                intake.unchanged += 1
            elif image.name in existing:
                intake.refused.append(str(_name_taken(image.name)))
        intake.new = Image.objects.bulk_create(
            [image for image in intake.new if image.name not in existing], batch_size=500
        )


def _take(dataset: Dataset, name: str, namesakes: list[Entry], existing: str | None) -> Image | None:
    """An unsaved image whose file is in storage, or None if the dataset has it already."""
    entry, *others = namesakes
    if not is_storable(name, _LONGEST_NAME):
        raise Refusal(f"{entry.name[:80]!a} needs a name of at most {_LONGEST_NAME} printable characters.")
    content = entry.read()
    for other in others:
        if other.read() != content:
            raise Refusal(f"{entry.name} and {other.name} are different images with one name. Rename one.")
    sha256 = hashlib.sha256(content).hexdigest()
    if existing not in (None, sha256):
        raise _name_taken(entry.name)
    header = pictures.read_header(entry.name, io.BytesIO(content))
    picture_files.keep(entry.name, sha256, content)  # For a known image, this puts back a file that was lost.
    if existing:
        return None
    return Image(
        name=name,
        sha256=sha256,
        width=header.width,
        height=header.height,
        orientation=header.orientation,
        position=shuffled_position(dataset, name),
    )


def _digests_by_name(dataset: Dataset, names: list[str]) -> dict[str, str]:
    if not dataset.pk:
        return {}
    # A browser sends many small batches, which must not each read the whole dataset.
    few = len(names) <= 900 and all(name.isprintable() for name in names)
    images = dataset.images.filter(name__in=names) if few else dataset.images.all()
    return dict(images.values_list("name", "sha256"))


def _nothing_added(problems: list[str]) -> Refusal:
    more = len(problems) - _NAMED_AT_MOST
    rest = [f"Nor were {more:,} more files added."] if more > 0 else []
    return Refusal("No image was added.", *problems[:_NAMED_AT_MOST] or ["The upload is empty."], *rest)


def _name_taken(name: str) -> Refusal:
    return Refusal(
        f"{name} differs from the image of that name in the dataset, which stays as it is. "
        "Rename the new one, or delete the old one first."
    )
