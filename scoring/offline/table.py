"""A result as text for a terminal."""

from collections.abc import Callable
from unicodedata import combining, east_asian_width

from annotator.formats.problems import counted
from scoring.metrics import FLAGS
from scoring.protocols import PROTOCOLS
from scoring.ranking import Result, Row

_COUNT_HEADINGS = {
    "atb": "ATB",
    "tdb": "TDB",
    "fdb": "FDB",
    "mdb": "MDB",
    "surplus": "Surplus",
    "truth": "Texts",
    "detections": "Blocks",
}
_TIED = "~"


def render(result: Result) -> str:
    rows = result.results
    title = f"{PROTOCOLS[result.protocol].title} on {counted(result.images, 'image', 'images')}"
    if not rows:
        return f"{title}: no methods yet."
    columns = [_column(heading, list(map(cell, rows))) for heading, cell in _cells(result).items()]
    lines = ["  ".join(cells).rstrip() for cells in zip(*filter(None, columns), strict=True)]
    return "\n".join([title, "", *lines, "", *_notes(rows)])


def _cells(result: Result) -> dict[str, Callable[[Row], str]]:
    cells: dict[str, Callable[[Row], str]] = {
        "Rank": lambda row: f"{_TIED * row.tied_with_leader}{row.rank or '-'}",
        "Method": lambda row: _printable(row.method),
        "Recall": lambda row: _ratio(row.recall),
        "Precision": lambda row: _ratio(row.precision),
        "F" if result.beta == 1 else f"F{result.beta:g}": lambda row: _ratio(row.f),
        "95% interval": lambda row: "-".join(map(_ratio, row.intervals["f"] or ())),
        "MDR": lambda row: _ratio(row.mdr) if "mdb" in row.counts else "",
        "AP": lambda row: _optional(row.average_precision),
        "Best F": lambda row: _optional(row.best_f) and f"{row.best_f:.4f} at {row.best_threshold:g}",
    }
    for key, heading in _COUNT_HEADINGS.items():
        cells[heading] = _count(key)
    return cells | {"Status": _status}


def _count(key: str) -> Callable[[Row], str]:
    return lambda row: f"{row.counts[key]:,}" if key in row.counts else ""


def _ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _optional(value: object) -> str:
    return _ratio(value) if isinstance(value, float) else ""


def _status(row: Row) -> str:
    if row.reported:
        return "reported"
    return "" if row.complete else f"provisional: {row.finished:,} of {row.images:,} images"


def _column(heading: str, cells: list[str]) -> list[str]:
    """The heading and cells padded to one width, or nothing if no cell has anything to say."""
    if not any(cells):
        return []
    cells = [heading, *cells]
    width = max(map(_width, cells))
    pads = [" " * (width - _width(cell)) for cell in cells]
    is_text = heading in ("Method", "Status")
    return [cell + pad if is_text else pad + cell for cell, pad in zip(cells, pads, strict=True)]


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else not combining(letter) for letter in text)


def _printable(text: str) -> str:
    """A name must not be able to send commands to the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _notes(rows: list[Row]) -> list[str]:
    notes = []
    if any(row.tied_with_leader for row in rows):
        notes.append(f"{_TIED} These images cannot tell this method's F from the highest.")
    notes += [note for flag, note in FLAGS.items() if any(flag in row.flags for row in rows)]
    if "surplus" in {flag for row in rows for flag in row.flags}:
        notes.append("Choose between them with --counting once or --counting literal.")
    if len({row.signature for row in rows}) == 1:
        return [*notes, rows[0].signature]
    return notes + [f"{_printable(row.method)}: {row.signature}" for row in rows]
