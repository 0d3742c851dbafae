"""The pages of a PDF as images, each at the resolution of the scan on it."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import pypdfium2 as pdfium

from annotation.images import Admitted, check_frames, check_size
from glyphlab.errors import Refusal

POINTS_AN_INCH = 72
DPI_WITHOUT_A_SCAN = 300
LEGIBLE_EDGE = 2000  # pixels along a page that has type on it
Placed = tuple[pdfium.PdfImage, float]  # with its area on the page


def pdf_pages(data: bytes) -> list[Callable[[], Admitted]]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise Refusal("the PDF needs a password. Save a copy without" if locked else "the PDF is damaged") from error
    check_frames(len(document))
    return [partial(_render, document, number) for number in range(len(document))]


def _render(document: pdfium.PdfDocument, number: int) -> Admitted:
    try:
        page = document[number]
        (width, height), images = page.get_size(), list(_images(page))
        for placed, _ in images:
            check_size(*placed.get_px_size())
            _draw_in(placed)
        scale = _scale(page, images) - 0.25 / max(width, height)  # a little less, since PDFium rounds the size up
        check_size(math.ceil(width * scale), math.ceil(height * scale))
        image = page.render(scale=scale).to_pil().convert("RGB")
        page.close()
    except (pdfium.PdfiumError, ValueError) as error:
        raise Refusal(f"the page cannot be drawn ({error})") from error
    return Admitted(image, ".pdf", 1, False)


def _images(page: pdfium.PdfPage, form: pdfium.PdfObject | None = None, growth: float = 1) -> Iterator[Placed]:
    """A page that was placed on another is a form, with units of its own."""
    kinds = [pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_FORM]
    for thing in page.get_objects(filter=kinds, max_depth=1, form=form):
        a, b, c, d, _, _ = thing.get_matrix().get()
        area = growth * abs(a * d - b * c)
        if thing.type == pdfium.raw.FPDF_PAGEOBJ_FORM:
            yield from _images(page, thing, area)
        elif area:
            yield thing, area


def _draw_in(image: pdfium.PdfImage) -> None:
    """By a sliver of a pixel. Where a rounding error reaches into the next, PDFium stretches and blurs it all."""
    x, y = (0.05 / max(side, 50) for side in image.get_px_size())
    image.set_matrix(pdfium.PdfMatrix(1 - 2 * x, 0, 0, 1 - 2 * y, x, y).multiply(image.get_matrix()))


def _scale(page: pdfium.PdfPage, images: list[Placed]) -> float:
    """Pixels a point: the finest that a quarter of the page has, as a scan may come in layers or strips."""
    (width, height), usual = page.get_size(), DPI_WITHOUT_A_SCAN / POINTS_AN_INCH
    quarter, covered, legible = width * height / 4, 0.0, min(usual, LEGIBLE_EDGE / max(width, height))
    scales = ((math.sqrt(math.prod(image.get_px_size()) / area), area) for image, area in images)
    for scale, area in sorted(scales, reverse=True):
        if (covered := covered + area) > quarter:
            if scale < legible and _shows_type(page):
                return legible
            return scale if area > quarter else min(scale, 2 * usual)  # a plate of small photographs is far finer
    return usual


def _shows_type(page: pdfium.PdfPage) -> bool:
    """Then a coarse image is only its backdrop. What OCR adds to a scan is invisible."""
    texts = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_TEXT])
    modes = (pdfium.raw.FPDFTextObj_GetTextRenderMode(text) for text in texts)
    return any(mode != pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)
