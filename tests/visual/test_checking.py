"""Runs flag agreed outlines that lie on the wrong glyph."""

from annotation.models import Sign
from crowd.models import Campaign, Item
from tests.support.material import run_queued
from training.engine.samples import TEST

CHECK = "/projects/codex/heatmaps/check/"


def agreed(campaign, asked, drawn):
    """As when a crowd was asked for one sample's glyph, and agreed on another's outline."""
    data, result = {"targets": [{"glyph": asked.outline.glyph_id}]}, {"marks": [{"outline": drawn.outline.geometry}]}
    return campaign.items.create(subject=asked.pk, data=data, result=result, state="agreed", certainty=0.9)


def other_sign_on_the_page(sample, among):
    page = sample.outline.glyph.page_id
    return next(each for each in among if each.label != sample.label and each.outline.glyph.page_id == page)


def test_wrong_glyphs_go_to_review_and_learnt_glyphs_are_never_judged(researcher, codex, runs):
    samples = list(runs[0].dataset.samples.select_related("outline__glyph").order_by("index"))
    tested, learnt = [s for s in samples if s.side == TEST], [s for s in samples if s.side != TEST]
    campaign = Campaign.objects.create(project=codex, name="Outlines", kind="outline")
    right = [agreed(campaign, sample, sample) for sample in tested]
    wrong = [agreed(campaign, other_sign_on_the_page(sample, samples), sample) for sample in tested]
    seen = [agreed(campaign, other_sign_on_the_page(sample, tested), sample) for sample in learnt]
    stranger = tested[-1].outline.glyph
    stranger.sign = Sign.objects.create(catalog=stranger.sign.catalog, code="new")
    stranger.save()

    def check():
        researcher.post(CHECK, {"campaign": campaign.pk, "runs": [runs[0].pk], "sure": 90})
        return run_queued().result

    result = check()
    flagged = set(Item.objects.exclude(flag=""))
    assert len(flagged & set(wrong)) >= 0.8 * len(wrong)
    assert len(flagged & set(right)) <= 0.08 * len(right)
    assert not flagged & set(seen)
    assert [result[key] for key in ("trained_on", "judged", "unknown_sign")] == [len(seen), 2 * len(tested) - 1, 1]
    assert all("Is it the wrong glyph?" in item.flag and item.certainty == 0 for item in flagged)
    assert f"flagged {len(flagged)} items" in researcher.get(result["url"]).text
    assert check()["flagged"] == []  # what a researcher has been shown is not sent again


def test_what_an_earlier_run_learnt_counts_as_learnt(researcher, codex, runs):
    keen, hasty = runs
    campaign = Campaign.objects.create(project=codex, name="Outlines", kind="outline")
    sample = keen.dataset.samples.filter(side=TEST).first()
    agreed(campaign, sample, sample)
    hasty.dataset.pk = None
    hasty.dataset.save()
    hasty.dataset.samples.create(index=0, outline=sample.outline, label=0, side=0, **sample.box._asdict())
    hasty.dataset_id = hasty.dataset.pk
    hasty.save()
    keen.earlier = hasty
    keen.save()
    researcher.post(CHECK, {"campaign": campaign.pk, "runs": [keen.pk], "sure": 90})
    assert run_queued().result["trained_on"] == 1
