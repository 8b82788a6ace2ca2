"""Sorting an upload's files into those to read and those to pass over, and naming their format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotator.errors import Refusal
from annotator.formats import FORMATS, TITLES, numbers, sheet
from annotator.formats.base import Batch
from annotator.formats.documents import Document
from annotator.formats.problems import Problems, quoted, some
from annotator.reading.images import ImageIndex, base_name, image_name
from annotator.reading.options import ReadingOptions
from annotator.reading.sources import Entry
from annotator.reading.texts import load_documents

_Recogniser = Callable[[Document], bool]
_RECOGNISERS = list(dict.fromkeys(format.recognises for format in FORMATS.values()))
# What YOLO and PPOCRLabel keep beside their labels. Label.txt's cache would claim each image a second time.
_COMPANIONS = {"classes.txt", "cache.cach", "filestate.txt", "rec_gt.txt"}
_NOTES = re.compile(r"(?:readme|licen[cs]e|notes?|log)\b", re.I)
_EMPTY = re.compile(r"[\s,;]*+|\s*+(?:\[\s*+\]|\{\s*+\}|null)")


@dataclass(frozen=True)
class Sorted:
    format: str
    batch: Batch
    empty: list[str]  # Files that say, in any format, that their image has nothing.
    unmatched: list[str]  # Files of polygons that are named after no image.
    passed_over: list[str]


def sort_files(
    entries: Sequence[Entry], index: ImageIndex | None, options: ReadingOptions, truth: bool
) -> Sorted:
    wanted = [
        entry for entry in entries if not entry.is_picture and entry.base_name.lower() not in _COMPANIONS
    ]
    if not wanted:
        held = f"only {some([entry.name for entry in entries])}" if entries else "no files"
        raise Refusal(f"The upload holds {held}. Send the files that list the polygons.")
    documents, unknown = load_documents(wanted, options.encoding)

    families: dict[_Recogniser, list[Document]] = {}
    empty, unmatched, strangers = [], [], []
    for document in map(numbers.without_column_numbers, documents):
        if _EMPTY.fullmatch(document.text) and document.workbook is None:
            empty.append(document.name)
        elif (recogniser := _recogniser(document)) is None:
            strangers.append(document)
        elif recogniser is numbers.recognises and index is not None and index.find(document.name) is None:
            unmatched.append(document.name)  # Left unread, so that it has no say in the layout.
        else:
            families.setdefault(recogniser, []).append(document)

    chosen, skipped = _one_family(families, options.format)
    suffixes = {_suffix(document.name) for document in chosen}
    if odd := {name for name in empty if _suffix(name) not in suffixes}:
        # Such as the plain text that Tesseract writes beside its TSV, which is empty for a blank page.
        covered = {image_name(document.name) for document in chosen}
        empty = [name for name in empty if name not in odd or image_name(name) not in covered]
    if strangers or unknown:
        for document in strangers:
            # A file like the rest whose first line is damaged goes to their reader, which says what is wrong.
            alike = _suffix(document.name) in suffixes and _names_image(document.name, index)
            if alike or (options.format and not suffixes):
                chosen.append(document)
            else:
                unknown[document.name] = _unknown_format(document)
        _refuse_unknown(unknown, [*(document.name for document in chosen), *empty], suffixes, index)

    batch = Batch(chosen, truth, options.level)
    format = options.format or _format(batch)
    if format != "sheet" and (workbook := next((d for d in chosen if d.workbook is not None), None)):
        raise Refusal(f"{workbook.name} is a workbook, not {FORMATS[format].title}. Leave format unset.")
    return Sorted(format, batch, empty, unmatched, [*unknown, *skipped])


def _recogniser(document: Document) -> _Recogniser | None:
    for recognises in _RECOGNISERS:
        if recognises(document):
            return recognises
    return None


def _one_family(
    families: dict[_Recogniser, list[Document]], format: str | None
) -> tuple[list[Document], list[str]]:
    """The files to read, and the names of those in other formats than the one asked for."""
    if format is None and len(families) > 1:
        examples = [f"{family[0].name} is {_format(Batch(family))}" for family in families.values()]
        raise Refusal(f"The files are in different formats: {some(examples)}. Send one kind, or set format.")
    named = families.pop(FORMATS[format].recognises, None) if format else None
    others = [document for family in families.values() for document in family]
    return (named, [document.name for document in others]) if named else (others, [])


def _format(batch: Batch) -> str:
    if not batch.documents:
        return "icdar"
    recognises = _recogniser(batch.documents[0])
    return next(
        key for key, format in FORMATS.items() if format.recognises is recognises and format.fits(batch)
    )


def _refuse_unknown(
    unknown: dict[str, str], known: list[str], suffixes: set[str], index: ImageIndex | None
) -> None:
    """A file that cannot be read is harmless only if nothing suggests that it holds some image's polygons."""
    covered = {image_name(name).casefold() for name in known}
    problems = Problems()
    for name, reason in unknown.items():
        if index is None:
            due = _suffix(name) in suffixes and _names_image(name, index)
        else:
            due = _names_image(name, index) and image_name(name).casefold() not in covered
        if due or not known:
            problems.add(reason)
    problems.refuse()


def _names_image(name: str, index: ImageIndex | None) -> bool:
    return not _NOTES.match(base_name(name)) if index is None else index.find(name) is not None


def _suffix(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _unknown_format(document: Document) -> str:
    place, top = document.name, document.text[:2000]
    if first := re.search(r"\S.*", top):
        line = top.count("\n", 0, first.start()) + 1
        place += f", line {line}: {quoted(first[0])}"
    hint = ""
    if any(numbers.recognises(Document("", line)) for line in top.replace('"', "").split("\n")):
        hint = " If it lists coordinates, begin every line with numbers: no quotes, title or header."
    elif _suffix(document.name) in ("csv", "tsv", "xlsx"):
        hint = f" Is it a sheet of blocks? {sheet.HOW_TO_HEAD}"
    return f"{place} is in no format that Blockmark knows.{hint} The formats are {TITLES}."
