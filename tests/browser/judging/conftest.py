import pytest

from tests.browser.judging.desk import Desk, add_study


@pytest.fixture
def images(dataset, transactional_db):
    return add_study(dataset)


@pytest.fixture
def desk(open_page, annotator, images):
    """The image view, showing the first of `images`."""
    desk = Desk(open_page(annotator.user, "/d/signs/judge/"))
    desk.shows(images[0].name)
    return desk
