"""The faults, and the processes that they are done to. Only this process's own descendants are ever signalled."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import IO, Any

import psutil
from django.conf import settings
from django.db import connection
from fault_users import Crowd, Researcher
from services import Server, wait_for

TRAININGS = 0.15  # the share of the jobs that are there to be interrupted


def alive(processes: list[psutil.Process]) -> list[psutil.Process]:
    def runs(process: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    return list(filter(runs, processes))


def kill(*processes: psutil.Process) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Host:
    """`glyphlab serve` and one more worker, so that two compete for each message. It restarts them as systemd would."""

    def __init__(self, port: int, log: IO[bytes]) -> None:
        self.commands, self.log = [("serve", "--port", str(port)), ("worker",)], log
        self.children: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self.revive()

    def revive(self) -> None:
        for command in self.commands:
            if command not in self.children or self.children[command].poll() is not None:
                line = [sys.executable, "-m", "glyphlab", *command]
                self.children[command] = subprocess.Popen(line, stdout=self.log, stderr=self.log)

    def processes(self, *words: str) -> list[psutil.Process]:
        """Those whose command line has these words in a row."""
        found = []
        for child in self.children.values():
            with suppress(psutil.NoSuchProcess):
                for process in alive([root := psutil.Process(child.pid), *root.children(recursive=True)]):
                    found += [process] * (" ".join(["", *words, ""]) in " ".join([*process.cmdline(), ""]))
        return found


@dataclass
class Saboteur:
    host: Host
    servers: dict[str, Server]
    crowd: Crowd
    researcher: Researcher
    random: Random
    interruptions: list[tuple[float, float]] = field(default_factory=list)  # when a job may have lost an attempt
    while_broker_down: list[int] = field(default_factory=list)  # judgments acknowledged
    queueing_seconds: list[float] = field(default_factory=list)  # for a job, with the broker down
    problems: list[str] = field(default_factory=list)

    def faults(self) -> dict[str, Callable[[], None]]:
        return {
            "web-process": self.kill_web_process,
            "web-server": self.kill_web_server,
            "worker": self.kill_worker,
            "training": self.kill_training,
            "broker": self.restart_broker_empty,
            "twice": self.deliver_twice,
            "full-store": self.fill_store,
            **({"postgresql": self.restart_postgresql} if self.servers else {"full-database": self.fill_database}),
            "host": self.kill_host,
        }

    def kill_web_process(self) -> None:
        kill(self.random.choice(wait_for("a web process", lambda: self._web_family()[1:])))

    def kill_web_server(self) -> None:
        family = wait_for("the web server", lambda: found if len(found := self._web_family()) > 1 else None)
        kill(family[0])
        self._expect_end_of(family, "the web server")

    def kill_worker(self) -> None:
        _job, process = self._job_under_way()
        with self._interrupting(), suppress(psutil.NoSuchProcess):
            worker = process.parent()
            kill(worker)
            self._expect_end_of([worker, process], "a worker")
        self.host.revive()

    def kill_training(self) -> None:
        from training.models import Run

        job, process = self._job_under_way(training=True)
        kill(process)
        wait_for("the killed training to be noticed", lambda: not _row(job).active)
        if not (run := Run.objects.get(job=job)).file and self.random.random() < 0.5:
            self.researcher.resume(run.pk)

    def kill_host(self) -> None:
        """Everything at once, so that no process has a last word."""
        self._job_under_way()
        connection.close()  # so that SQLite has to recover from its log
        with self._interrupting():
            for process in (everything := self.host.processes()):
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            kill(*everything)
            self._expect_end_of(everything, "the host")
        self.host.revive()

    def restart_broker_empty(self) -> None:
        redis, folder = self.servers.get("redis"), settings.HOME / "broker"
        if redis:
            redis.stop(signal.SIGKILL)
        else:
            shutil.rmtree(folder, ignore_errors=True)
        before, began = len(self.crowd.acknowledged), time.monotonic()
        self.researcher.freeze()
        self.queueing_seconds.append(time.monotonic() - began)
        self.crowd.give(50)
        self.while_broker_down.append(len(self.crowd.acknowledged) - before)
        if redis:
            redis.start()
        else:
            folder.mkdir(exist_ok=True)

    def restart_postgresql(self) -> None:
        self._job_under_way()
        self.crowd.give(20)
        with self._interrupting():
            # SIGQUIT stops it as a crash would: nothing is flushed, and it recovers from its log.
            self.servers["postgresql"].stop(self.random.choice([signal.SIGINT, signal.SIGQUIT, signal.SIGQUIT]))
            time.sleep(self.random.uniform(0, 2))
            self.servers["postgresql"].start()
        connection.close()

    def deliver_twice(self) -> None:
        """A new job's message, while it is fresh and again while it runs, and that of an old job."""
        from glyphlab.jobs.queueing import send

        job = self.researcher.freeze()
        for again in (job, job, self.random.choice(self.researcher.acknowledged)):
            send(_row(again))
        wait_for("the job to start", lambda: _row(job).attempt)
        send(_row(job))

    def fill_store(self) -> None:
        with _filled(settings.MEDIA_ROOT):
            job = self.researcher.train() if self.random.random() < TRAININGS else self.researcher.freeze()
            self.crowd.give(20)
            wait_for("the job to meet the full store", lambda: not _row(job).active)
        if "file store is full" not in _row(job).message:
            self.problems.append(f"Job {job} met a full store, and says: {_row(job).state} {_row(job).message}")

    def fill_database(self) -> None:
        """The disk that holds SQLite and the embedded broker."""
        self._job_under_way()
        self.crowd.allow(500)
        refused = self.crowd.trouble.total()
        with self._interrupting(), _filled(settings.HOME), suppress(TimeoutError):
            # SQLite goes on for as long as it has room in its log.
            wait_for("writes to fail", lambda: self.crowd.trouble.total() > refused + 20, 10)

    def _web_family(self) -> list[psutil.Process]:
        """The server, then its web processes."""
        with suppress(psutil.NoSuchProcess):
            for server in self.host.processes("glyphlab.web")[:1]:
                return [server, *(c for c in alive(server.children()) if "resource_tracker" not in str(c.cmdline()))]
        return []

    def _job_under_way(self, training: bool = False, delay: bool = True) -> tuple[int, psutil.Process]:
        """A new job with its process. Half of the trainings are let run until they have a checkpoint."""
        from training.models import Run

        training = training or self.random.random() < TRAININGS
        job = self.researcher.train() if training else self.researcher.freeze()
        found = wait_for("a job", lambda: self.host.processes("glyphlab.jobs", str(job)) or not _row(job).active)
        if found is True:  # it was too quick for us
            return self._job_under_way(training, delay)
        if training and self.random.random() < 0.5:
            wait_for("a checkpoint", lambda: Run.objects.get(job=job).checkpoint or not alive(found))
        elif delay:
            time.sleep(self.random.uniform(0, 1))
        return (job, found[0]) if alive(found) else self._job_under_way(training, delay=False)

    def _expect_end_of(self, processes: list[psutil.Process], what: str) -> None:
        try:
            wait_for("processes to end", lambda: not alive(processes), 120)
        except TimeoutError:
            self.problems.append(f"Processes outlived {what}: {alive(processes)}")
            kill(*processes)

    @contextmanager
    def _interrupting(self) -> Iterator[None]:
        began = time.time()
        yield
        self.interruptions.append((began, time.time()))


def _row(job: int) -> Any:
    from glyphlab.models import Job

    return Job.objects.get(pk=job)


@contextmanager
def _filled(folder: Path) -> Iterator[None]:
    assert folder.is_mount(), "only the benchmark's own small file system is ever filled"
    with (folder / "ballast").open("wb", buffering=0) as ballast:
        while (room := shutil.disk_usage(folder).free) > 0:
            with suppress(OSError):  # someone else wrote meanwhile
                os.posix_fallocate(ballast.fileno(), ballast.seek(0, os.SEEK_END), room)
    yield
    (folder / "ballast").unlink()
