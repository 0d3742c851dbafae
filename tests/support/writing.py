"""Synthetic pages of running text in PAGE XML, and recipes small enough to learn them in seconds."""

from functools import cache
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support import material

LETTERS, PITCH, ADVANCE, MARGIN = "aekostv", 30, 18, 12
SMALL = {"channels": 48, "line_height": 16, "cell_width": 4, "cell_height": 4}
SMALL |= {"batch_size": 2, "learning_rate": 0.01, "dropout": 0, "distortion": 0}


def words(random, count=3, lengths=(3, 5)):
    return " ".join("".join(random.choice(list(LETTERS), random.integers(*lengths))) for _ in range(count))


def written(texts, random, top=0, unsteady=8, mirrored=False):
    """An image of the lines, each letter turned by up to `unsteady` degrees."""
    image = Image.new("L", (2 * MARGIN + ADVANCE * max(map(len, texts)), top + PITCH * len(texts)), 225)
    font = ImageFont.load_default(24)
    for row, text in enumerate(texts):
        for place, letter in enumerate(text):
            stamp = Image.new("L", (PITCH, PITCH))
            ImageDraw.Draw(stamp).text((PITCH / 2, PITCH / 2), letter, 255, font, "mm", stroke_width=0.4)
            x, y = MARGIN - 6 + ADVANCE * place + random.integers(-1, 2), top + PITCH * row + random.integers(-2, 3)
            image.paste(40, (int(x), int(y)), stamp.rotate(random.uniform(-unsteady, unsteady), Image.BILINEAR))
    return image.transpose(Image.FLIP_LEFT_RIGHT) if mirrored else image


def _element(tag, name, box, inside="", text=""):
    left, top, right, bottom = box
    coords = f'<Coords points="{left},{top} {right},{top} {right},{bottom} {left},{bottom}"/>'
    said = f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv>" if text else ""
    return f'<{tag} id="{name}">{coords}{inside}{said}</{tag}>'


def page(name, image, texts, with_lines=True):
    """Its two files. Without lines, only the region has the text."""
    lines = "".join(
        _element("TextLine", f"l{row}", (0, PITCH * row, image.width, PITCH * (row + 1)), text=text)
        for row, text in enumerate(texts)
    )
    region = _element(
        "TextRegion", "r", (0, 0, *image.size), lines * with_lines, "" if with_lines else "\n".join(texts)
    )
    xml = (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
        f'<Page imageFilename="{name}.png" imageWidth="{image.width}" imageHeight="{image.height}">'
        f"{region}</Page></PcGts>"
    )
    return {f"{name}.png": material.image_bytes(image), f"{name}.xml": xml.encode()}


@cache
def letters(pages=10, lines=6, with_lines=True, unsteady=8, lengths=(3, 5), miswritten=lambda number, texts: texts):
    """`miswritten` gets a page's number and what it shows, and gives its transcription."""
    random, files = np.random.default_rng(0), {}
    for number in range(1, pages + 1):
        texts = [words(random, lengths=lengths) for _ in range(lines)]
        image = written(texts, random, unsteady=unsteady)
        files |= page(f"letter-{number}", image, miswritten(number, texts), with_lines)
    return files


class Study:
    """Freezes and trains through the dashboard."""

    def __init__(self, client, project, files, paragraph_lines=2):
        self.client, self.project = client, project
        assert material.upload(client, project, files).done
        self.dataset = self.freeze(paragraph_lines)

    def freeze(self, paragraph_lines=2):
        fields = {"name": "Letters", "paragraph_lines": paragraph_lines}
        self.client.post(f"/projects/{self.project.slug}/datasets/text/", fields)
        job = material.run_queued()
        assert job.done, job.message
        return self.project.datasets.get(pk=job.result["dataset"])

    def launch(self, **changes):
        url = f"{self.dataset.get_absolute_url()}recipe/"
        fields = self.client.get(url).context["form"].initial | SMALL | {"seed": 0, "launch": ""} | changes
        response = self.client.post(url, {name: value for name, value in fields.items() if value is not None})
        assert response.status_code == 302, response.text
        return self.dataset.runs.latest("pk")

    def train(self, **changes):
        run = self.launch(**changes)
        material.run_queued()
        run.refresh_from_db()
        return run

    def diagnose(self, run):
        """The guided page."""
        self.client.post(f"{run.get_absolute_url()}diagnosis/start/")
        job = material.run_queued()
        assert job.done, job.message
        return self.client.get(f"{run.get_absolute_url()}diagnosis/")
