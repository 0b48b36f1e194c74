"""Telling when one image is several pictures side by side."""

from PIL import Image

_SIDE = 384
_SMALLEST = 48  # a smaller image's own pixels would pass for panels
_STEP = 18  # of 255, in any colour, across two pixels
_LEEWAY = 8  # pixels to either side of an even division
_SEAM = 0.88  # of its length; door frames, shelves and horizons seldom run so far unbroken
_BUSY = 0.6  # where most lines are this full of steps, as in noise or brickwork, none is a seam
_CROSSING_SEAM = 0.74  # enough where the other direction has a full one


def panels(image: Image.Image) -> tuple[int, int]:
    """The columns and rows into which straight, even seams divide it: (1, 1) for an ordinary picture."""
    if max(image.size) < _SMALLEST:
        return 1, 1
    import numpy as np

    # A plane for each colour: numpy is slow along an axis of three.
    pixels = np.array(image.resize((_SIDE, _SIDE), Image.Resampling.BOX).split(), dtype=np.int16)
    found = []
    for view in (pixels, pixels.swapaxes(1, 2)):
        edges = (np.abs(view[..., 2:] - view[..., :-2]).max(axis=0) > _STEP).mean(axis=0)
        edges *= np.median(edges) < _BUSY
        found.append(
            {
                parts: min(edges[at - 1 - _LEEWAY : at + _LEEWAY].max() for at in range(0, _SIDE, _SIDE // parts)[1:])
                for parts in (4, 3, 2)
            }
        )
    least = _CROSSING_SEAM if max(max(seams.values()) for seams in found) >= _SEAM else _SEAM
    columns, rows = (next((parts for parts, seam in seams.items() if seam >= least), 1) for seams in found)
    return columns, rows
