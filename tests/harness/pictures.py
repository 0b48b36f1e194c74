"""Makes small pictures."""

import io
import random

import numpy as np
from PIL import Image

_STEP = 16  # between colours, so that a picture is known again after the site has compressed it


def encoded(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def noise(seed, size=(16, 16)):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8))


def drawn_picture(prompt, seed, size=32, format="PNG"):
    """The file that a fake provider sends for this prompt and seed."""
    pixels = random.Random(f"{prompt} {seed}").randbytes(size * size * 3)
    return encoded(Image.frombytes("RGB", (size, size), pixels), format)


def flat_picture(colour, size=32, format="JPEG", **options):
    """A file of one colour."""
    return encoded(Image.new("RGB", (size, size), colour), format, **options)


def numbered_picture(colour, **options):
    """A flat picture whose colour is a number under 4,096, which `colour_of` reads back."""
    return flat_picture(tuple((colour >> shift & 15) * _STEP + _STEP // 2 for shift in (8, 4, 0)), 16, "PNG", **options)


def colour_of(data):
    red, green, blue = (level // _STEP for level in Image.open(io.BytesIO(data)).convert("RGB").getpixel((8, 8)))
    return red << 8 | green << 4 | blue
