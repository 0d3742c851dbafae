"""Scans as scanners, cameras and PDF tools write them come in as a viewer shows them."""

import io
import struct

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageCms
from PIL.PngImagePlugin import PngInfo

from annotation.crops import stored_image
from annotation.images import admit, frames
from annotation.outlines import current_outlines
from glyphlab.errors import Refusal
from tests.support.material import coco, image_bytes, noise

PICTURE = noise(0, (40, 30))
GREY = np.asarray(PICTURE.convert("L"))
PHOTOMETRIC, ORIENTATION, TILE_WIDTH, SPARE = 262, 274, 322, 65000


def pages(data):
    return [page().image for page in frames(data)]


def tiff(*images, **options):
    return image_bytes(images[0], "TIFF", save_all=True, append_images=images[1:], **options)


def retagged(data, tag, old, new):
    return data.replace(struct.pack("<HHIH", tag, 3, 1, old), struct.pack("<HHIH", tag, 3, 1, new))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_each_orientation_is_undone_once(format):
    stored = [GREY, GREY[:, ::-1], GREY[::-1, ::-1], GREY[::-1]]
    stored += [GREY.T, GREY.T[::-1], GREY.T[::-1, ::-1], GREY.T[:, ::-1]]
    for orientation, pixels in enumerate(stored, start=1):
        exif = Image.Exif()
        exif[ORIENTATION] = orientation
        admitted = admit(image_bytes(Image.fromarray(pixels), format, exif=exif))
        assert admitted.orientation == orientation and np.array_equal(admitted.image, GREY)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_box_drawn_on_the_unturned_photograph_stays_on_its_ink(bring, project, orientation):
    exif, photograph = Image.Exif(), Image.new("L", (40, 30), 255)
    exif[ORIENTATION] = orientation
    photograph.paste(0, (2, 3, 12, 8))
    drawn = coco({"p.tif": (40, 30)}, [("p.tif", "A", {"bbox": [2, 3, 10, 5]})])
    bring({"p.tif": image_bytes(photograph, "TIFF", exif=exif), "a.json": drawn})
    ink = stored_image(project.pages.get().image).point(lambda tone: 255 - tone).getbbox()
    assert current_outlines(project).get().region.bounds == ink


def test_odd_metadata_does_not_keep_a_picture_out():
    resolution_in_words = b"Exif\0\0II*\0" + struct.pack(
        "<IHHHIIHHI4sI", 8, 2, ORIENTATION, 3, 1, 6, 282, 2, 3, b"72", 0
    )
    assert admit(image_bytes(PICTURE, "JPEG", exif=resolution_in_words, dpi=(72, 72))).image.size == (30, 40)
    (history := PngInfo()).add_itxt("XML:com.adobe.xmp", " " * 2_000_000, zip=True)
    for options in ({"exif": b"nothing of the kind"}, {"pnginfo": history}):
        assert np.array_equal(admit(image_bytes(PICTURE, **options)).image, PICTURE)


@pytest.mark.parametrize("negative", [~GREY * np.uint16(257), ~GREY / np.float32(255)])
def test_a_deep_scan_whose_zero_is_white_is_no_negative(negative):
    assert np.array_equal(admit(retagged(tiff(Image.fromarray(negative)), PHOTOMETRIC, 1, 0)).image, GREY)


def test_a_highlight_does_not_blacken_a_page_of_floats():
    shares = np.array([[0, 0.5, 1.25]], np.float32)
    assert np.asarray(admit(tiff(Image.fromarray(shares))).image).tolist() == [[0, 102, 255]]


def test_a_colour_profile_is_applied_unless_it_is_damaged_or_on_a_mask():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_green = srgb.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")
    shown = np.asarray(admit(tiff(PICTURE, icc_profile=red_for_green)).image, int)
    assert np.abs(shown - np.asarray(PICTURE)[..., [1, 0, 2]]).max() <= 1
    for image, profile in ((PICTURE, b"damaged"), (Image.new("RGB", (9, 9), (1, 0, 0)), red_for_green)):
        assert np.array_equal(admit(tiff(image, icc_profile=profile)).image, image)


def test_a_tiff_keeps_its_pages_round_one_that_cannot_be_read(bring, project):
    odd = retagged(tiff(PICTURE, Image.fromarray(GREY), noise(1)), PHOTOMETRIC, 1, 32844)
    cut = tiff(noise(2), noise(3), compression="tiff_lzw")
    drawn = coco({"odd.tif": PICTURE.size}, [("odd.tif", "A", {"bbox": [2, 3, 10, 5]})])
    with pytest.warns(UserWarning, match="Corrupt"):
        report = bring({"odd.tif": odd, "cut.tif": cut[: len(cut) * 3 // 4], "a.json": drawn}).result
    assert {page.name for page in project.pages.all()} == {"odd.tif, page 1", "odd.tif, page 3", "cut.tif, page 1"}
    assert [problem.partition(":")[0] for problem in report["problems"]] == ["odd.tif, page 2", "cut.tif, page 2"]
    assert "goes on the first" in " ".join(report["notes"])
    with pytest.raises(Refusal, match="channels or compression"):
        frames(retagged(tiff(PICTURE), PHOTOMETRIC, 2, 32844))


def test_the_levels_of_a_pyramid_are_no_pages():
    in_strips = tiff(PICTURE, PICTURE.reduce(2), PICTURE.reduce(4), tiffinfo={SPARE: 16})
    tiled = in_strips.replace(*(struct.pack("<HHI", tag, 3, 1) for tag in (SPARE, TILE_WIDTH)))  # Pillow writes none
    assert (len(frames(tiled)), len(frames(in_strips))) == (1, 3)


def pdf(size, *placed, words=b""):
    """One page, with each image at a left, bottom, width and height."""
    document = pdfium.PdfDocument(
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 %f %f]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>" % (*size, len(words), words)
    )
    page = document[0]
    for picture, (left, bottom, width, height) in placed:
        (image := pdfium.PdfImage.new(document)).set_bitmap(pdfium.PdfBitmap.from_pil(picture))
        image.set_matrix(pdfium.PdfMatrix(width, 0, 0, height, left, bottom))
        page.insert_obj(image)
    page.gen_content()
    return saved(document)


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("size", [(2481, 20), (20, 3508), (1111, 17)])
def test_a_pdf_gives_back_the_very_pixels_of_its_scan(size):
    scan, points = noise(0, size), [side * 72 / 300 for side in size]
    assert np.array_equal(pages(pdf(points, (scan, (0, 0, *points))))[0], scan)


def test_a_scan_in_strips_or_placed_on_another_page_keeps_its_resolution():
    strips = [(PICTURE.crop((0, top, 40, top + 5)), (0, 25 - top, 40, 5)) for top in range(0, 30, 5)]
    source, document = pdfium.PdfDocument(in_strips := pdf((40, 30), *strips)), pdfium.PdfDocument.new()
    (form := source.page_as_xobject(0, document).as_pageobject()).transform(pdfium.PdfMatrix().scale(3, 3))
    (page := document.new_page(120, 90)).insert_obj(form)
    page.gen_content()
    assert [np.array_equal(pages(data)[0], PICTURE) for data in (in_strips, saved(document))] == [True, True]


@pytest.mark.parametrize(("mode", "size"), [(0, (300, 225)), (3, (40, 30))])
def test_type_on_a_coarse_image_stays_legible_unless_it_is_invisible(mode, size):
    words = b"BT /F 9 Tf %d Tr 5 5 Td (T1) Tj ET" % mode
    assert pages(pdf((72, 54), (PICTURE, (0, 0, 72, 54)), words=words))[0].size == size
