import pytest
from django.test import Client

from glyphlab.members import issue_token
from tests.support import material


@pytest.fixture
def api(project, owner):
    client = Client(headers={"Authorization": f"Bearer {issue_token(project, owner, 'Tests')}"})

    def call(method, place, data=None, status=None):
        url = f"/api/v1/projects/{project.slug}/{place}"
        reply = getattr(client, method)(url, data, content_type="application/json")
        assert reply.status_code == status if status else reply.status_code < 300, reply.text
        if reply.status_code == 202:
            job = material.run_queued()
            assert job.done, job.message
            return job.result
        return reply.json() if reply.get("Content-Type") == "application/json" and reply.content else reply.getvalue()

    return call
