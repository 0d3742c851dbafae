"""A rating study through the dashboard and the raters' own requests."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from random import Random

import pytest
from django.core.management import call_command

from crowd.leasing import items_with_room
from crowd.models import Campaign, Judgment
from crowd.questions import questions_of
from crowd.simulating import simulate_crowd
from tests.support.material import run_queued
from tests.support.study import Visitor, act, change

NEW = "/projects/codex/rating-campaigns/new/"


@pytest.fixture
def form(runs):
    keys = [run.pk for run in runs]
    fields = {"signs": 4, "glyphs": 2, "raters": 5, "parts": "both", "pay": 0}
    return {"name": "Robots", "runs": keys, "methods": ["grad-cam"], **fields}


@pytest.fixture
def study(researcher, form):
    def launch(**changes):
        assert researcher.post(NEW, form | changes).status_code == 302
        campaign = Campaign.objects.get(pk=run_queued().result["campaign"])
        change(researcher, campaign, min_seconds=0)
        act(researcher, campaign, "launch")
        assert campaign.state == "running"
        return campaign

    return launch


def liking(lease, favourite="Keen", **changes):
    liked = [side == "on target" or favourite in side for side in lease.secret["sides"]]
    ratings = [6 if like else 2 for like in liked]
    return {"ratings": ratings, "preference": 2 * (liked[0] - liked[1]), "comment": "The <b>dots</b>", **changes}


def work(visitor, answer=liking):
    while (visitor.sheet or visitor.ask())["state"] in ("quiz", "work"):
        for lease in visitor.leases():
            response = visitor.send(lease, answer(lease))
            assert response.status_code == 200, response.json()


def report_of(researcher, campaign):
    return researcher.get(campaign.get_absolute_url() + "report/").context["report"]


def test_the_outlook_follows_the_form(researcher, form):
    def outlook(**changes):
        return researcher.get("/projects/codex/rating-campaigns/outlook/", form | changes)

    small, large = outlook(pay="0.10").context["outlook"], outlook(signs=12, pay="0.10").context["outlook"]
    assert (small.glyphs, small.judgments, large.glyphs) == (8, 40, 24)
    assert small.cost == (14 + small.participants) * 10 < large.cost  # sheets of three real items, and the quizzes
    assert large.detectable < small.detectable
    assert "$" in outlook().text and "at least 5 glyphs" in outlook(signs=1).text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["grad-cam", "saliency", "guided-backprop", "guided-grad-cam"]}, "between 2 and 6"),
        ({"sign_codes": "nonesuch"}, "has no sign “nonesuch”"),
        ({"runs": [999]}, "not one of the available choices"),
    ],
)
def test_a_plan_that_cannot_be_built_is_refused(researcher, form, changes, message):
    assert message in researcher.post(NEW, form | changes).text
    assert run_queued() is None


def test_only_chosen_signs_and_rightly_named_test_glyphs_are_studied(study, runs):
    right = [{p.sample for p in run.predictions.all() if p.label == p.sample.label} for run in runs]
    label = Counter(sample.label for sample in right[0] & right[1]).most_common(1)[0][0]
    campaign = study(sign_codes=f" {runs[0].dataset.signs[label]['code']}, ", only_right="on", glyphs=99)
    expected = {sample.outline.glyph_id for sample in right[0] & right[1] if sample.label == label}
    assert {item.subject for item in campaign.items.filter(role="work")} == expected
    assert not questions_of(campaign).filter(subject__in=expected)


def test_nothing_that_a_rater_gets_tells_the_models_apart(study):
    campaign, firsts, shapes = study(), [], set()
    for _ in range(4):
        visitor = Visitor(campaign)
        received = [visitor.page()]
        while (visitor.sheet or visitor.ask())["state"] in ("quiz", "work"):
            received.append(json.dumps(visitor.sheet))
            for shown, lease in zip(visitor.sheet["items"], visitor.leases(), strict=True):
                assert len(shown["heatmaps"][0]) == len(shown["heatmaps"][1])
                shapes.add(tuple(shown))
                firsts.append(lease.secret["sides"][0])
                received.append(visitor.send(lease, liking(lease)).text)
        text = re.sub(r"data:image/jpeg;base64,[\w+/=]+", "", " ".join(received))
        assert not re.search(r"Keen|Hasty|\brun \d|o(n|ff) target|Grad-CAM|\.jpg|\"match", text)
    assert len(shapes) == 1  # test questions look like the rest
    assert len(set(firsts)) == 4  # both runs and both staged heatmaps came first


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ratings": [8, 1]}, "from 1 to 7"),
        ({"ratings": [True, 1]}, "from 1 to 7"),
        ({"preference": None}, "which robot"),
        ({"comment": "  "}, "your reason"),
    ],
)
def test_an_incomplete_answer_is_sent_back(study, changes, message):
    visitor = Visitor(study())
    lease = visitor.leases()[0]
    assert message in visitor.send(lease, liking(lease, **changes)).json()["error"]
    assert not Judgment.objects.exists()


def test_the_quiz_teaches_and_screens(study):
    visitor = Visitor(study())
    for lease in visitor.leases():
        feedback = visitor.send(lease, liking(lease, ratings=[4, 4], preference=0)).json()["feedback"]
        good = "AB"[lease.secret["sides"].index("on target")]
        assert not feedback["passed"]
        assert f"Robot {good} deserves from 5 to 7" in feedback["message"] and f"“{good}, much”" in feedback["message"]
    assert visitor.row.status == "screened_out"


@pytest.mark.parametrize(("parts", "unasked"), [("alone", ["preference", "comment"]), ("together", ["ratings"])])
def test_either_part_stands_alone(researcher, study, parts, unasked):
    campaign = study(parts=parts)
    for _ in range(5):
        work(Visitor(campaign), lambda lease: {k: v for k, v in liking(lease).items() if k not in unasked})
    report = report_of(researcher, campaign)
    assert (report.findings.ratings, report.findings.votes) == ((80, 0) if parts == "alone" else (0, 40))
    assert ("five-step" in report.methods) == (parts == "together")
    assert report.findings.comparisons[0].tally.wins == 8


def test_simulated_raters_prefer_the_run_that_finds_the_parts(researcher, study, tmp_path):
    campaign = study(signs=12, glyphs=3)
    assert "appears with the first rating" in researcher.get(campaign.get_absolute_url() + "report/").text
    simulate_crowd(campaign, Random(0))
    report = report_of(researcher, campaign)
    assert re.match(r"Simulated raters found Keen \(run \d+\) better than Hasty", report.verdict)
    assert report.findings.part_agreement.correlation > 0.7 and report.findings.part_agreement.same_choice > 0.7
    assert report.findings.rating_alpha > 0.4 and report.findings.side_bias and report.findings.order_bias
    assert "synthetic glyphs of 12 signs" in report.methods and "judged by 5 raters" in report.methods

    files = zipfile.ZipFile(io.BytesIO(researcher.get(campaign.get_absolute_url() + "report/report.zip").content))
    assert all(b"simulated" in files.read(name) for name in files.namelist())
    html = files.read("report.html").decode()
    assert report.verdict in html and "data:image/jpeg" in html and not re.search(r'href=|src="(?!data:)', html)
    assert len(list(csv.DictReader(io.StringIO(files.read("signs.csv").decode())))) == 12

    # The campaign's own export gives the same result as a table from anywhere.
    (tmp_path / "all.csv").write_bytes(researcher.get(campaign.get_absolute_url() + "judgments.csv").getvalue())
    call_command("compare", tmp_path / "all.csv", "--json", stdout=(output := io.StringIO()))
    again = json.loads(output.getvalue())
    assert again["verdict"] == report.verdict
    assert again["comparisons"][0]["paired_p"] == pytest.approx(report.findings.comparisons[0].test.p)


def test_three_methods_are_rated_in_pairs_and_ranked(researcher, study, runs):
    campaign = study(runs=[runs[0].pk], methods=["grad-cam", "saliency", "guided-backprop"], raters=2)
    assert campaign.size == 8 * 3
    while items_with_room(campaign).exists():
        work(Visitor(campaign), lambda lease: liking(lease, "saliency"))
    page = researcher.get(campaign.get_absolute_url() + "report/")
    found = page.context["report"].findings
    assert (found.votes, found.items, found.ranking[0].condition) == (48, 8, "Gradient saliency")
    assert "The &lt;b&gt;dots" in page.text


def test_a_stopped_raters_answers_leave_the_report(researcher, study):
    campaign = study()
    for _ in range(2):
        work(visitor := Visitor(campaign))
    assert report_of(researcher, campaign).verdict.startswith("Too few ratings for a verdict")
    researcher.post(f"{campaign.get_absolute_url()}participants/{visitor.row.pk}/", {"action": "stop"})
    report = report_of(researcher, campaign)
    assert (report.findings.raters, report.findings.votes) == (1, 8) and "1 more were stopped" in report.methods


RANGES = {"first_from": 1, "first_to": 7, "second_from": 1, "second_to": 7, "vote_from": -2, "vote_to": 2}


def test_a_researcher_writes_changes_and_generates_test_questions(researcher, study):
    campaign = study()
    url, item = campaign.get_absolute_url() + "rating-questions/", campaign.items.filter(role="work").first()
    assert f"rating-questions/{item.pk}/" in researcher.get(url + "write/").text
    assert "accept every answer" in researcher.post(f"{url}{item.pk}/", RANGES | {"role": "quiz"}).text
    questions_of(campaign).filter(role="quiz").delete()
    researcher.post(f"{url}{item.pk}/", RANGES | {"first_to": 3, "role": "quiz", "lesson": "See the dots."})
    question = questions_of(campaign).get(role="quiz")
    assert not campaign.items.filter(role="work", subject=question.subject)

    visitor = Visitor(campaign)
    feedback = visitor.send(lease := visitor.leases()[0], liking(lease)).json()["feedback"]
    assert feedback["passed"] and feedback["message"].endswith("See the dots.")  # Hasty, the first, got a 2
    researcher.post(f"{url}{question.pk}/", RANGES | {"first_from": 7, "first_to": 4})
    assert not Judgment.objects.get().passed

    before = questions_of(campaign).count()
    assert "Made 3 test questions" in researcher.post(url, {"count": 3}, follow=True).text
    assert len({each.subject for each in questions_of(campaign)}) == before + 3
