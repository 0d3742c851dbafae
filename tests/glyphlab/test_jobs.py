import errno
import subprocess
from datetime import timedelta

import pytest
from django.core.files import File
from django.db import OperationalError, connection
from django.utils import timezone

from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs import supervising, sweeping
from glyphlab.jobs.queueing import cancel, create_job
from glyphlab.jobs.running import claim, end, execute, run_here
from glyphlab.models import Job, Worker
from training.datasets import Selection, plan_dataset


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
    assert "Analyse nothing: failed" in researcher.get(job.get_absolute_url()).text


def test_the_sweep_requeues_a_silent_job_and_its_old_holder_loses_it(job, django_capture_on_commit_callbacks):
    old = claim(job.pk)
    sweeping.sweep_jobs()
    assert not claim(job.pk)

    fall_silent()
    sweeping.sweep_jobs()
    with django_capture_on_commit_callbacks() as messages:
        sweeping.send_again(["short"], ["short"])
    assert len(messages) == 1
    assert claim(job.pk).attempt == 2
    end(old, Job.State.DONE)
    assert Job.objects.get().state == "running"


def test_a_job_that_was_silent_behind_a_long_write_gets_time_to_beat_again(job, monkeypatch):
    claim(job.pk)
    fall_silent()
    writes = []

    def behind_the_lock(run, sql, *rest):
        """Reads pass it. The first write returns only once it is free."""
        writes.extend([sql] * sql.startswith("UPDATE"))
        return run(sql, *rest)

    def beat_unless_locked(seconds):
        if writes:
            Job.objects.update(touched_at=timezone.now())

    monkeypatch.setattr(sweeping.time, "sleep", beat_unless_locked)
    with connection.execute_wrapper(behind_the_lock):
        sweeping.sweep_jobs(grace_seconds=3)
    assert Job.objects.get().state == "running"


def test_a_job_that_keeps_losing_its_worker_fails(job):
    while claim(job.pk):
        fall_silent()
        sweeping.sweep_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", "Its worker vanished 3 times.")


def test_the_page_says_when_no_worker_is_running(researcher, job):
    assert "No worker is serving this queue" in researcher.get(job.get_absolute_url()).text


def test_an_idle_worker_sends_a_few_jobs_again_and_only_those_it_could_take(
    project, django_capture_on_commit_callbacks
):
    for _ in range(30):
        create_job(project, "Train", "nowhere", queue="training")
    fall_silent()
    Worker.objects.create(name="card", queue="training", gpu=True, seen_at=timezone.now())
    with django_capture_on_commit_callbacks() as messages:
        sweeping.send_again(["training"], ["training"])
        assert not Job.objects.filter(touched_at__gt=timezone.now() - timedelta(minutes=1))
        sweeping.send_again(["training"], ["training", "training-gpu"])
    assert len(messages) == sweeping.MOST_SENT_AGAIN


def test_a_job_that_loses_the_database_is_tried_three_times(job, monkeypatch):
    def lose_it(progress, campaign):
        raise OperationalError("server closed the connection")

    monkeypatch.setattr("annotation.outlining.analysis.analyse", lose_it)
    while claimed := claim(job.pk):
        execute(claimed, may_repeat=True)
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("failed", 3)
    assert job.message == "The database could not be used: server closed the connection"


def test_a_full_store_says_so():
    class TooLarge(File):
        def chunks(self):
            yield b"the part that fits"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(Refusal, match="The file store is full"):
        files.store(0, "full", ".bin", TooLarge(None, "large"))


def test_a_worker_vouches_for_a_job_that_is_too_starved_to_beat(job, monkeypatch):
    class Starved:
        waits = 0

        def wait(self, seconds):
            self.waits += 1
            if self.waits == 1:
                fall_silent()
                raise subprocess.TimeoutExpired("job", seconds)
            sweeping.sweep_jobs()
            return 3

    monkeypatch.setattr(supervising, "spawn", lambda *command: Starved())
    for name in ("end_group", "close_old_connections"):
        monkeypatch.setattr(supervising, name, lambda *process: None)
    supervising.supervise(job.pk)
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", "The job's process ended with status 3.")


def test_a_job_that_is_cut_off_once_its_work_is_saved_does_not_run_again(squares, monkeypatch):
    job = plan_dataset(squares, "Once", Selection())
    monkeypatch.setattr("glyphlab.jobs.running.end", lambda *arguments, **fields: None)
    execute(claim(job.pk))
    fall_silent()
    sweeping.sweep_jobs()
    job.refresh_from_db()
    assert (job.state, job.result["dataset"]) == ("done", squares.datasets.get().pk)


def test_an_attempt_that_was_given_up_for_dead_saves_nothing(squares):
    late = claim(plan_dataset(squares, "Once", Selection()).pk)
    fall_silent()
    sweeping.sweep_jobs()
    execute(late)
    assert not squares.datasets.exists()
    execute(claim(late.pk))
    assert squares.datasets.count() == 1
