import pytest

from tests.factories import add_image


@pytest.fixture
def image(dataset):
    return add_image(dataset, "a.png")
