"""The fault benchmark's simulated participants and researcher. Like a browser, they repeat what went unanswered."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

import orjson
from crowd_load import Key, key_of
from load_driver import Connection, Failed
from services import wait_for

CLIENTS = 8
SLOW_SECONDS = 6
LEASE_MINUTES = 1
TINY_RECIPE = {"epochs": 8}


def insist(connection: Connection, method: str, path: str, *body: Any, trouble: Counter[str] | None = None) -> bytes:
    deadline, delay = time.monotonic() + 600, 0.1
    while True:
        try:
            return connection.request(method, path, *body)
        except Failed as failure:
            passing = failure.status is None or failure.status == 429 or failure.status >= 500
            if not passing or time.monotonic() > deadline:
                raise
            if trouble is not None:
                trouble[str(failure.status or "no answer")] += 1
            time.sleep(delay := min(2 * delay, 2))


class Crowd:
    """Works flat out until it has given `allowance` judgments, and slowly from then on."""

    def __init__(self, port: int, path: str, answers: dict[Key, list[bytes]], seed: int) -> None:
        self.port, self.path, self.answers, self.seed = port, path, answers, seed
        self.allowance = 0
        self.acknowledged: dict[str, int] = {}  # each answer's own comment: its lease
        self.trouble: Counter[str] = Counter()
        self.problems: list[str] = []
        self.dozing: deque[tuple[float, Connection, dict[str, Any]]] = deque()
        self.stopping, self.hurry = threading.Event(), threading.Condition()

    @contextmanager
    def working(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._send_people, args=[n], daemon=True) for n in range(CLIENTS)]
        for thread in threads:
            thread.start()
        yield
        self.stopping.set()
        self.allow(0)
        for thread in threads:
            thread.join()

    def allow(self, judgments: int) -> None:
        self.allowance = len(self.acknowledged) + judgments
        with self.hurry:
            self.hurry.notify_all()

    def give(self, judgments: int) -> None:
        """Wait until so many more are acknowledged. The crowd is then still in a hurry, for a fault to meet."""
        goal = len(self.acknowledged) + judgments
        self.allow(judgments + 100)
        wait_for("the crowd to go on", lambda: len(self.acknowledged) >= goal)

    def _send_people(self, client: int) -> None:
        random = Random(f"{self.seed} {client}")
        while not self.stopping.is_set():
            try:
                self._take_part(f"simulated-{random.getrandbits(64):x}", random)
            except Failed as failure:
                self.problems.append(f"A participant was refused: {failure}")
                self.stopping.wait(1)

    def _take_part(self, name: str, random: Random) -> None:
        """Most work well. Some stop trying after the quiz, some leave a sheet, and some answer after it has expired."""
        browser, link = Connection(self.port), f"{self.path}?id={name}"
        insist(browser, "GET", link, trouble=self.trouble)
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        insist(browser, "POST", link, b"consent=yes", "application/x-www-form-urlencoded", trouble=self.trouble)
        careless, patience, sheet = random.random() < 0.15, random.randrange(10, 400), None
        while (sheet := sheet or self._post(browser, "sheet/", {})).get("items"):
            for item in sheet["items"]:
                if len(self.acknowledged) >= self.allowance:
                    with self.hurry:
                        self.hurry.wait(SLOW_SECONDS)
                if self.stopping.is_set():
                    return
                if (patience := patience - 1) == 0:
                    if random.random() < 0.5:
                        insist(browser, "POST", f"{self.path}leave/", trouble=self.trouble)
                    else:
                        self.dozing.append((time.monotonic() + 60 * LEASE_MINUTES + 5, browser, item))
                    return
                receipt = self._answer(browser, item, random, blank=careless and sheet["state"] == "work")
            sheet = receipt["next"]
            self._wake_someone(random)

    def _wake_someone(self, random: Random) -> None:
        try:
            due, browser, item = sleeper = self.dozing.popleft()
        except IndexError:
            return
        if due > time.monotonic():
            self.dozing.appendleft(sleeper)
            return
        browser.socket.close()  # the server has long hung up
        try:
            self._answer(browser, item, random)
        except Failed as failure:
            if failure.status != 410:  # which is right for someone who was stopped as their sheet expired
                raise

    def _answer(self, browser: Connection, item: dict[str, Any], random: Random, blank: bool = False) -> Any:
        answer = {"marks": [{"missing": True}]} if blank else orjson.loads(random.choice(self.answers[key_of(item)]))
        answer["comment"] = f"simulated {random.getrandbits(64):x}"
        receipt = self._post(browser, f"answers/{item['id']}/", answer)
        self.acknowledged[answer["comment"]] = item["id"]
        if random.random() < 0.03:  # as if the receipt had been lost
            self._post(browser, f"answers/{item['id']}/", answer)
        return receipt

    def _post(self, browser: Connection, place: str, body: Any) -> Any:
        return orjson.loads(insist(browser, "POST", self.path + place, orjson.dumps(body), trouble=self.trouble))


class Researcher:
    """Starts jobs and pays the crowd, through the API."""

    def __init__(self, port: int, campaign: Any) -> None:
        from glyphlab.accounts import administrator
        from glyphlab.jobs.running import run_here
        from glyphlab.members import issue_token
        from training.datasets import Selection, plan_dataset

        project = campaign.project
        token = issue_token(project, administrator(), "Fault benchmark")
        self.connection = Connection(port, {"Authorization": f"Bearer {token}"})
        self.root, self.campaign = f"/api/v1/projects/{project.slug}/", campaign.pk
        self.dataset = run_here(plan_dataset(project, "For tiny trainings", Selection(most_signs=3)))["dataset"]
        self.acknowledged: list[int] = []

    def freeze(self) -> int:
        """A short job that writes both a file and rows."""
        return self._noted(self._post("datasets/", {"name": f"Set {len(self.acknowledged)}", "most_signs": 3})["id"])

    def train(self) -> int:
        return self._noted(self._post(f"datasets/{self.dataset}/runs/", {"recipe": TINY_RECIPE})["job"])

    def resume(self, run: int) -> int:
        return self._noted(self._post(f"runs/{run}/resume/", {})["id"])

    def pay(self) -> None:
        try:
            self._post(f"campaigns/{self.campaign}/bonuses/", {})
        except Failed as failure:
            if "Nobody has earnings" not in str(failure):
                raise

    def _noted(self, job: int) -> int:
        self.acknowledged.append(job)
        return job

    def _post(self, place: str, body: Any) -> Any:
        return orjson.loads(insist(self.connection, "POST", self.root + place, orjson.dumps(body)))
