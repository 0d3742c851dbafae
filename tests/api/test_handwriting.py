import io
import tomllib
import zipfile

from tests.support import material, writing
from training.models import TextSample
from visual.handwriting.corrections import text_now


def test_from_transcribed_lines_to_a_diagnosis(api, researcher, project):
    material.upload(researcher, project, writing.letters())
    dataset = api("post", "text-datasets/", {"paragraph_lines": 2})["dataset"]
    assert api("get", "datasets/")["count"] == 0 and api("get", "text-datasets/")["count"] == 1
    sample = api("get", f"text-datasets/{dataset}/samples/")["results"][0]
    assert api("get", f"text-datasets/{dataset}/samples/{sample['id']}.jpg").startswith(b"\xff\xd8")
    assert api("post", f"text-datasets/{dataset}/runs/", {"recipe": [1]}, 400)["detail"] == "recipe: Give an object."
    run = api("post", f"text-datasets/{dataset}/runs/", {"recipe": writing.SMALL | {"epochs": 9}})
    place = f"text-runs/{run['id']}/"
    assert tomllib.loads(api("get", f"{place}recipe.toml").decode())["epochs"] == 9
    api("post", f"{place}diagnosis/", status=400)
    api("post", f"jobs/{run['job']}/cancel/")
    assert "cer" in api("post", f"{place}continue/", {"epochs": 2})
    assert len(api("get", place)["epochs"]) == 2 and api("get", "runs/")["count"] == 0

    api("post", f"{place}diagnosis/")
    assert api("get", f"{place}diagnosis/")["sources"][0]["code"] == "5a"
    worst = api("get", f"{place}diagnosis/samples/")["results"][0]
    heat = api("get", f"{place}diagnosis/samples/{worst['id']}/")["heat"]
    assert {each["character"] for each in heat["characters"]} >= set(worst["truth"])
    api("patch", f"{place}diagnosis/samples/{worst['id']}/", {"G": "fine"})
    api("patch", f"{place}diagnosis/", {"A": "yes"})
    diagnosis = api("get", f"{place}diagnosis/")
    assert diagnosis["sources"] == [] and diagnosis["tallies"]["G"]["fine"] == 1

    api("post", f"{place}transcriptions/", {"format": "text"})
    archive = api("get", f"{place}transcriptions/{project.jobs.latest('pk').pk}.zip")
    assert "ABOUT" in zipfile.ZipFile(io.BytesIO(archive)).namelist()
    assert api("post", f"{place}diagnosis/remedy/", {"source": "5a"})["earlier"] == run["id"]

    corrected = "\n".join(f"{line} anew" for line in worst["truth"].splitlines())
    api("post", f"{place}diagnosis/samples/{worst['id']}/correct/", {"text": corrected})
    assert text_now(TextSample.objects.get(pk=worst["sample"])) == corrected
