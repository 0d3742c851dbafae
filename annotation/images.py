"""The one door that images come in by, and the encoding of pictures that go out."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence

from glyphlab.errors import Refusal

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif")
MAX_PIXELS = 250_000_000
MAX_FRAMES = 5000
Image.MAX_IMAGE_PIXELS = None  # `admit` applies our own limit, before any pixel is decoded


@dataclass(frozen=True)
class Admitted:
    image: Image.Image  # upright, 8 bits, RGB or grey
    suffix: str
    orientation: int  # the EXIF value that was applied
    as_it_came: bool  # whether a browser shows the original's bytes as just this


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except Image.UnidentifiedImageError:
        raise Refusal("it is not a JPEG, PNG, WebP, TIFF, BMP or GIF image") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError) as error:  # what Pillow's decoders raise
        raise Refusal(f"the image is damaged ({error})") from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Refusal(f"it has {width:,} × {height:,} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")


def admit(data: bytes, frame: int = 0, ground: str = "white") -> Admitted:
    """`ground` is the colour behind what is transparent."""
    with _decoding():
        original = Image.open(io.BytesIO(data), formats=FORMATS)
        original.seek(frame)
        check_size(*original.size)
        orientation = original.getexif().get(ExifTags.Base.Orientation, 1)
        original.load()
        image = _flatten(original if orientation == 1 else ImageOps.exif_transpose(original), ground)
    suffix = ".jpg" if original.format in ("JPEG", "MPO") else f".{str(original.format).lower()}"
    return Admitted(image, suffix, orientation, image is original and suffix in (".jpg", ".png"))


def named_image(name: str, data: bytes) -> Image.Image:
    try:
        return admit(data).image
    except Refusal as refusal:
        raise Refusal(f"{name} cannot be used: {refusal}.") from refusal


def frames(data: bytes) -> list[Callable[[], Admitted]]:
    """A way to admit each page of a file. A PDF or TIFF may have many."""
    if b"%PDF-" in data[:1024] and not data.startswith((b"\xff\xd8", b"\x89PNG")):
        from annotation.pdfs import pdf_pages  # PDFium takes a while to load

        return pdf_pages(data)
    if not data.startswith((b"II", b"MM")):
        return [partial(admit, data)]
    numbers = []
    with _decoding():
        for number, frame in enumerate(ImageSequence.Iterator(Image.open(io.BytesIO(data), formats=FORMATS))):
            check_frames(number + 1)
            if not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:  # not a smaller copy of another page
                numbers.append(number)
    return [partial(admit, data, number) for number in numbers or [0]]


def check_frames(count: int) -> None:
    if count > MAX_FRAMES:
        raise Refusal(f"it has more than {MAX_FRAMES:,} pages, which is the limit")


def _flatten(image: Image.Image, ground: str) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white
        values = np.asarray(image) if image.mode.startswith("I;16") else np.nan_to_num(np.asarray(image)).clip(0)
        peak = float(values.max())
        # Scanners put 10, 12 or 14 bits into 16, so scale by the depth that is really used.
        full = next((depth for depth in (1, 255, 1023, 4095, 16383, 65535) if peak <= depth), peak)
        grey = np.empty(values.shape, np.uint8)
        for top in range(0, len(values), 256):  # in strips, as a large page in floats would take gigabytes
            grey[top : top + 256] = (values[top : top + 256] * (255 / full)).round()
        return Image.fromarray(grey)
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, ground), image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("RGB", "L") else image.convert("RGB")


def to_jpeg(image: Image.Image, at_most: int | None = None, quality: int = 88) -> bytes:
    if at_most and max(image.size) > at_most:
        image = resize_to(image, at_most)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def to_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1, icc_profile=None)
    return buffer.getvalue()


def resize_to(image: Image.Image, long_edge: int) -> Image.Image:
    scale = long_edge / max(image.size)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
