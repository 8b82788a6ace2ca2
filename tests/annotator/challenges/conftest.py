import pytest

from tests.factories import add_image, add_truth, box


@pytest.fixture(autouse=True)
def images(dataset, stored_files):
    """Six, each with one text at the same place."""
    names = [f"{letter}.png" for letter in "abcdef"]
    found = [add_image(dataset, name) for name in names]
    add_truth(dataset, {name: [box(10, 10, 80, 40)] for name in names})
    return found
