import pytest

from tests.factories import add_image


@pytest.fixture(autouse=True)
def stored_files(settings, tmp_path):
    """Gives each test an empty storage, and lists the files in it."""
    settings.MEDIA_ROOT = folder = tmp_path / "files"
    return lambda below="": sorted(path for path in (folder / below).rglob("*") if path.is_file())


@pytest.fixture
def images(dataset):
    return [add_image(dataset, name) for name in ("a.png", "b.png", "c.png")]
