from random import Random

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection

from annotation.outlining.analysis import plan_analysis
from annotation.outlining.questions import questions_from_outlines
from annotation.sample_codex import add_sample_codex
from crowd.kinds import Behaviour
from crowd.simulating import simulate_crowd
from glyphlab.jobs.running import run_here
from glyphlab.projects import create_project
from tests.support.study import act, draft_campaign

CAREFUL, SLOPPY, SPAMMING, _ = Behaviour


@pytest.fixture
def keys_from_the_start(db):
    """Simulated draws are seeded by rows' keys, and PostgreSQL goes on counting those from earlier tests."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


@pytest.mark.once
@pytest.mark.usefixtures("keys_from_the_start")
def test_a_third_of_spammers_leaves_the_consensus_as_good_as_a_clean_crowds(researcher, owner):
    project = create_project("Rehearsal", owner, synthetic=True, rehearsal=True)
    add_sample_codex(project, pages=4)
    found = []
    for crowd in ([CAREFUL, SLOPPY], [SPAMMING, CAREFUL, SLOPPY]):
        campaign = draft_campaign(researcher, project, questions=0)
        questions_from_outlines(campaign, 17, random=Random(0))
        act(researcher, campaign, "launch")
        simulate_crowd(campaign, Random(0), behaviours=crowd)
        found.append(run_here(plan_analysis(campaign))["mean_iou"])
    assert found[0] > 0.85
    assert abs(found[0] - found[1]) < 0.01
    assert set(campaign.participants.filter(simulated="spamming").values_list("status", flat=True)) == {"screened_out"}

    url = campaign.get_absolute_url()
    assert "simulated, spamming" in researcher.get(url + "participants/").text
    lines = researcher.get(url + "judgments.csv").getvalue().splitlines()[1:]
    assert lines and all(line.endswith(b",yes") for line in lines)
    assert "simulated participants" in researcher.get(f"/study/{campaign.token}/").text
