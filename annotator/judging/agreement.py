"""Krippendorff's alpha: how well people agree, where 1 is perfectly and 0 is by chance.

A unit is the list of answers that one question got. Units with a single answer say nothing about agreement.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import numpy as np

from annotator.shapes import Floats
from annotator.verdicts import Verdict, encode


def coincidences(units: Iterable[Sequence[int]], values: int) -> Floats:
    """How often each two values answered the same question. The matrices of separate units add up."""
    matrix = np.zeros((values, values))
    for unit, times in Counter(map(tuple, units)).items():
        for pair in permutations(unit, 2):
            matrix[pair] += times / (len(unit) - 1)
    return matrix


def nominal_alpha(matrix: Floats) -> float | None:
    """From a matrix of coincidences, for answers that are either equal or not."""
    total = matrix.sum()
    expected = total**2 - (matrix.sum(axis=0) ** 2).sum()
    return float(1 - (total - 1) * (total - matrix.trace()) / expected) if expected > 1e-6 else None


def interval_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """For answers that are numbers, and differ by the square of their difference."""
    paired = [unit for unit in units if len(unit) > 1]
    answers = [answer for unit in paired for answer in unit]
    expected = _disagreement(answers) if answers else 0
    return 1 - sum(map(_disagreement, paired)) / expected if expected else None


def _disagreement(answers: Sequence[int]) -> float:
    """The squared differences of all pairs, over the number of partners that each answer has."""
    count = len(answers)
    return (count * sum(answer**2 for answer in answers) - sum(answers) ** 2) / (count - 1)


def verdict_coincidences(people: Sequence[Mapping[str, Verdict]]) -> list[float]:
    """The coincidences of several people's verdicts on one image, flattened for storing."""
    if len(people) < 2:
        return []
    codes = dict(zip(Verdict, encode(Verdict).tolist(), strict=True))
    units = ([codes[own[block]] for own in people if block in own] for block in set().union(*people))
    flat: list[float] = coincidences(units, len(Verdict)).ravel().tolist()
    return flat


def verdict_alpha(images: Iterable[list[float]]) -> float | None:
    """From the `verdict_coincidences` of each image."""
    matrices = np.array([flat for flat in images if flat]).reshape(-1, len(Verdict), len(Verdict))
    return nominal_alpha(matrices.sum(axis=0))
