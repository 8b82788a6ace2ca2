import pytest

from tests.scoring.long_study import LongStudy
from tests.scoring.study import Study


@pytest.fixture
def study(dataset, researcher):
    """Nothing is judged yet. The researcher owns `sharp`."""
    return Study(dataset, researcher.user)


@pytest.fixture
def finished(study, annotator):
    """With outlines, and fully judged."""
    study.judge(annotator)
    study.outline()
    return study


@pytest.fixture
def long_study(dataset):
    return LongStudy(dataset)
