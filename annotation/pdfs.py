"""The pages of a PDF as images, each at the resolution of the scan on it."""

import math
from collections.abc import Callable
from functools import partial

import pypdfium2 as pdfium

from annotation.images import Admitted, check_frames, check_size
from glyphlab.errors import Refusal

POINTS_AN_INCH = 72
DPI_WITHOUT_A_SCAN = 300


def pdf_pages(data: bytes) -> list[Callable[[], Admitted]]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        raise Refusal("the PDF is damaged, or needs a password") from error
    check_frames(len(document))
    return [partial(_render, document, number) for number in range(len(document))]


def _render(document: pdfium.PdfDocument, number: int) -> Admitted:
    try:
        page = document[number]
        width, height = page.get_size()
        scales = []
        for scan in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
            check_size(*scan.get_px_size())
            left, bottom, right, top = scan.get_bounds()
            if (area := (right - left) * (top - bottom)) > width * height / 4:
                scales.append(math.sqrt(math.prod(scan.get_px_size()) / area))
        # A hair less, since PDFium rounds the size up.
        scale = max(scales, default=DPI_WITHOUT_A_SCAN / POINTS_AN_INCH) * (1 - 1e-6)
        check_size(math.ceil(width * scale), math.ceil(height * scale))
        image = page.render(scale=scale).to_pil().convert("RGB")
        page.close()
    except (pdfium.PdfiumError, ValueError) as error:
        raise Refusal(f"the page cannot be drawn ({error})") from error
    return Admitted(image, ".pdf", 1, False)
