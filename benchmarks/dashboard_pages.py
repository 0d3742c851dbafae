"""How long the dashboard's pages take to answer, over HTTP, for a campaign with many (simulated) judgments."""

import argparse
import json
import statistics
import time

from crowd_staging import serving, stage_campaign, throwaway_home
from load_driver import Connection


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgments", type=int, default=100_000)
    judgments = parser.parse_args().judgments

    with throwaway_home():
        from annotation.outlining.analysis import plan_analysis
        from glyphlab.accounts import administrator, sign_in_path
        from glyphlab.jobs.running import run_here

        campaign = stage_campaign(round(judgments / 2 / 0.9), 40, done=0.9)
        began = time.monotonic()
        run_here(plan_analysis(campaign))
        report = {"analysis job": round(1000 * (time.monotonic() - began))}
        item, person = campaign.items.filter(state="agreed").last(), campaign.participants.last()
        tabs = ["", "questions/", "questions/draw/", "review/", "review/?page=1000", f"review/{item.pk}/", "analysis/"]
        tabs += ["participants/", f"participants/{person.pk}/", "settings/", "preview/", "judgments.csv"]
        home = campaign.project.get_absolute_url()
        paths = [home, f"{home}outline-campaigns/", *(campaign.get_absolute_url() + tab for tab in tabs)]
        sign_in = sign_in_path(administrator())
        with serving() as port:
            time.sleep(3)  # the workers are still starting
            browser = Connection(port)
            browser.request("GET", sign_in)
            for path in [*paths, f"/study/{campaign.token}/"]:
                times = []
                for _ in range(1 if path.endswith(".csv") else 5):
                    began = time.monotonic()
                    browser.request("GET", path)
                    times.append(time.monotonic() - began)
                report[path] = round(1000 * statistics.median(times))
    print(json.dumps({"median_ms": report}, indent=1))


if __name__ == "__main__":
    main()
