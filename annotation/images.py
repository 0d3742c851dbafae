"""The one door that images come in by, and the encoding of pictures that go out."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps

from glyphlab.errors import Refusal

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif")
MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = None  # `admit` applies our own limit, before any pixel is decoded


@dataclass(frozen=True)
class Admitted:
    image: Image.Image  # upright, 8 bits, RGB or grey
    suffix: str
    orientation: int  # the EXIF value that was applied
    as_it_came: bool  # whether a browser shows the original's bytes as just this


def admit(data: bytes) -> Admitted:
    try:
        original = Image.open(io.BytesIO(data), formats=FORMATS)
        if original.width * original.height > MAX_PIXELS:
            size = f"{original.width:,} × {original.height:,}"
            raise Refusal(f"it has {size} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")
        orientation = original.getexif().get(ExifTags.Base.Orientation, 1)
        original.load()
        image = _flatten(original if orientation == 1 else ImageOps.exif_transpose(original))
    except Image.UnidentifiedImageError:
        raise Refusal("it is not a JPEG, PNG, WebP, TIFF, BMP or GIF image") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:  # what Pillow's decoders raise
        raise Refusal(f"the image is damaged ({error})") from error
    suffix = ".jpg" if original.format in ("JPEG", "MPO") else f".{str(original.format).lower()}"
    return Admitted(image, suffix, orientation, image is original and suffix in (".jpg", ".png"))


def _flatten(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        peak = float(values.max())
        # Scanners put 10, 12 or 14 bits into 16, so scale by the depth that is really used.
        full = next((depth for depth in (1, 255, 1023, 4095, 16383, 65535) if peak <= depth), peak)
        return Image.fromarray((values * (255 / full)).round().astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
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
