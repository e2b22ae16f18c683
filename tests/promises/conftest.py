import shutil

import pytest
from promises import usage


@pytest.fixture(scope="session", params=sorted(usage.RELEASES.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release wrote. Tests only read it."""
    return request.param


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copytree(release, tmp_path / "copy")


@pytest.fixture(scope="session")
def server(release, tmp_path_factory):
    """Today's server, on a copy of the release's model and database."""
    with usage.serving(shutil.copytree(release, tmp_path_factory.mktemp("served") / "copy")) as request:
        yield request
