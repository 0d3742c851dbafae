import io
import zipfile

import pytest

from annotation.outlines import current_outlines
from tests.support import material


@pytest.fixture
def bring(researcher, project):
    """Uploads files as a zip, and returns the import's job."""
    return lambda files, name="set.zip", to=project: material.upload(researcher, to, files, name)


@pytest.fixture
def take(researcher, project):
    """Exports through the dashboard, and returns the zip's files."""

    def export(format):
        researcher.post(f"/projects/{project.slug}/export/", {"format": format})
        job = material.run_queued()
        assert job.done, job.message
        archive = zipfile.ZipFile(
            io.BytesIO(researcher.get(f"/projects/{project.slug}/export/{job.pk}.zip").getvalue())
        )
        return {name: archive.read(name) for name in archive.namelist()}

    return export


@pytest.fixture
def areas(project):
    """The project's glyphs, each as its sign and its area."""
    return lambda: sorted((o.glyph.sign.code, round(o.region.area, 1)) for o in current_outlines(project))
