"""A project's material. All geometry is WKT in the upright page's pixels, and files are names in the file store."""

import shapely
from django.conf import settings
from django.db import models
from django.db.models import Q

from annotation.geometry import Box, Region
from crowd.models import Item
from glyphlab.models import Project


class Page(models.Model):
    class Split(models.TextChoices):
        TRAIN = "train"
        VALIDATION = "validation"
        TEST = "test"

    project = models.ForeignKey(Project, models.CASCADE, related_name="pages")
    name = models.TextField()
    digest = models.CharField(max_length=64)  # SHA-256 of the original
    original = models.CharField(max_length=200)
    image = models.CharField(max_length=200)  # upright and 8-bit: the original itself, where that already is
    thumbnail = models.CharField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    split = models.CharField(max_length=10, choices=Split, blank=True)  # the side that the data itself gave it
    tiles = models.CharField(max_length=200, blank=True)  # the folder of a large page's pyramid
    ink = models.CharField(max_length=200, blank=True)  # a PNG that is black where the ink is

    shelfmark = models.CharField(max_length=500, blank=True)
    folio = models.CharField("page or folio", max_length=200, blank=True)
    rights = models.TextField(blank=True, max_length=5000)
    credit = models.TextField(blank=True, max_length=5000)
    canvas = models.JSONField(null=True)  # where it came from IIIF: `id`, `width`, `height` and `manifest`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_page_per_image")]

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)


class Block(models.Model):
    page = models.ForeignKey(Page, models.CASCADE, related_name="blocks")
    left = models.PositiveIntegerField()
    top = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    position = models.CharField(max_length=50, blank=True)  # as scholars cite it, such as B2

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.width, self.height)


class Catalog(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="catalogs")
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


class Sign(models.Model):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="signs")
    code = models.CharField(max_length=200)
    name = models.CharField(max_length=200, blank=True)
    diagnostic_parts = models.TextField(blank=True)  # in words
    counterparts = models.ManyToManyField("self")  # the same sign in the project's other catalogs

    class Meta:
        constraints = [models.UniqueConstraint(fields=["catalog", "code"], name="one_sign_per_code")]

    def __str__(self) -> str:
        return self.code


class Glyph(models.Model):
    page = models.ForeignKey(Page, models.CASCADE, related_name="glyphs")
    block = models.ForeignKey(Block, models.SET_NULL, null=True, related_name="glyphs")
    sign = models.ForeignKey(Sign, models.RESTRICT, related_name="glyphs")
    fingerprint = models.CharField(max_length=32, blank=True)  # of what was imported, which later edits don't change
    reading_order = models.PositiveSmallIntegerField(null=True, blank=True)
    quality = models.PositiveSmallIntegerField(null=True, blank=True)  # the scholar's: 0 undecipherable to 4 high
    infix = models.BooleanField(default=False)
    phonetic = models.CharField("phonetic value", max_length=200, blank=True)
    uncertain = models.BooleanField("the reading is uncertain", default=False)
    alternative = models.CharField("alternative reading", max_length=200, blank=True)
    parts = models.TextField(blank=True)  # its diagnostic parts

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["page", "fingerprint"], condition=~Q(fingerprint=""), name="imported_once")
        ]


class Relabelling(models.Model):
    """A change of a glyph's sign. Codes are kept as they were, since signs get renamed and merged."""

    glyph = models.ForeignKey(Glyph, models.CASCADE, related_name="relabellings")
    before = models.CharField(max_length=200)
    after = models.CharField(max_length=200)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Variant(models.Model):
    sign = models.ForeignKey(Sign, models.CASCADE, related_name="variants")
    image = models.CharField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    glyph = models.ForeignKey(Glyph, models.CASCADE, null=True, related_name="+")  # where it was cut from a page
    parts = models.TextField(blank=True)  # its diagnostic parts, in this image's pixels


class Outline(models.Model):
    """One version of a glyph's outline. Versions never change, so a dataset can pin them."""

    class Shape(models.TextChoices):
        POLYGON = "polygon"
        BOX = "box"
        INK = "ink"

    class Source(models.TextChoices):
        IMPORT = "import", "imported"
        CROWD = "crowd", "from the crowd"
        SIMULATED = "simulated", "from a simulated crowd"
        RESEARCHER = "researcher", "drawn by a researcher"

    glyph = models.ForeignKey(Glyph, models.CASCADE, related_name="outlines")
    current = models.BooleanField(default=True)
    geometry = models.TextField()
    shape = models.CharField(max_length=10, choices=Shape, default=Shape.POLYGON)
    source = models.CharField(max_length=10, choices=Source)
    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="outlines")
    certainty = models.FloatField(null=True)
    maker = models.CharField(max_length=500, blank=True)  # who or what an imported file says made it
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["glyph"], condition=Q(current=True), name="one_current_outline")]

    @property
    def region(self) -> Region:
        return shapely.from_wkt(self.geometry)


class TextRegion(models.Model):
    """A paragraph or column of running text. Text is Unicode in NFC, and rows are in reading order by `order`."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="text_regions")
    order = models.PositiveIntegerField()
    name = models.CharField(max_length=200, blank=True)  # its ID in the file that it came from
    kind = models.CharField(max_length=200, blank=True)
    geometry = models.TextField()
    text = models.TextField(blank=True)  # the region's own, for one that was transcribed without lines
    fingerprint = models.CharField(max_length=32, blank=True)

    class Meta:
        ordering = ["page_id", "order"]


class TextLine(models.Model):
    region = models.ForeignKey(TextRegion, models.CASCADE, related_name="lines")
    order = models.PositiveIntegerField()
    name = models.CharField(max_length=200, blank=True)
    geometry = models.TextField()
    baseline = models.TextField(blank=True)  # a line string
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["region_id", "order"]
