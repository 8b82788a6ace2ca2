"""Count matrices of the block protocols, written by hand or simulated."""

import numpy as np

from scoring.sampling import Sampling


def photos(number, *, queued=False):
    """If they are `queued`, it is in the order of their rows."""
    return Sampling(np.arange(number), np.arange(number) if queued else None)


def counted(*images):
    """Each image is (ATB, TDB, FDB, MDB), or None if it is unfinished."""
    return np.array([[1, *row, 0, min(row[:2])] if row else [0] * 7 for row in images])


def simulated(random, atb, recall, false_blocks=1.0):
    """A method whose recall varies from image to image around the one given, as a real one's does."""
    tdb = random.binomial(atb, random.beta(5 * recall, 5 * (1 - recall), len(atb)))
    fdb = random.poisson(false_blocks, len(atb))
    return np.column_stack([atb >= 0, atb, tdb, fdb, random.binomial(tdb, 0.2), 0 * atb, tdb])
