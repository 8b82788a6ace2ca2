"""Ground truth with a flag on each line that is 1 for a difficult text: as DB, RCTW and DOTA write it."""

import re

import numpy as np

from annotator.formats.parsing.base import Claim, FileSet, Found
from annotator.formats.parsing.dialects import dialect, possible_if, read_any, with_flags
from annotator.formats.parsing.endings import Endings
from annotator.formats.parsing.lines import NumberLines
from annotator.formats.problems import counted
from annotator.shapes import Bools

_UNSET = ("0", "false")
_LAST_FLAG = re.compile(r"(.*[^\s,;])[\s,;]++([012]|(?i:true|false))[\s,;]*+")


def _claim(flags: Bools) -> Claim:
    """Flags that are all 1 would leave nothing to score, and may well be a class or a text."""
    return Claim.POSSIBLE if flags.all() else Claim.CERTAIN


def _read(lines: NumberLines, without_flags: list[str], flags: Bools) -> Found:
    rest = lines.rewritten(without_flags)
    lines.require(rest.counts >= 4, "The line has fewer than the four numbers of a box.")
    endings = Endings(rest, None, [])
    if flags.any():
        marked = counted(int(flags.sum()), "line has", "lines have")
        endings.warnings.append(f"{marked} the flag for a difficult text, which is ignored in scoring.")
    return with_flags(read_any(endings), flags)


def _db_lines(lines: NumberLines) -> Bools:
    odd: Bools = (lines.counts % 2 == 1) & ~lines.worded
    return odd & np.isin(lines.column(lines.counts - 1), (0, 1)) if odd.any() else odd


def _claims_db(files: FileSet) -> Claim:
    """Every line is coordinates and then a 0 or a 1. On an upload's only line, that is a text."""
    lines = files.lines
    if not (files.truth and len(lines) > 1 and _db_lines(lines).all()):
        return Claim.NONE
    return _claim(lines.column(lines.counts - 1) == 1)


def _read_db(files: FileSet) -> Found:
    files.lines.require(_db_lines(files.lines), "The line is not coordinates and then a 0 or a 1.")
    return _read_dota(files)


def _claims_dota(files: FileSet) -> Claim:
    """Every line ends in a class or a text and then a flag, with the same separator as its coordinates."""
    lines = files.lines
    if not (files.truth and lines.worded.any()):
        return Claim.NONE
    flags = []
    for row in range(len(lines)):
        line = lines.written(row)
        last = _LAST_FLAG.fullmatch(line, max(len(line) - 20, 0))
        if not last or ("," in lines.heads[row][:30]) != ("," in line[last.end(1) : last.start(2)]):
            return Claim.NONE
        flags.append(last[2].lower() not in _UNSET)
    return _claim(np.array(flags))


def _read_dota(files: FileSet) -> Found:
    lines = files.lines
    written = list(map(lines.written, range(len(lines))))
    lasts = [_LAST_FLAG.fullmatch(line, max(len(line) - 20, 0)) for line in written]
    lines.require(
        np.array([last is not None for last in lasts], np.bool_), "The line ends in no flag, 0 or 1."
    )
    starts = [line[: last.end(1)] for line, last in zip(written, lasts, strict=True) if last]
    return _read(lines, starts, np.array([last[2].lower() not in _UNSET for last in lasts if last], np.bool_))


def _claims_rctw(files: FileSet) -> Claim:
    """Every line is a quad, a 0 or a 1, and a text. Without quotes, the digit may be MLT's script."""
    lines = files.lines
    if not (files.truth and (lines.counts > 8).all() and lines.worded.any()):
        return Claim.NONE
    flags = lines.column(8)
    if not np.isin(flags, (0, 1)).all():
        return Claim.NONE
    if all(rest.startswith('"') for rest in lines.distinct_rests):
        return _claim(flags == 1)
    return possible_if(not flags.all())


def _read_rctw(files: FileSet) -> Found:
    lines = files.lines
    flags = lines.column(8)
    lines.require(np.isin(flags, (0, 1)), "The line is not a quad, then a 0 or a 1, and then a text.")
    quads = (",".join(map(repr, quad)) for quad in lines.columns(8).tolist())
    texts = (lines.after(row, 9).strip() for row in range(len(lines)))
    quoted = (text if text.startswith('"') else f'"{text}"' for text in texts)
    return _read(lines, list(map(",".join, zip(quads, quoted, strict=True))), flags == 1)


DB = dialect("DB, with a difficult flag", _read_db, _claims_db)
DOTA = dialect("DOTA, with a class and a difficult flag", _read_dota, _claims_dota)
RCTW = dialect("RCTW, with a difficult flag and a text", _read_rctw, _claims_rctw)
