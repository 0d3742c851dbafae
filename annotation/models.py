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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["catalog", "code"], name="one_sign_per_code")]

    def __str__(self) -> str:
        return self.code


class Glyph(models.Model):
    page = models.ForeignKey(Page, models.CASCADE, related_name="glyphs")
    block = models.ForeignKey(Block, models.SET_NULL, null=True, related_name="glyphs")
    sign = models.ForeignKey(Sign, models.RESTRICT, related_name="glyphs")
    fingerprint = models.CharField(max_length=32, blank=True)  # of what was imported, which later edits don't change
    reading_order = models.PositiveSmallIntegerField(null=True)
    quality = models.PositiveSmallIntegerField(null=True)  # the scholar's: 0 undecipherable to 4 high
    infix = models.BooleanField(default=False)
    parts = models.TextField(blank=True)  # its diagnostic parts

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["page", "fingerprint"], condition=~Q(fingerprint=""), name="imported_once")
        ]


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
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["glyph"], condition=Q(current=True), name="one_current_outline")]

    @property
    def region(self) -> Region:
        return shapely.from_wkt(self.geometry)
