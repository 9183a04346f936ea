"""Turns the content of an image file into a sample, as the `label` command does."""

from io import BytesIO

from PIL import Image

from vlogmine_core.errors import InputError
from vlogmine_core.settings import Limits
from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.video.samples import picture_of, sample_picture

FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")


def sample_image(content: bytes, limits: Limits) -> Sample:
    check_header(content, limits)
    return sample_picture(0, picture_of(Sample(jpeg=content)))


def check_header(content: bytes, limits: Limits) -> None:
    """Decodes nothing, since a few kilobytes can unpack to gigabytes."""
    if not content:
        raise InputError("the image is empty")
    try:
        with Image.open(BytesIO(content), formats=FORMATS) as image:
            width, height = image.size
    except Image.DecompressionBombError as error:
        raise InputError(
            f"far past the limit of {limits.max_megapixels:g} megapixels (limits.max_megapixels)"
        ) from error
    except Exception as error:  # each format's reader fails in its own way
        raise InputError("not a JPEG, PNG, WebP, BMP or TIFF image, or a damaged one") from error
    limits.check_frame_size(width, height)
