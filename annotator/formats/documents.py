"""A file as the formats see it, and the reading of JSON with errors that people can act on."""

import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

from annotator import limits
from annotator.errors import Refusal

T = TypeVar("T")
_JSON_START = re.compile(r"\s*[\[{]")
_ENDLESS_LIST = re.compile(rf'(?:^|")(?:[^",]*+,){{{limits.JSON_NUMBERS}}}+')


class Document(msgspec.Struct, gc=False):
    name: str
    text: str  # Its lines end in "\n", and there is no white space at its end.
    workbook: bytes | None = None  # An xlsx file has this in place of text.


def json_with(pattern: str) -> Callable[[Document], bool]:
    """Recognise JSON by a key. Searching is quicker than parsing, and lets a broken file reach its reader."""
    key = re.compile(pattern)
    return lambda document: bool(_JSON_START.match(document.text) and key.search(document.text))


def parse_json(text: str | bytes | msgspec.Raw, layout: type[T], place: str) -> T:
    # Points take twenty times the room of their text, so a huge polygon must be stopped before it is decoded.
    if isinstance(text, str) and len(text) > 2 * limits.JSON_NUMBERS and _ENDLESS_LIST.search(text):
        raise Refusal(
            f"{place} has a list of more than {limits.JSON_NUMBERS:,} numbers, the limit. "
            f"Simplify its polygons to at most {limits.POINTS:,} points each."
        )
    try:
        # Not strict, because some detectors write their numbers as strings, and ids as 7.0.
        return msgspec.json.decode(text, type=layout, strict=False)
    except msgspec.ValidationError as error:
        fault = str(error).replace(" - at `$", " at `").replace("at `.", "at `")
        raise Refusal(f"{place}: {fault[0].lower()}{fault[1:]}. Correct that field.") from None
    except msgspec.DecodeError as error:
        raise Refusal(_malformed(text, str(error), place)) from None
    except UnicodeDecodeError:
        raise Refusal(f"{place} is not UTF-8 text. Send the JSON as UTF-8.") from None
    except RecursionError:
        raise Refusal(f"{place}: the JSON is nested too deeply. Check that it is the right file.") from None


def _malformed(text: str | bytes | msgspec.Raw, error: str, place: str) -> str:
    if not (offset := re.search(r"\(byte (\d+)\)", error)):
        return f"{place}: the JSON stops before its end. Write or copy the file again."
    data, at = text.encode() if isinstance(text, str) else bytes(text), int(offset[1])
    if b"\n" in data:
        line = data.count(b"\n", 0, at) + 1
        place += f", line {line}"
    if re.match(rb"-?(NaN|Infinity)", data[at : at + 9]):
        return f"{place}: a number is NaN or infinite (at byte {at:,}). Remove that block."
    return f"{place}: {error}. Correct the JSON there."
