"""What geometry can say about blocks before a person has looked."""

from typing import NamedTuple

import numpy as np

from annotator.geometry import Overlaps, areas, ious, neighbours, overlap_lengths, overlaps, rectangles
from annotator.shapes import Bools, Floats, Ints, Shapes
from annotator.verdicts import FDB, IGNORE, MDB, TDB, UNJUDGED, Codes, hold_text

LINK_SHARE = 1 / 4  # Of the smaller of a block and an outline.
IGNORE_SHARE = 1 / 2  # Of a block, inside one ignore outline.
SPECK = 1 / 10  # Of the square on an outline's short side.
BACKGROUND = 1 / 10  # Of a block, covered by its outlines.
CHARACTER = 1 / 2  # Of an outline's short side.
LEGIBLE_HEIGHT = 20  # Pixels.
TWIN_IOU = 0.7
NEIGHBOUR_IOU = 0.3  # Below this, a verdict on one block says little about another.
_HINT_PAIRS = 100_000  # For one image.


class Links(NamedTuple):
    """Which blocks lie on which outlines. The links are ordered by block."""

    block: Ints
    outline: Ints
    area: Floats
    linked: Bools  # For each block.
    ignored: Bools  # For each block: it is IGNORE without anyone being asked.


def link(blocks: Shapes, outlines: Shapes, *, only: Bools | None = None, nearest: int | None = None) -> Links:
    """With `only`, the other blocks count as lying on nothing. For `nearest`, see `box_overlaps`."""
    chosen = np.arange(len(blocks)) if only is None else np.flatnonzero(only)
    compared = blocks if len(chosen) == len(blocks) else blocks.take(chosen)
    block, outline, area = overlaps(compared, outlines, nearest)
    block, own_area, on_ignore = chosen[block], areas(compared)[block], outlines.ignore[outline]
    is_link = ~on_ignore & (area > LINK_SHARE * np.minimum(own_area, areas(outlines)[outline]))
    linked = blocks.mask(block[is_link])
    ignored = blocks.mask(block[on_ignore & (area > IGNORE_SHARE * own_area)]) & ~linked
    return Links(block[is_link], outline[is_link], area[is_link], linked, ignored)


def worth_linking(blocks: Shapes, outlines: Shapes, said: Codes) -> Bools:
    """The blocks whose links can change a count: those that hold text, or may lie in an ignore outline."""
    worth: Bools = hold_text(said) | (outlines.count(outlines.ignore) > 0)[blocks.image]
    return worth


def with_ignored(said: Codes, ignored: Bools) -> Codes:
    """The verdicts that count. Inside an ignore outline that is IGNORE, whatever people or rulings say."""
    return np.where(ignored, IGNORE, said).astype(np.int8)


def auto_verdicts(blocks: Shapes, outlines: Shapes, links: Links | None = None) -> Codes:
    """The verdicts of `blocks-auto`."""
    links = links or link(blocks, outlines)
    return _verdicts(links, _fit(blocks, outlines, links, exact=False))


def suggest(blocks: Shapes, outlines: Shapes | None, known: Codes) -> tuple[Codes, Floats]:
    """A verdict to offer for each block, and how doubtful it is, from 0 to 1.

    `outlines` is None unless they are complete. `known` holds the verdicts that this annotator may be shown,
    and UNJUDGED for the other blocks.
    """
    if outlines is None:
        return _from_neighbours(blocks, known)
    nearest = neighbours.MOST_PAIRS // max(len(blocks) + len(outlines), 1)  # A hint is never refused.
    return _from_outlines(blocks, outlines, link(blocks, outlines, nearest=nearest))


def twins(blocks: Shapes) -> list[list[int]]:
    """For each block, the others that are nearly the same shape in the same place."""
    found: list[list[int]] = [[] for _ in range(len(blocks))]
    pairs = _neighbours(blocks, blocks)
    close = (ious(blocks, blocks, pairs) > TWIN_IOU) & (pairs.first != pairs.second)
    for block, twin in zip(pairs.first[close].tolist(), pairs.second[close].tolist(), strict=True):
        found[block].append(twin)
    return found


class _Fit(NamedTuple):
    """How the linked blocks fit the outline that each overlaps most. Each measure is 1 at its threshold."""

    block: Ints
    text: Floats  # Below 1 it is a speck, or nearly all background.
    missing: Floats  # Above 1 it leaves out a character.


def _fit(blocks: Shapes, outlines: Shapes, links: Links, *, exact: bool) -> _Fit:
    """Unless `exact`, `missing` may be too high where it is below 1 all the same."""
    best = _largest_of_each(links.block, links.area)
    block, outline, area = links.block[best], links.outline[best], links.area[best]
    length, height, angle = rectangles(outlines)[outline, 2:].T
    covered = np.bincount(links.block, links.area, minlength=len(blocks))[block]
    reach = area / height  # The overlap is at least so long, which settles most blocks at little cost.
    open_ = exact | (length - reach > CHARACTER * height)
    reach[open_] = overlap_lengths(blocks, block[open_], outlines, outline[open_], angle[open_])
    text = np.minimum(area / (SPECK * height**2), covered / (BACKGROUND * areas(blocks)[block]))
    # Rounded, so that a tie does not hang on the last bit.
    return _Fit(block, text.round(9), ((length - reach) / (CHARACTER * height)).round(9))


def _verdicts(links: Links, fit: _Fit) -> Codes:
    verdicts = np.where(links.ignored, IGNORE, FDB).astype(np.int8)
    verdicts[fit.block] = np.where(fit.text < 1, FDB, np.where(fit.missing > 1, MDB, TDB))
    return verdicts


def _from_outlines(blocks: Shapes, outlines: Shapes, links: Links) -> tuple[Codes, Floats]:
    block, text, missing = fit = _fit(blocks, outlines, links, exact=True)
    doubt = _text_likeness(blocks) / 2  # A block on no outline may be on a text that the truth lacks.
    doubt[block] = np.maximum(_nearness_to_one(text), _nearness_to_one(missing) * (text >= 1))
    return _verdicts(links, fit), doubt


def _from_neighbours(blocks: Shapes, known: Codes) -> tuple[Codes, Floats]:
    """Each block takes the verdict of the judged block that is most like it."""
    verdicts = np.full(len(blocks), TDB, np.int8)
    doubt = 1 - _text_likeness(blocks) / 2
    if (judged := np.flatnonzero(known != UNJUDGED)).size:
        examples = blocks.take(judged)
        pairs = _neighbours(blocks, examples)
        likeness = ious(blocks, examples, pairs)
        best = _largest_of_each(pairs.first, likeness)
        best = best[likeness[best] > NEIGHBOUR_IOU]
        verdicts[pairs.first[best]] = known[judged[pairs.second[best]]]
        doubt[pairs.first[best]] = (1 - likeness[best]).clip(0, 1)
    return verdicts, doubt


def _text_likeness(blocks: Shapes) -> Floats:
    """From 0 to 1, by shape alone, as a confidence would tell the method: text is long and legibly high."""
    length, height = rectangles(blocks)[:, 2:4].T
    likeness: Floats = (1 - height / length.clip(1e-9)) * (height / LEGIBLE_HEIGHT).clip(0, 1)
    return likeness


def _neighbours(blocks: Shapes, others: Shapes) -> Overlaps:
    """Overlaps, but not all of those in a heap of hundreds of blocks: an annotator is waiting for a hint."""
    return overlaps(blocks, others, nearest=_HINT_PAIRS // int(blocks.per_image.max(initial=1)) + 1)


def _largest_of_each(groups: Ints, values: Floats) -> Ints:
    """The index of the largest value in each of these sorted groups, the first among equals."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    largest = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(groups)))
    best = np.flatnonzero(values == largest)
    return best[np.flatnonzero(np.diff(groups[best], prepend=-1))]


def _nearness_to_one(ratios: Floats) -> Floats:
    nearness: Floats = np.minimum(ratios.clip(0), 1 / ratios.clip(1))
    return nearness
