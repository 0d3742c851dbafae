"""The one door that images come in by, and the encoding of pictures that go out."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from PIL import ExifTags, Image, PngImagePlugin

from annotation.flattening import flattened, in_srgb
from glyphlab.errors import Refusal

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif")
MAX_PIXELS = 250_000_000
MAX_FRAMES = 5000
Image.MAX_IMAGE_PIXELS = None  # `admit` applies our own limit, before any pixel is decoded
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # a colour profile or an editor's history can be long
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, struct.error)  # what Pillow's decoders raise
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Admitted:
    image: Image.Image  # upright, 8 bits, RGB or grey
    suffix: str
    orientation: int  # the EXIF value that was applied
    as_it_came: bool  # whether a browser shows the original's bytes as just this


@contextmanager
def _decoding(data: bytes) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        unknown = isinstance(error, Image.UnidentifiedImageError)
        if data.startswith(TIFF_STARTS) and (unknown or isinstance(error, SyntaxError | KeyError)):
            raise Refusal(
                "the TIFF is cut short, or its channels or compression are of a kind that is not read. "
                "Save it as plain grey or RGB, with 8 or 16 bits"
            ) from error
        if unknown:
            raise Refusal("it is not a JPEG, PNG, WebP, TIFF, BMP or GIF image") from None
        raise Refusal(f"the image is damaged ({error})") from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Refusal(f"it has {width:,} × {height:,} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")


def admit(data: bytes, frame: int = 0, ground: str = "white") -> Admitted:
    """`ground` is the colour behind what is transparent."""
    with _decoding(data):
        original = Image.open(io.BytesIO(data), formats=FORMATS)
        original.seek(frame)
        check_size(*original.size)
        # Pillow turns a TIFF as it loads it, and then forgets the orientation.
        turned = _orientation(original) if original.format == "TIFF" else None
        original.load()
        image, orientation = flattened(original, ground), turned or _orientation(original)
        if not turned and orientation in TURNS:
            image = image.transpose(TURNS[orientation])
        suffix = ".jpg" if original.format in ("JPEG", "MPO") else f".{str(original.format).lower()}"
        if image is original and image.mode != "CMYK" and suffix in (".jpg", ".png"):
            return Admitted(image, suffix, orientation, True)
        return Admitted(in_srgb(image, original.info.get("icc_profile")), suffix, orientation, False)


def _orientation(image: Image.Image) -> int:
    """Damaged EXIF does no harm to the picture."""
    with suppress(*DAMAGE):
        if (stated := image.getexif().get(ExifTags.Base.Orientation)) in TURNS:
            return int(stated)
    return 1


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
    with _decoding(data):
        tiff = Image.open(io.BytesIO(data), formats=FORMATS)
    return [partial(admit, data, number) for number in list(_pages_of(tiff)) or [0]]


def _pages_of(tiff: Image.Image) -> Iterator[int]:
    """Without the smaller levels of a pyramid. One that cannot be read is among them, for `admit` to name."""
    before = 0, 0
    for number in count():
        smaller = False
        try:
            tiff.seek(number)
            tags = tiff.getexif()
            halved = all(abs(2 * side - whole) <= 1 for side, whole in zip(tiff.size, before, strict=True))
            # ImageMagick marks its levels as pages.
            smaller = tags.get(ExifTags.Base.NewSubfileType, 0) & 1 or (halved and ExifTags.Base.TileWidth in tags)
            before = tiff.size
        except EOFError:
            return
        except DAMAGE:
            pass
        check_frames(number + 1)
        if not smaller:
            yield number


def check_frames(count: int) -> None:
    if count > MAX_FRAMES:
        raise Refusal(f"it has more than {MAX_FRAMES:,} pages, which is the limit")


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
