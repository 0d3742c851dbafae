import csv
import io

import pytest
from django.core.files.storage import default_storage
from django.test import Client

from crowd.joining import join
from crowd.models import Participant
from glyphlab.errors import Refusal
from tests.support.material import run_queued
from tests.support.study import Visitor, change, running_campaign, true_answer, wrong_answer

RETURN = "https://app.prolific.com/submissions/complete?cc="


@pytest.fixture
def campaign(researcher, squares, settings):
    settings.PUBLIC_URL = "https://glyphs.example.org"
    codes = {"completed_code": "DONE", "screened_out_code": "OUT", "no_consent_code": "NO"}
    return running_campaign(researcher, squares, platform="prolific", pay="2.25", budget="100", **codes)


def from_prolific(campaign, pid):
    return Visitor(campaign, f"?PROLIFIC_PID={pid}&STUDY_ID=study1&SESSION_ID=session1")


def test_the_link_has_prolifics_placeholders(researcher, campaign):
    query = "PROLIFIC_PID={{%PROLIFIC_PID%}}&amp;STUDY_ID={{%STUDY_ID%}}&amp;SESSION_ID={{%SESSION_ID%}}"
    assert (
        f"https://glyphs.example.org/study/{campaign.token}/?{query}"
        in researcher.get(campaign.get_absolute_url()).text
    )


def test_each_ending_has_its_code_and_coming_back_shows_it_again(campaign):
    assert f"{RETURN}DONE" in from_prolific(campaign, "aa1").qualify().finish()
    assert f"{RETURN}OUT" in from_prolific(campaign, "bb2").do_all(wrong_answer).page()
    declined = Client().post(f"/study/{campaign.token}/?PROLIFIC_PID=cc3", {"consent": "no"})
    assert f"{RETURN}NO" in declined.text

    assert f"{RETURN}DONE" in from_prolific(campaign, "aa1").landing.text
    assert from_prolific(campaign, "BB2").ask()["state"] == "over"
    assert Participant.objects.count() == 2


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID==cmd", "?PROLIFIC_PID=a,b"])
def test_a_link_without_a_usable_id_is_refused(campaign, query):
    assert "lacks your participant ID" in Visitor(campaign, query).landing.text
    assert not Participant.objects.exists()


def test_pay_is_shown_before_consent_and_the_agreed_text_is_kept(researcher, campaign):
    change(researcher, campaign, consent_text="First <b>terms</b>.")
    page = Client().get(f"/study/{campaign.token}/?PROLIFIC_PID=aa1").text
    assert "$2.25 for each sheet" in page
    assert "First &lt;b&gt;terms" in page
    early = from_prolific(campaign, "aa1")
    change(researcher, campaign, consent_text="Second terms.")
    assert early.row.consent.text.startswith("First <b>terms</b>.")
    assert "$2.25" in early.row.consent.text
    assert from_prolific(campaign, "bb2").row.consent.text.startswith("Second terms.")


def test_no_earnings_go_into_two_bonus_files(researcher, campaign):
    visitor = from_prolific(campaign, "aa1").qualify()
    visitor.do_sheet()
    from_prolific(campaign, "bb2").do_all(wrong_answer)
    files = campaign.get_absolute_url() + "participants/bonuses/"
    researcher.post(files)
    assert researcher.get(files + "1/").text == "aa1,4.50\nbb2,2.25\n"
    assert "Nobody has earnings" in researcher.post(files, follow=True).text
    visitor.do_sheet()
    researcher.post(files)
    assert researcher.get(files + "2/").text == "aa1,2.25\n"


def test_a_participant_can_write_and_be_exported_and_erased(researcher, campaign):
    visitor = from_prolific(campaign, "aa1").qualify()
    visitor.do_sheet(lambda item: true_answer(item) | {"comment": "=my name"})
    visitor.client.post(visitor.url + "message/", {"text": "Please <erase> me"})
    page, url = campaign.get_absolute_url(), f"{campaign.get_absolute_url()}participants/{visitor.row.pk}/"
    assert "Please &lt;erase&gt; me" in researcher.get(page).text
    table = researcher.get(page + "judgments.csv").getvalue().decode()
    assert "aa1" not in table
    assert list(csv.DictReader(io.StringIO(table)))[-1]["comment"] == "'=my name"

    data = researcher.get(url + "export/").json()
    assert (data["id"], data["earned"], len(data["judgments"])) == ("aa1", "$4.50", 8)

    researcher.post(f"/projects/{campaign.project.slug}/export/", {"format": "judgments"})
    export = run_queued().result["file"]
    researcher.post(url, {"action": "erase", "confirm": "true"})
    assert not default_storage.exists(export)
    after = researcher.get(url + "export/")
    assert not any(trace in after.text for trace in ("aa1", "session1", "my name", "<erase>"))
    assert (after.json()["earned"], len(after.json()["judgments"])) == ("$4.50", 8)
    assert visitor.client.post(visitor.url + "sheet/").status_code == 410


def test_another_platform_names_its_own_parameter(researcher, squares, settings):
    settings.PUBLIC_URL = "https://glyphs.example.org"
    campaign = running_campaign(researcher, squares, platform="other", id_parameter="worker", completed_code="DONE")
    visitor = Visitor(campaign, "?worker=W7&source=forum").qualify()
    assert (visitor.row.external_id, visitor.row.references) == ("W7", {"source": "forum"})
    assert ">DONE<" in visitor.finish()


def test_simulated_participants_cannot_enter_a_real_campaign(campaign):
    with pytest.raises(Refusal, match="never in a real campaign"):
        join(campaign, simulated="careful")


def test_terms_that_change_while_being_read_are_shown_again(researcher, campaign):
    browser, link = Client(), f"/study/{campaign.token}/?PROLIFIC_PID=aa1"
    version = browser.get(link).context["version"]
    change(researcher, campaign, pay="0.01")
    assert "These terms changed" in browser.post(link, {"consent": "yes", "version": version}).text
    assert not Participant.objects.exists()
