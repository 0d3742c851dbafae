import io

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import load

from annotation.models import Glyph, Outline
from glyphlab import files
from tests.support import material
from training import cutting
from training.engine.samples import TEST, TRAIN, VALIDATION
from training.splitting import five_folds
from training.stored import samples_of


def folders(counts, prefix="", first_seed=0):
    seeds = iter(range(first_seed, 10**6))
    return {
        f"{prefix}{sign}/{seed}.png": material.image_bytes(material.noise(seed))
        for sign, count in counts.items()
        for seed in [next(seeds) for _ in range(count)]
    }


def glyphs_on(dataset, side):
    return list(dataset.samples.filter(side=side).order_by("index").values_list("outline__glyph", flat=True))


def test_the_page_says_what_was_left_out_and_why(researcher, project, freeze):
    material.upload(researcher, project, folders({"a": 10, "b": 8, "c": 6, "<d>": 1}))
    dataset = freeze(most_signs=2)
    page = researcher.get(dataset.get_absolute_url()).text
    assert [sign["code"] for sign in dataset.signs] == ["a", "b"]
    assert "a rarer sign than those chosen: c (6)" in page and "fewer than 5 glyphs: &lt;d&gt; (1)" in page
    assert load(files.read(dataset.file))["labels"].tolist() == samples_of(dataset).labels.tolist()


def test_a_sign_with_one_glyph_only_trains(researcher, project, freeze):
    material.upload(researcher, project, folders({"a": 5, "b": 5, "c": 1}))
    assert freeze(min_count=1).signs[2] | {"id": 0} == {"id": 0, "code": "c", "train": 1, "validation": 0, "test": 0}


@pytest.mark.parametrize(("counts", "message"), [({"a": 9}, "needs two signs"), ({"a": 1, "b": 1}, "too few glyphs")])
def test_too_little_is_refused_and_leaves_nothing(researcher, project, counts, message):
    material.upload(researcher, project, folders(counts))
    researcher.post(f"/projects/{project.slug}/datasets/", {"name": "Set", "min_count": 1})
    assert message in material.run_queued().message and not project.datasets.exists()


def test_the_same_seed_repeats_a_split(squares, freeze):
    first, again, other = (glyphs_on(freeze(seed=seed), TEST) for seed in (1, 1, 2))
    assert first == again != other


def test_pages_kept_for_testing_are_the_test_though_none_is_marked_for_training(researcher, project, freeze):
    material.upload(researcher, project, folders({"a": 12, "b": 12}))
    kept = list(project.pages.order_by("pk").values_list("pk", flat=True)[::8])
    researcher.post(f"/projects/{project.slug}/pages/", {"split": "test", "page": kept})
    dataset = freeze()
    assert sorted(dataset.samples.filter(side=TEST).values_list("outline__glyph__page", flat=True)) == kept
    assert dataset.sizes == {"train": 19, "validation": 2, "test": 3}
    project.pages.update(split="test")
    assert freeze().split_rule.startswith("60/20/20")


def test_a_copy_in_another_format_stands_only_on_the_test_side(researcher, project, freeze):
    content = folders({"a": 6, "b": 6}, "train/") | folders({"a": 2, "b": 2}, "test/", 100)
    material.upload(researcher, project, content | {"test/a/copy.bmp": material.image_bytes(material.noise(0), "BMP")})
    dataset = freeze()
    assert dataset.sizes["test"] == 5 and dataset.samples.count() == 16
    assert dataset.left_out == [{"sign": "a", "glyphs": 1, "reason": "a copy in the set"}]
    assert freeze(split="random").split_rule.startswith("60/20/20")


@pytest.mark.parametrize("crops", ["boxes", "masked"])
def test_a_jpeg_that_was_saved_again_is_a_copy_but_print_is_not(researcher, project, freeze, crops):
    def resaved(seed, quality):
        material.noise(seed, (6, 5)).resize((48, 40)).save(file := io.BytesIO(), "JPEG", quality=quality)
        return file.getvalue()

    content = {f"train/a/{seed}.jpg": resaved(seed, 95) for seed in range(6)}
    content |= {f"train/b/{quality}.jpg": resaved(9, quality) for quality in range(80, 86)} | folders({"b": 2}, "test/")
    content |= {"test/a/copy.jpg": resaved(0, 60), "test/a/again.jpg": resaved(0, 75)}
    material.upload(researcher, project, content)
    own = freeze(crops=crops)
    assert own.left_out == [{"sign": "a", "glyphs": 1, "reason": "a copy in the set"}] and own.sizes["test"] == 4
    assert freeze(crops=crops, split="random").left_out[0]["glyphs"] == 2


def test_a_glyph_that_was_outlined_twice_counts_once(researcher, project, freeze):
    boxes = [("p.png", "ab"[i % 2], {"bbox": [50 * i, 0, 40, 40]}) for i in range(12)]
    labels = material.coco({"p.png": (600, 50)}, [*boxes, ("p.png", "a", {"bbox": [1, 1, 40, 40]})])
    material.upload(
        researcher, project, {"p.png": material.image_bytes(material.noise(0, (600, 50))), "a.json": labels}
    )
    assert freeze().samples.count() == 12
    # These boxes touch the page's edge, so their padding lies beyond it.
    assert freeze(crops="masked").samples.order_by("index").first().box == (-7, -7, 54, 54)


def test_masked_glyphs_train_on_four_backgrounds_and_are_tested_once(squares, freeze):
    dataset = freeze(crops="masked")
    samples, row = samples_of(dataset), dataset.samples.filter(side=TRAIN).first()
    assert np.bincount(samples.sides).tolist() == [4 * dataset.sizes["train"], *list(dataset.sizes.values())[1:]]
    *bark, dark = sorted({tuple(crop[0, 0]) for crop in samples.crops}, reverse=True)
    assert {(180, 160, 135), (220, 200, 175), (210, 185, 160)} == set(bark[:3]) and len(set(dark)) == 1
    crop = samples.crops[row.index]
    # 40 px, padded by a sixth on each side. The mask is dilated by 1.25 px.
    assert crop.shape == (54, 54, 3) and (row.box.left % material.PITCH, row.box.width) == (53, 54)
    assert np.flatnonzero((crop[27] != crop[0, 0]).any(axis=1))[[0, -1]] == pytest.approx([6, 47], abs=1)


@pytest.mark.parametrize("corner", [0, 60])
def test_a_huge_glyph_is_masked_at_a_smaller_size_to_the_same_picture(squares, monkeypatch, corner):
    shape = shapely.Polygon([(corner, corner), (corner + 600, corner + 90), (corner + 30, corner + 400)])
    outline = Outline(glyph=Glyph(page=squares.pages.get()), geometry=shape.wkt)
    box, whole = cutting.masked_crops(outline)
    monkeypatch.setattr(cutting, "_LONGEST_MASKED", 300)
    same_box, reduced = cutting.masked_crops(outline)
    assert (same_box, whole[0].shape, reduced[0].shape) == (box, (512, 512, 3), (267, 267, 3))
    enlarged = np.asarray(Image.fromarray(reduced[3]).resize((512, 512)), int)
    assert (abs(enlarged - whole[3]) > 60).mean() < 0.02  # a pixel along the outline is 0.01


def test_five_folds_test_every_glyph_once(squares, freeze):
    folds = freeze(split="folds").folds()
    assert [fold.fold for fold in folds] == [1, 2, 3, 4, 5]
    for side in (TEST, VALIDATION):
        glyphs = [glyph for fold in folds for glyph in glyphs_on(fold, side)]
        assert len(glyphs) == len(set(glyphs)) == 48


@given(st.integers(0, 1000), st.integers(12, 40))
def test_folds_keep_pages_whole_where_there_are_enough(seed, page_count):
    pages = np.repeat(np.arange(page_count), np.random.default_rng(seed).integers(5, 10, page_count))
    folds = [sides for sides, _ in five_folds(pages % 3, pages, seed)]
    assert all(len(set(zip(pages, sides, strict=True))) == page_count for sides in folds)
    assert ((np.array(folds) == TEST).sum(axis=0) == 1).all()


def test_new_glyphs_train_against_a_fixed_test(researcher, project, freeze):
    material.upload(researcher, project, folders({"a": 10, "b": 10}))
    base = freeze()
    tested = Image.fromarray(samples_of(base).side(TEST).crops[0])
    more = folders({"a": 5, "b": 2, "new": 6}, first_seed=100) | {"a/leak.bmp": material.image_bytes(tested, "BMP")}
    material.upload(researcher, project, more)
    larger = freeze(extends=base.pk)
    assert [glyphs_on(larger, side) == glyphs_on(base, side) for side in (VALIDATION, TEST)] == [True, True]
    assert larger.sizes["train"] == base.sizes["train"] + 7
    assert {entry["sign"] for entry in larger.left_out} == {"a", "new"}


def test_samples_are_shown_as_the_network_sees_them(researcher, dataset):
    url = f"{dataset.get_absolute_url()}samples/"
    assert "225 pixels square" in researcher.get(url, {"preset": "sketch-a-net", "side": "test"}).text
    seen = Image.open(io.BytesIO(researcher.get(f"{url}1.jpg", {"preset": "sketch-a-net", "input": "binary"}).content))
    assert seen.size == (225, 225) and np.ptp(np.asarray(seen)[112]) > 250
    assert researcher.get(f"{url}48.jpg").status_code == 404


def test_the_enhancement_preview_shows_before_and_after(researcher, squares):
    url, page = f"/projects/{squares.slug}/datasets/enhance/", squares.pages.get().pk
    assert f"image.png?page={page}" in researcher.get(url).text
    before, after = (researcher.get(f"{url}image.png", {"page": page, **more}) for more in ({"before": 1}, {}))
    assert [Image.open(io.BytesIO(each.content)).mode for each in (before, after)] == ["RGB", "L"]
    assert researcher.get(f"{url}image.png", {"page": page, "method": "magic"}).status_code == 404


def test_shapes_without_a_label_are_no_sign_to_learn(researcher, project, freeze):
    material.upload(researcher, project, folders({"a": 6, "b": 6, "unlabelled": 6}))
    dataset = freeze()
    assert [sign["code"] for sign in dataset.signs] == ["a", "b"]
    assert dataset.left_out == [{"sign": "unlabelled", "glyphs": 6, "reason": "no label"}]
