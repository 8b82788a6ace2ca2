"""Where the coordinates end on each line of ICDAR text.

Text is unquoted and may itself be a number, so one line cannot tell. The whole upload decides, and a line
that then looks damaged is refused, because reading it as some other shape would change the score unseen.
"""

import re

import numpy as np

from annotator.formats.numbers import NUMBER, NumberLines, most
from annotator.formats.problems import Problems
from annotator.shapes import Bools, Floats, Ints

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"\s*')
_NUMBER = re.compile(rf"\s*{NUMBER}\s*", re.A)
_BETWEEN = re.compile(r"(?<![ \t])(?: *+([,;\t])[ \t]*+| ++)")  # A space is found as "".
_FRACTION = re.compile(r"[ \t]0,\d")
_AMOUNT = re.compile(r",\d{1,3},\d{3} $")  # The start of a text such as "1,200 won".
_IN_TEXT = re.compile(r",\d+ $|,0\d")  # As in "12,50 €" and "1,000,000".
_NEAR = 1.5
_FULLER = 1.1
_OR_NAME_IT = "Correct the line, or set format to icdar2013, icdar2015 or polygons."


def infer_points(lines: NumberLines) -> Ints:
    """How many points each line has."""
    check_separators(lines, np.minimum(lines.counts // 2, 2 if lines.worded.any() else 4))
    problems = Problems()
    lines.object_to(lines.counts < 4, "begins with {count}. Write x1,y1,…,xn,yn and then any text.", problems)
    mistyped = _mistyped_quads(lines)
    lines.object_to(mistyped, "has a coordinate that is not a number. Correct it.", problems)
    problems.refuse()

    points, worded = own_points(lines)
    certain = in_quotes(lines) & (lines.counts % 2 == 0)
    if worded.any() and points.max() == 5:
        # Among quads, a fifth point far from the other four is a text such as "12,50 €".
        rows = np.flatnonzero((points == 5) & ~certain)
        points[rows[~_stays_near(_corners(lines, rows, 5), 4)]] = 4
    voters = worded & ~certain if (worded & ~certain).any() else worded
    if not voters.any():
        _check_bare_numbers(lines, problems)
    elif most(points[voters] == (agreed := _commonest(points[voters]))):
        longer = ~worded & (points > agreed)
        if most(longer) or (agreed != 4 and longer.sum() >= voters.sum()):
            fault = "has text after {count}, while other lines have more coordinates and no text."
            lines.object_to(voters, f"{fault} {_OR_NAME_IT}", problems)
        fault = f"has {{count}}, while other lines have {2 * agreed} coordinates."
        lines.object_to(~certain & (points < agreed), f"{fault} {_OR_NAME_IT}", problems)
        points = np.where(certain | _longer_outlines(lines, points, agreed), points, agreed)
    if not certain.any() and (lines.counts <= 2 * points + 1).all():
        _check_other_columns(lines, problems)
    short = worded & (lines.counts == 7) & (points == 3)
    lines.object_to(short, f"has {{count}} before its text, one short of a quad. {_OR_NAME_IT}", problems)
    if (points > 2).any():
        fault = "has {count}, as a box would, while other lines are polygons. Correct the line."
        lines.object_to((points == 2) & ~certain, fault, problems)
    problems.refuse()
    return points


def own_points(lines: NumberLines) -> tuple[Ints, Bools]:
    """Each line's points if all its numbers but an odd last one are coordinates, and whether it has text."""
    counts, worded = lines.counts.copy(), lines.worded.copy()
    for row in np.flatnonzero((counts >= 6) & (counts != 8) & (counts != 9)).tolist():
        # Where commas separate the fields, a space in the last one belongs to a text such as "6123 4567".
        before, _, last = lines.heads[row].rpartition(",")
        if " " in last and before.count(",") >= 3 and (surplus := len(last.split()) - 1) > 0:
            counts[row] -= surplus
            worded[row] = True
        elif counts[row] == 10 and worded[row] and _AMOUNT.search(lines.heads[row]):
            counts[row] = 8
    return counts // 2, worded


def _longer_outlines(lines: NumberLines, points: Ints, agreed: int) -> Bools:
    """Lines whose further numbers carry the outline on, as a curved word's do among straight ones.

    Numbers in a text fall anywhere. A polygon's later points stay near its first, and fill out their shape.
    """
    longer = np.zeros(len(lines), np.bool_)
    has_text = lines.worded | (lines.counts % 2 == 1)
    doubtful = np.flatnonzero((points > agreed) & has_text & (agreed > 2))
    doubtful = doubtful[[not _IN_TEXT.search(lines.heads[row]) for row in doubtful.tolist()]]
    for count in np.unique(points[doubtful]).tolist():
        rows = doubtful[points[doubtful] == count]
        corners = _corners(lines, rows, count)
        is_fuller = _thickness(corners) > _FULLER * _thickness(corners[:, :agreed])
        # The top of a thin arch is fuller than the whole, but as a quad it has one side far too long.
        sides = _sides(corners[:, :agreed])
        is_arch = (agreed == 4) & (sides[:, -1] > _NEAR * sides[:, 1])
        longer[rows] = (is_fuller | is_arch) & _stays_near(corners, agreed)
    return longer


def _corners(lines: NumberLines, rows: Ints, count: int) -> Floats:
    coordinates: Floats = lines.values[lines.starts[rows, None] + np.arange(2 * count)]
    return coordinates.reshape(-1, count, 2)


def _sides(corners: Floats) -> Floats:
    sides: Floats = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    return sides


def _stays_near(corners: Floats, first: int) -> Bools:
    """Whether no later side is far longer than the way along the `first` corners, for their number."""
    along, later = np.hsplit(_sides(corners), [first - 1])
    near: Bools = later.max(axis=1) <= _NEAR * along.sum(axis=1) * (corners.shape[1] - first)
    return near


def _thickness(corners: Floats) -> Floats:
    """Area over perimeter, which a spike lowers."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=1).T
    thickness: Floats = np.abs((x * next_y - next_x * y).sum(axis=0)) / 2 / _sides(corners).sum(axis=1)
    return thickness


def check_separators(lines: NumberLines, points: Ints) -> None:
    """Commas are decimal among semicolons or many tabs, or if each follows a lone 0 as in a score."""
    plain = np.ones(len(lines), np.bool_)
    for row in lines.oddly_separated:
        between = _BETWEEN.findall(head := lines.heads[row])
        among = between[: 2 * points[row] - 1]
        many_tabs = between.count("\t") >= 7 or among.count("\t") > among.count(",")
        fractions = len(_FRACTION.findall(head)) == head.count(",")
        plain[row] = "," not in among or not (";" in among or many_tabs or fractions)
    lines.require(plain, "seems to have decimal commas. Use one separator, and points for decimals.")


def _check_bare_numbers(lines: NumberLines, problems: Problems) -> None:
    """Without text, any count of numbers makes some polygon. These are the ones that nobody meant."""
    counts, last = lines.counts, lines.column(lines.counts - 1)
    odd, could_be_score = counts % 2 == 1, (last >= 0) & (last <= 1)
    damaged = (counts == 7) & ~could_be_score
    if most(counts // 2 == 4):
        damaged |= counts // 2 == 3
    if odd.any() and not odd.all():
        damaged |= odd & ~could_be_score & ~np.isin(counts - 1, counts[~odd])
        damaged |= ~odd & (last > 0) & (last < 1) & np.isin(counts + 1, counts[odd])
    lines.object_to(damaged, f"has {{count}}, and seems to lack a coordinate. {_OR_NAME_IT}", problems)
    problems.refuse()


def _check_other_columns(lines: NumberLines, problems: Problems) -> None:
    counts = lines.counts
    if counts.min() == counts.max() and _has_other_column(lines, int(counts[0])):
        fault = "seems to have a class or a score among its coordinates. Put the coordinates first."
        lines.object_to(np.arange(len(lines)) == 0, f"{fault} If they are, set format.", problems)


def _has_other_column(lines: NumberLines, count: int) -> bool:
    """Whether lines of `count` numbers are such as `class, box`, `index, quad` or `quad, score, class`."""
    if count in (4, 8) or not (lines.values > 2).any():
        return False
    first, last = lines.column(0), lines.column(count - 1)
    if count % 2 == 0:
        scored = any(looks_like_scores(lines.column(end)) for end in (0, 1, count - 2, count - 1))
        return scored or (
            count == 6 and (_looks_like_labels(lines, first) or _looks_like_labels(lines, last))
        )
    return (looks_like_scores(first) or _looks_like_labels(lines, first)) and bool((last > 1).all())


def _looks_like_labels(lines: NumberLines, column: Floats) -> bool:
    """A class, or the number of the line."""
    is_label = np.isin(column, (0, 1, 2)).all() or np.isin(lines.number - column, (0, 1)).all()
    return len(lines) >= 3 and bool(is_label)


def looks_like_scores(column: Floats) -> bool:
    return bool(((column >= 0) & (column <= 1)).all() and (column % 1).any())


def _mistyped_quads(lines: NumberLines) -> Bools:
    """Quads with one bad field, which would otherwise pass for a smaller shape and its text."""
    mistyped = np.zeros(len(lines), np.bool_)
    for row in np.flatnonzero((lines.counts >= 4) & (lines.counts < 7) & lines.worded).tolist():
        if "," in (rest := lines.rests[row]) and not rest.startswith('"'):
            wanted = 7 - int(lines.counts[row])
            fields = rest.split(",", wanted + 1)[1 : wanted + 1]
            mistyped[row] = len(fields) == wanted and all(map(_NUMBER.fullmatch, fields))
    return mistyped


def in_quotes(lines: NumberLines) -> Bools:
    """Lines whose text is in quotes, which leave no doubt of where it starts."""
    texts = {rest for rest in set(lines.rests) if rest.startswith('"') and _QUOTED.fullmatch(rest)}
    if not texts:
        return np.zeros(len(lines), np.bool_)
    return np.fromiter(map(texts.__contains__, lines.rests), np.bool_, len(lines))


def _commonest(points: Ints) -> int:
    return int(np.bincount(points).argmax())
