"""Turning entries into documents, within the limit on text."""

from collections.abc import Iterable

from annotator import limits
from annotator.errors import Refusal
from annotator.formats import TITLES
from annotator.formats.documents import Document
from annotator.formats.labelme import without_picture
from annotator.reading.sources import Entry

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_BINARIES = (".mat", ".npy", ".npz", ".pkl", ".pickle", ".pt", ".h5", ".parquet", ".pdf", ".docx")


def load_documents(entries: Iterable[Entry], encoding: str | None) -> tuple[list[Document], dict[str, str]]:
    """The entries that are text or workbooks, and for each other one's name, why it is not."""
    documents, undecoded = [], {}
    size = values = 0
    for entry in entries:
        data = entry.read()
        if len(data) > 10_000:
            data = without_picture(data)
        size += len(data)
        values += data.count(b",")
        if size > limits.TEXT_BYTES or values > limits.VALUES:
            raise Refusal(
                f"With {entry.name}, the upload passes the limit of {limits.TEXT_BYTES // limits.MB} MB "
                f"of text or {limits.VALUES:,} values. Check that it holds only blocks or counts."
            )
        if data.startswith(b"PK") and entry.name.lower().endswith(_WORKBOOKS):
            documents.append(Document(entry.name, "", data))
            continue
        try:
            documents.append(Document(entry.name, decode(data, entry.name, encoding)))
        except Refusal as refusal:
            undecoded[entry.name] = str(refusal)
    return documents, undecoded


def decode(data: bytes, name: str, encoding: str | None) -> str:
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise _not_text(name, data.count(b"\n", 0, error.start) + 1, encoding) from None
    if "\0" in text:
        raise _not_text(name, text.count("\n", 0, text.index("\0")) + 1, encoding)
    if "\r" in text:  # Writing "\r\n" in text mode on Windows gives "\r\r\n".
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").rstrip()


def _not_text(name: str, line: int, encoding: str | None) -> Refusal:
    if name.lower().endswith(_WORKBOOKS + _OTHER_WORKBOOKS):
        return Refusal(f"{name} cannot be read. Save it as CSV, or as xlsx with no password.")
    if name.lower().endswith(_BINARIES):
        return Refusal(f"{name} is in no format that Blockmark knows. Save it as text, in one of: {TITLES}.")
    return Refusal(
        f"{name}, line {line} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or set encoding to "
        "what it is, such as gbk, cp1252 or utf-16."
    )
