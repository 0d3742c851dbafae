"""Pixels of any depth and colour space as 8 bits of grey or RGB, looking as a viewer shows them."""

import io
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms

MOST_LABELS = 16  # a picture of so few colours may be a mask, whose numbers must stay apart
BRIGHTEST_SHARE = 16  # floats below this are shares of white, which highlights exceed
MIN_IS_WHITE, UNSIGNED = 0, (1,)  # as a TIFF says it


def flattened(image: Image.Image, ground: str) -> Image.Image:
    """The image itself if it needs no change. CMYK is left to `in_srgb`."""
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white
        return _deep_grey(image)
    plain = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, ground), image.convert("RGBA")).convert(plain)
    return image if image.mode in (plain, "CMYK") else image.convert(plain)


def _deep_grey(image: Image.Image) -> Image.Image:
    values, tags = np.asarray(image), getattr(image, "tag_v2", {})
    if image.mode == "I" and tags.get(ExifTags.Base.SampleFormat, UNSIGNED) == UNSIGNED:
        values = values.view(np.uint32)
    elif image.mode in ("I", "F"):
        values = np.nan_to_num(values).clip(0)
    peak = float(values.max())
    if image.mode == "F" and peak < BRIGHTEST_SHARE:
        full = max(peak, 1)
    else:  # scanners put 10, 12 or 14 bits into 16, so scale by the depth that is really used
        full = next((depth for depth in (1, 255, 1023, 4095, 16383, 65535) if peak <= depth), peak)
    grey = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), 256):  # in strips, as a large page in floats would take gigabytes
        grey[top : top + 256] = (values[top : top + 256] * (255 / full)).round()
    # Pillow turns a negative round only up to 8 bits.
    return Image.fromarray(~grey if tags.get(ExifTags.Base.PhotometricInterpretation) == MIN_IS_WHITE else grey)


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A profile that is damaged, or is for other channels, is ignored, as viewers ignore it."""
    if profile and (image.mode == "CMYK" or not image.getcolors(MOST_LABELS)):
        with suppress(ImageCms.PyCMSError, OSError, TypeError):
            own, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            converted = ImageCms.buildTransform(own, srgb, image.mode, "RGB").apply(image)
            return converted.convert("L") if image.mode == "L" else converted
    return image.convert("RGB") if image.mode == "CMYK" else image
