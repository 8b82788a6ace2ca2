"""Fixtures that the whole suite shares."""

import os
from pathlib import Path

import hypothesis
import pytest

from annotator.models import Dataset, Role
from tests.people import client_for, make_user

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Published datasets and detections, which may not be redistributed."""
    if not os.environ.get("BLOCKMARK_TEST_DATA"):
        pytest.skip("BLOCKMARK_TEST_DATA is not set")
    return Path(os.environ["BLOCKMARK_TEST_DATA"])


@pytest.fixture
def dataset(db):
    return Dataset.objects.create(slug="signs", name="Signs")


@pytest.fixture
def manager(dataset):
    """A signed-in client, as are `researcher` and `annotator`. Its account is `.user`."""
    return client_for(make_user("mona", dataset, Role.MANAGER))


@pytest.fixture
def researcher(dataset):
    return client_for(make_user("ravi", dataset, Role.RESEARCHER))


@pytest.fixture
def annotator(dataset):
    return client_for(make_user("anna", dataset, Role.ANNOTATOR))
