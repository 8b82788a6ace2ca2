import pytest

from tests.factories import add_image


@pytest.fixture(autouse=True)
def _empty_storage(stored_files):
    pass


@pytest.fixture
def images(dataset):
    return [add_image(dataset, name) for name in ("a.png", "b.png", "c.png")]
