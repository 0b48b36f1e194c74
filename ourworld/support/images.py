"""The one way that an image file becomes pixels, so the coder and the site see the same picture."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

from natsort import natsorted, ns
from PIL import Image, ImageOps, UnidentifiedImageError

from ourworld.support.errors import OurworldError
from ourworld.support.report import listed

SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".webp"}
OTHER_SUFFIXES = {".apng", ".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".hif", ".jp2", ".jxl", ".tif", ".tiff"}
PACKED_SUFFIXES = {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"}
MAX_PIXELS = 70_000_000
MAX_BYTES = 200_000_000


def open_image(source: Path | bytes, name: Path | str | None = None, *, still: bool = False) -> Image.Image:
    """Upright RGB pixels, with anything transparent laid on white. `still` refuses an animation."""
    name = name or (source if isinstance(source, Path) else "image")
    too_large = OurworldError(f"{name}: is over the limit of {MAX_PIXELS // 1_000_000} megapixels. Shrink it.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            file = Image.open(
                io.BytesIO(source) if isinstance(source, bytes) else source, formats=("PNG", "JPEG", "WEBP")
            )
        with file:
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            # A phone's JPEG (MPO) may hold a depth map as a second frame.
            if still and file.format != "MPO" and getattr(file, "is_animated", False):
                raise OurworldError(
                    f"{name}: is an animation. Save the frame that you mean as a picture, or remove it."
                )
            image = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        if Path(name).suffix.lower() in PACKED_SUFFIXES:
            raise _packed(name) from None
        cause = "not a PNG, JPEG or WebP" if isinstance(error, UnidentifiedImageError) else error
        raise OurworldError(f"{name}: cannot be read as an image ({cause}). Save it again, or remove it.") from None
    if image.mode == "I;16":
        # Pillow clips 16-bit grey to white unless it is scaled first.
        image = image.point(lambda level: level / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def is_image_file(path: Path) -> bool:
    # macOS leaves a hidden '._name.jpg' beside each picture on foreign disks.
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def check_none_lost(folder: Path, entries: Sequence[Path]) -> None:
    """Refuses a folder with pictures that would be passed over, since leaving some out would be picking."""
    # One that lies beside its converted copy is not lost.
    converted = {path.with_suffix("") for path in entries if is_image_file(path)}
    others = [path for path in entries if path.suffix.lower() in OTHER_SUFFIXES and path.is_file()]
    lost = [path for path in others if path.with_suffix("") not in converted]
    lost += [path for path in entries if path.suffix.lower() in SUFFIXES and not path.exists()]  # a broken link
    if lost:
        names = listed([path.name.encode(errors="replace").decode() for path in lost], 3)
        raise OurworldError(f"{folder}: cannot read {names}. Save each as PNG, JPEG or WebP, or remove it.")
    if not converted and (packed := [path for path in entries if path.suffix.lower() in PACKED_SUFFIXES]):
        raise _packed(packed[0])


def _packed(name: Path | str) -> OurworldError:
    return OurworldError(f"{name}: is packed. Unpack it, and give the folder that holds the pictures.")


def in_natural_order(paths: list[Path]) -> list[Path]:
    return natsorted(sorted(paths), alg=ns.PATH | ns.IGNORECASE)
