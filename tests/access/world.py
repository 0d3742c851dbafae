"""A project that holds one of everything, with hostile text wherever a person can type, and each kind of visitor."""

import re

from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation.collecting.kind import as_shown
from annotation.models import Glyph, Sign, Variant
from crowd.models import Item
from glyphlab.members import issue_token
from glyphlab.models import Job, Project, User
from glyphlab.projects import create_project
from tests.support import material
from tests.support.study import Visitor, true_answer
from tests.support.writing import SMALL
from visual.models import GlyphMap, Heatmap, Inspection

# A formula, a way out of an attribute and of a script, a tag, a template, TeX, a path and a second header.
PLANTED = "=1+1\"' onplanted=x></script><x-planted>{{7*7}}$\\x{$%s,../..\r\nX-Planted: 1"
PLATFORM_ID, MESSAGE, TEST_ANSWER, LESSON, CODE = (
    "SECRET-id",
    "SECRET-letter",
    "SECRET-answer",
    "SECRET-why",
    "SECRET-cc",
)
FAR_POINT = "61.25"  # in a hidden question's right answer alone


def account(name, project=None, role="", **fields):
    """Their browser, which also carries their API token."""
    user = User.objects.create_user(name, **fields)
    if role:
        project.memberships.create(user=user, role=role)
    client = Client(headers={"Authorization": f"Bearer {issue_token(project, user, PLANTED)}"} if project else {})
    client.force_login(user)
    return client


class World:
    def __init__(self, mark):
        """`mark` is in all its names, so that they can be recognised wherever they turn up."""
        self.text, self.ids = f"{PLANTED} {mark}", {}
        self.file_name = re.sub(r'[/\\"\r\n]', "", self.text)  # a browser would escape those
        founder = User.objects.create_user(f"{mark}-founder")
        self.project = create_project(self.text, founder, description=self.text)
        self.visitors = {role: account(f"{mark}-{role}", self.project, role) for role in ("viewer", "editor", "owner")}
        self.owner = self.visitors["owner"]
        self.ids |= {
            "project": self.project.pk,
            "project_type": ContentType.objects.get_for_model(Project).pk,
            "user": founder.pk,
            "member": self.project.memberships.get(user=founder).pk,
            "token": self.project.tokens.get(user__username=f"{mark}-owner").pk,
            "invitation_secret": self.api("post", "invitations/")["link"].split("/")[-2],
            "invitation": self.project.invitations.get().pk,
        }
        for add in (
            self._material,
            self._outlining,
            self._collecting,
            self._training,
            self._rating,
            self._handwriting,
            self._exports,
        ):
            add()
        self.ids |= {"job": self.project.jobs.first().pk, "entry": self.project.trail.first().pk}

    def api(self, method, place, data=None, **files):
        """A job is run at once, and comes back as its row."""
        url = f"/api/v1/projects/{self.project.slug}/{place}"
        if files:
            reply = self.owner.post(url, (data or {}) | {"file": SimpleUploadedFile(*files["file"])})
        else:
            reply = getattr(self.owner, method)(url, data or {}, content_type="application/json")
        assert reply.status_code < 300, reply.text
        if reply.status_code != 202:
            return reply.json() if reply.content else None
        material.run_queued()
        job = Job.objects.get(pk=reply.json()["id"])
        assert job.done and not job.result.get("problems"), (job.message, job.result)
        return job

    def _material(self):
        squares, name = material.squares(), re.sub(r"[/\\\r]", "", self.text) + ".jpg"
        coco = squares["annotations.json"] | {
            "images": [image | {"file_name": name} for image in squares["annotations.json"]["images"]],
            "categories": [
                each | {"name": self.text + each["name"]} for each in squares["annotations.json"]["categories"]
            ],
        }
        upload = self.file_name + ".zip", material.zipped({name: squares["page.jpg"], "annotations.json": coco})
        self.api(
            "post", "imports/", dict.fromkeys(["catalog", "shelfmark", "rights", "credit"], self.text), file=upload
        )
        page, (sign, second) = (
            self.project.pages.get(),
            Sign.objects.filter(catalog__project=self.project).order_by("pk"),
        )
        self.code, glyph = sign.code, Glyph.objects.filter(page=page).latest("pk")
        self.api("patch", f"signs/{sign.pk}/", {"name": self.text, "diagnostic_parts": self.text})
        self.api("patch", f"glyphs/{glyph.pk}/", {"phonetic": self.text, "alternative": self.text})
        line = self.api("post", f"pages/{page.pk}/lines/", {"box": [5, 5, 300, 20], "text": self.text})
        self.api("patch", f"regions/{line['region']}/", {"kind": self.text})
        self.ids |= {"page": page.pk, "stored_file": page.image, "glyph": glyph.pk, "catalog": sign.catalog_id}
        self.ids |= {"sign": sign.pk, "second_sign": second.pk, "line": line["id"], "region": line["region"]}
        self.ids["check"] = self.api("post", "imports/", {"check": "true"}, file=upload).pk

    def _launch(self, number, **settings):
        texts = dict.fromkeys(["name", "instructions", "consent_text"], self.text)
        self.api("patch", f"campaigns/{number}/", {"min_seconds": 0, **texts, **settings})
        self.api("post", f"campaigns/{number}/actions/", {"action": "launch"})
        return self.project.campaigns.get(pk=number)

    def _commenting(self, answers):
        return lambda item: answers(item) | {"comment": TEST_ANSWER if item.truth else self.text}

    def _outlining(self):
        number = self.api("post", "outline-campaigns/", {"name": self.text}).result["campaign"]
        self.api("post", f"outline-campaigns/{number}/questions/", {"count": 12})
        campaign = self._launch(number, pay=0.16, budget=20, completed_code=CODE)
        self.project.campaigns.update(platform="other")  # after the launch, which would want a public address
        question = campaign.items.filter(role=Item.Role.HIDDEN).first()
        extra = question.truth[0] | {"outline": f"POLYGON ((0 0, {FAR_POINT} 0, 9 9, 0 0))"}
        campaign.items.filter(pk=question.pk).update(truth=[*question.truth, extra])
        working, second, stopped = (Visitor(campaign, f"?id={PLATFORM_ID}{n}&source=x").qualify() for n in range(3))
        for visitor in (working, second):
            visitor.do_sheet(self._commenting(true_answer))
        working.client.post(working.url + "message/", {"text": self.text + MESSAGE})
        self.api("post", f"campaigns/{number}/participants/{stopped.row.pk}/", {"action": "stop"})
        self.api("post", f"campaigns/{number}/bonuses/")
        self.api("post", f"outline-campaigns/{number}/analysis/")
        item = campaign.items.filter(state=Item.State.AGREED).first()
        self.visitors |= {"participant": working.client, "stopped": stopped.client}
        self.ids |= {"campaign": number, "study": campaign.token, "question": question.pk, "item": item.pk}
        self.ids |= {
            "participant": working.row.pk,
            "lease": working.leases()[0].pk,
            "judgment": item.judgments.first().pk,
        }
        self.ids["variant"] = Variant.objects.filter(sign=self.ids["sign"]).first().pk

    def _collecting(self):
        page, pitch = self.project.pages.get(), material.PITCH
        boxes = [(n % 8 * pitch, n // 8 * pitch, pitch, pitch) for n in range(8)] + [
            (0, 900, 50, 50),
            (60, 900, 50, 50),
        ]
        for left, top, width, height in boxes:  # the last two hold no glyph, and so are the real work
            block = page.blocks.create(left=left, top=top, width=width, height=height, position=self.text[:50])
        number = self.api("post", "collection-campaigns/", {"name": self.text}).result["campaign"]
        self.api("post", f"collection-campaigns/{number}/questions/", {"count": 6})
        campaign = self._launch(number)

        def cuts(item):
            mine = [{"box": [5, 5, 30, 30], "sign": self.ids["sign"]}]
            return {"cuts": as_shown(item, item.truth[0]["cuts"]) if item.truth else mine}

        Visitor(campaign).do_all(self._commenting(cuts))
        self.collector = Visitor(campaign)
        self.ids |= {"block": block.pk, "collection": number, "collection_study": campaign.token}
        self.ids["collection_lease"] = self.collector.leases()[0].pk
        self.ids["collection_item"] = campaign.items.filter(role=Item.Role.WORK).first().pk
        self.ids["collection_question"] = campaign.items.filter(role=Item.Role.HIDDEN).first().pk
        self.ids["counterpart"] = self.api("post", "signs/", {"code": self.text, "catalog": self.text + "2"})["id"]
        self.api("put", f"signs/{self.ids['sign']}/counterparts/{self.ids['counterpart']}/")

    def _training(self):
        dataset = self.api("post", "datasets/", {"name": self.text}).result["dataset"]
        recipe = {"epochs": 1, "size": 32}
        run, second = (
            self.api("post", f"datasets/{dataset}/runs/", {"recipe": recipe, "seed": n, "name": self.text})["id"]
            for n in range(2)
        )
        material.run_queued()
        self.api("post", "heatmaps/", {"runs": [run, second]})
        picture = self.file_name + ".png", material.image_bytes(material.noise(0))
        self.ids["upload"] = self.api("post", f"runs/{run}/predict/", file=picture).pk
        where = {"run": run, "sign": self.code, "where": f"block-{self.ids['block']}"}
        self.ids["search"] = self.api("post", "heatmaps/searches/", where).pk
        self.api("post", "maps/", {"source": f"run-{run}"})
        grid = self.api("post", f"datasets/{dataset}/grids/")
        self.api("post", f"jobs/{grid['job']}/cancel/")
        heatmap = Heatmap.objects.filter(run=run).first()
        self.ids |= {"dataset": dataset, "run": run, "second_run": second, "grid": grid["id"]}
        self.ids |= {
            "heatmap": heatmap.pk,
            "sample": heatmap.sample_id,
            "prediction": heatmap.run.predictions.first().pk,
        }
        self.ids["map"] = GlyphMap.objects.get(dataset=dataset).pk

    def _rating(self):
        study = {"name": self.text, "runs": [self.ids["run"], self.ids["second_run"]], "raters": 3}
        campaign = self._launch(self.api("post", "rating-campaigns/", study).result["campaign"])
        question = campaign.items.filter(role=Item.Role.HIDDEN).first()
        self.api("patch", f"rating-campaigns/{campaign.pk}/questions/{question.pk}/", {"lesson": self.text + LESSON})
        for _ in range(2):
            rater = Visitor(campaign)
            while (rater.sheet or rater.ask())["state"] != "over":
                for lease in rater.leases():
                    turn = -1 if lease.secret["sides"][1] == "on target" else 1
                    comment = TEST_ANSWER if lease.item.truth else self.text
                    answer = {"ratings": [7, 1][::turn], "preference": 2 * turn, "comment": comment}
                    assert rater.send(lease, answer).status_code == 200
        self.ids |= {"rating": campaign.pk, "rating_study": campaign.token, "rating_question": question.pk}
        self.ids["rating_item"] = campaign.items.filter(role=Item.Role.WORK).first().pk

    def _handwriting(self):
        for top in range(4):
            line = {"box": [5, 210 + 160 * top, 600, 20], "text": f"{self.text} {top}"}
            self.api("post", f"pages/{self.ids['page']}/lines/", line)
        dataset = self.api("post", "text-datasets/", {"name": self.text}).result["dataset"]
        run = self.api("post", f"text-datasets/{dataset}/runs/", {"recipe": SMALL | {"epochs": 1}})["id"]
        material.run_queued()
        self.api("post", f"text-runs/{run}/diagnosis/")
        inspection = Inspection.objects.filter(diagnosis__run=run).first()
        self.ids |= {"text_dataset": dataset, "text_run": run, "inspection": inspection.pk}
        self.ids["text_sample"] = inspection.sample_id
        self.ids["transcriptions"] = self.api("post", f"text-runs/{run}/transcriptions/", {"format": "page"}).pk

    def _exports(self):
        self.ids["export"] = self.api("post", "exports/", {"format": "coco"}).pk
        self.ids["judgments_export"] = self.api("post", "exports/", {"format": "judgments"}).pk
