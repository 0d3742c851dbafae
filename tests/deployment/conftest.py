import pytest

from tests.support import stored
from tests.support.installation import Installation


@pytest.fixture(scope="session")
def old_backup(tmp_path_factory):
    """Of the oldest stored installation, which has not been upgraded."""
    folder = tmp_path_factory.mktemp("old")
    stored.unpack(folder / "home")
    Installation(folder / "home", DATABASE_URL="").report("backup", folder / "backup.zip")
    return folder / "backup.zip"
