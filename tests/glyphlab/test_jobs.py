from datetime import timedelta

import pytest
from django.utils import timezone

from glyphlab.errors import Refusal
from glyphlab.jobs import sweeping
from glyphlab.jobs.queueing import cancel, create_job
from glyphlab.jobs.running import claim, end, run_here
from glyphlab.models import Job


@pytest.fixture
def job(project):
    return create_job(project, "Analyse nothing", "annotation.outlining.analysis.analyse", campaign=0)


def fall_silent():
    Job.objects.update(touched_at=timezone.now() - timedelta(minutes=5))


def test_a_message_delivered_twice_starts_a_job_once(job):
    assert claim(job.pk)
    assert not claim(job.pk)


def test_a_cancelled_job_never_starts(job):
    cancel(job)
    assert not claim(job.pk)


def test_a_fault_ends_the_job_with_its_reason(researcher, job):
    with pytest.raises(Refusal, match="Unexpected DoesNotExist"):
        run_here(job)
    assert "“Analyse nothing” failed" in researcher.get(job.get_absolute_url()).text


def test_the_sweep_requeues_a_silent_job_and_its_old_holder_loses_it(job, django_capture_on_commit_callbacks):
    old = claim(job.pk)
    sweeping.sweep_jobs()
    assert not claim(job.pk)

    fall_silent()
    with django_capture_on_commit_callbacks() as messages:
        sweeping.sweep_jobs()
    assert len(messages) == 1
    assert claim(job.pk).attempt == 2
    end(old, Job.State.DONE)
    assert Job.objects.get().state == "running"


def test_a_job_that_keeps_losing_its_worker_fails(job):
    while claim(job.pk):
        fall_silent()
        sweeping.sweep_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", "Its worker vanished 3 times.")


def test_the_page_says_when_no_worker_is_running(researcher, job):
    assert "No worker is serving this queue" in researcher.get(job.get_absolute_url()).text
