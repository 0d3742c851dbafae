"""What is done differently for a large campaign gives what a small one gets."""

import re

import pytest

from glyphlab.members import issue_token
from tests.support.study import Visitor, running_campaign


@pytest.fixture
def campaign(researcher, squares):
    campaign = running_campaign(researcher, squares, max_per_participant=12)
    for _ in range(2):
        Visitor(campaign).do_all()
    return campaign


def test_finding_keys_first_gives_the_same_pages(researcher, owner, campaign, monkeypatch):
    home, api = campaign.project.get_absolute_url(), f"/api/v1{campaign.get_absolute_url()}"
    token = {"Authorization": f"Bearer {issue_token(campaign.project, owner, 'Test')}"}
    urls = [f"{home}glyphs/", f"{home}signs/"]
    urls += [campaign.get_absolute_url() + tab for tab in ("questions/", "questions/draw/", "review/", "participants/")]
    urls += [f"{api}{rows}/?page=2&page_size=5" for rows in ("items", "judgments", "questions")]

    def pages():
        responses = [researcher.get(url, headers=token) for url in urls]
        assert {response.status_code for response in responses} == {200}
        return [re.sub(r"\w{64}", "a CSRF token", response.text) for response in responses]

    plain = pages()
    monkeypatch.setattr("glyphlab.paging.LONG_LIST", 0)
    assert pages() == plain


def test_judgments_are_streamed_whole_and_a_break_shows(researcher, campaign, monkeypatch):
    url = campaign.get_absolute_url() + "judgments.csv"
    whole = researcher.get(url).getvalue()
    assert len(whole.splitlines()) == 1 + 24

    monkeypatch.setattr("crowd.exports.BATCH", 5)
    monkeypatch.setattr("glyphlab.downloads.ROWS_AT_ONCE", 3)
    assert researcher.get(url).getvalue() == whole

    campaign.judgments.filter(pk=campaign.judgments.latest("pk").pk).update(answer={})
    pieces = []
    with pytest.raises(KeyError):
        pieces.extend(researcher.get(url))
    assert whole.startswith(b"".join(pieces[:-1])) and b"incomplete" in pieces[-1]
