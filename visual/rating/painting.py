"""The pictures that raters see."""

from collections import defaultdict

import numpy as np
import shapely

from annotation.geometry import svg_path
from annotation.images import to_jpeg
from annotation.models import Sign, Variant
from crowd.kinds import Json
from glyphlab import files
from training.models import Dataset, Sample
from visual.pictures import fitted, glyph_picture, overlay
from visual.rating.staged_heat import heat_away_from, heat_on, match
from visual.scoring import mask_on_crop

REFERENCES = 4
GRID = (48, 48)  # staged heatmaps are made on it, and real ones matched


class Painter:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.signs = Sign.objects.in_bulk([sign["id"] for sign in dataset.signs])
        self.variants = defaultdict(list)
        variants = Variant.objects.filter(sign__catalog__project=dataset.project_id).order_by("pk")
        for variant in sorted(variants, key=lambda variant: not variant.parts):
            self.variants[variant.sign_id].append(variant)

    def item_data(self, sample: Sample, heats: dict[str, np.ndarray]) -> Json:
        """For all of the glyph's heatmaps, of which an item keeps two."""
        glyph, picture, target = sample.outline.glyph, glyph_picture(self.dataset, sample), self._target(sample)
        entry = self.dataset.signs[sample.label]
        painted = {name: to_jpeg(overlay(picture, heat)) for name, heat in heats.items()}
        length = max(map(len, painted.values()))  # padded to one length, or a diffuse model's files would be the larger
        references = [variant for variant in self.variants[entry["id"]] if variant.glyph_id != glyph.pk][:REFERENCES]
        return {
            "glyph": glyph.pk,
            "sign": entry["code"],
            "description": self.signs[entry["id"]].diagnostic_parts if entry["id"] in self.signs else "",
            "references": [self._reference(variant) for variant in references],
            "picture": self._store(to_jpeg(picture)),
            "heatmaps": {
                name: {
                    "picture": self._store(jpeg.ljust(length, b"\0")),
                    "match": match(fitted(heats[name], GRID), target),
                }
                for name, jpeg in painted.items()
            },
        }

    def staged_heats(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """One on the target, and one off it."""
        target = self._target(sample)
        return heat_on(target), heat_away_from(target, self._ink(sample))

    def _target(self, sample: Sample) -> np.ndarray:
        """The diagnostic parts, or else the outline. A box says nothing, so there, the ink."""
        outline = sample.outline
        if not outline.glyph.parts and outline.shape == "box":
            return heat_on(self._ink(sample)) >= 0.5
        return mask_on_crop(outline.glyph.parts or outline.geometry, sample, GRID)

    def _ink(self, sample: Sample) -> np.ndarray:
        grey = np.asarray(glyph_picture(self.dataset, sample).convert("L").resize(GRID), np.float32)
        contrast = np.abs(grey - np.median(grey))
        return contrast > contrast.mean()

    def _reference(self, variant: Variant) -> Json:
        parts = shapely.get_parts(shapely.from_wkt(variant.parts)) if variant.parts else []
        boxes = "".join(svg_path(each.envelope) for each in parts)
        return {"picture": variant.image, "width": variant.width, "height": variant.height, "parts": boxes}

    def _store(self, jpeg: bytes) -> str:
        return files.store(self.dataset.project_id, "heatmaps", ".jpg", jpeg)
