"""The collection task, as participants' browsers and the researcher meet it."""

from random import Random

import pytest

from annotation.collecting.kind import as_shown
from annotation.models import Glyph, Outline, Sign
from crowd.models import Campaign, Item
from crowd.simulating import simulate_crowd
from glyphlab.models import Project
from tests.support.material import PITCH, run_queued
from tests.support.study import Visitor, act, change


@pytest.fixture
def campaign(squares, researcher):
    """A block round each of twenty squares. Two have no glyph yet, and so are the real work."""
    page = squares.pages.get()
    for index in range(20):
        page.blocks.create(left=index % 8 * PITCH, top=index // 8 * PITCH, width=PITCH, height=PITCH)
    Glyph.objects.filter(pk__in=list(Glyph.objects.order_by("pk").values_list("pk", flat=True)[:2])).delete()
    researcher.post(f"/projects/{squares.slug}/collection-campaigns/", {"name": "Collect", "unit": "blocks"})
    campaign = Campaign.objects.get(pk=run_queued().result["campaign"])
    researcher.post(campaign.get_absolute_url() + "collecting/questions/")
    assert change(researcher, campaign, min_seconds=0).status_code == 302
    act(researcher, campaign, "launch")
    assert (campaign.state, campaign.size) == ("running", 2)
    return campaign


def naming(code):
    def answer(item):
        mine = [{"box": [60, 60, 40, 40], "sign": Sign.objects.get(code=code).pk}]
        return {"cuts": as_shown(item, item.truth[0]["cuts"]) if item.truth else mine}

    return answer


def test_a_second_person_corrects_and_a_third_validates(campaign, researcher, take):
    work = campaign.items.filter(role=Item.Role.WORK)
    Visitor(campaign).do_all(naming("slab"))
    assert [(item.state, item.judged) for item in work.all()] == [("open", 1)] * 2  # nobody checks their own work
    second = Visitor(campaign)
    second.do_sheet(naming("slab"))
    shown = {item["id"]: item["earlier"] for item in second.sheet["items"]}
    assert [shown[lease.pk] for lease in second.leases() if not lease.item.truth] == [
        naming("slab")(work[0])["cuts"]
    ] * 2
    second.do_all(naming("frame"))
    third = Visitor(campaign, "?id=secret-name").do_all(naming("frame"))
    assert [(item.state, item.judged) for item in work.all()] == [("agreed", 3)] * 2

    review = campaign.get_absolute_url() + "collecting/review/"
    assert "Accept the 2 validated" in researcher.get(review).text
    for _ in range(2):
        researcher.post(review, {"action": "validated"})
    assert [o.glyph.sign.code for o in Outline.objects.filter(source="crowd")] == ["frame"] * 2
    for format in ("coco", "judgments", "participants"):
        everything = b"".join(take(format).values())
        assert (third.row.pseudonym.encode() in everything, b"secret-name" in everything) == (True, False)
    researcher.post(review, {"action": "reject", "item": work[0].pk})
    assert Glyph.objects.count() == 47


def test_what_was_collected_follows_its_sign_through_merges(campaign, researcher):
    for _ in range(2):
        Visitor(campaign).do_all(naming("slab"))
    home = campaign.project.get_absolute_url()
    Sign.objects.first().catalog.signs.create(code="tile")
    for old, new in (("slab", "frame"), ("frame", "tile")):
        researcher.post(f"{home}signs/{Sign.objects.get(code=old).pk}/", {"action": "merge", "code": new})
    researcher.post(campaign.get_absolute_url() + "collecting/review/", {"action": "validated"})
    assert [o.glyph.sign.code for o in Outline.objects.filter(source="crowd")] == ["tile"] * 2


def test_an_item_whose_sign_was_removed_holds_back_no_other(campaign, researcher):
    first = campaign.items.filter(role=Item.Role.WORK).earliest("pk")
    for _ in range(2):
        Visitor(campaign).do_all(lambda item: naming("slab" if item == first else "frame")(item))
    Glyph.objects.filter(sign__code="slab").delete()
    Sign.objects.filter(code="slab").delete()
    reply = researcher.post(campaign.get_absolute_url() + "collecting/review/", {"action": "validated"}, follow=True)
    assert "Accepted 1 item. Left 1 item: The sign slab was removed." in reply.text
    assert [o.glyph.sign.code for o in Outline.objects.filter(source="crowd")] == ["frame"]


def test_waving_work_through_fails_the_quiz(campaign):
    visitor = Visitor(campaign)
    for shown, lease in zip(visitor.ask()["items"], visitor.leases(), strict=True):
        assert shown.keys() == {"id", "picture", "width", "height", "earlier"}
        reply = visitor.send(lease, {"cuts": shown["earlier"] or [], "empty": True}).json()
        assert reply["feedback"]["passed"] is False
    assert visitor.row.status == "screened_out"


@pytest.mark.parametrize("cuts", [None, [], [1], [{"box": [0, 0, 9, 9]}], [{"box": [0, 0, 999, 9], "sign": "first"}]])
def test_a_bad_answer_is_refused(campaign, cuts):
    if cuts and cuts[0] != 1 and "sign" in cuts[0]:
        cuts = [cuts[0] | {"sign": Sign.objects.first().pk}]
    visitor = Visitor(campaign)
    assert visitor.send(visitor.leases()[0], {"cuts": cuts}).status_code == 400


def test_guesses_are_only_for_the_holder_of_an_item(campaign):
    holder, other = Visitor(campaign), Visitor(campaign)
    url = f"{holder.url}guesses/{holder.leases()[0].pk}/"
    assert holder.client.post(url, [0, 0, 9, 9], "application/json").json() == {"guesses": []}
    assert other.client.post(url, [0, 0, 9, 9], "application/json").status_code == 404


def test_a_simulated_crowd_can_rehearse_it(campaign):
    Project.objects.update(rehearsal=True)
    simulate_crowd(Campaign.objects.get(), Random(0))
    assert not campaign.items.filter(role=Item.Role.WORK, state="open").exists()
