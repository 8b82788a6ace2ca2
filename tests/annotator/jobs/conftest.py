from itertools import count

import pytest

from annotator.jobs.worker import take_step


@pytest.fixture
def work(transactional_db):
    """Does a worker's steps in this process: so many, or until the queue is empty."""
    return lambda steps=None: all(take_step() for _ in (range(steps) if steps else count()))
