"""Which pretrained networks the coder uses, named without loading any."""

import hashlib
import re
from pathlib import Path

DETECTOR = "google/owlvit-base-patch32"

# So that a change on the hub cannot change the codes.
PINNED = {
    DETECTOR: "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "google/siglip2-large-patch16-256": "787800c8990e6f058423089178e718139608408c",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def short_name(backbone: str) -> str:
    """The last part of a hub name or a folder, safe as a file name."""
    return re.sub(r"[^a-z0-9]+", "-", Path(backbone).name.lower()).strip("-")[:60]


def identity_of(backbone: str) -> str:
    """A file-name-safe name that changes with the weights."""
    files = sorted(Path(backbone).glob("*.safetensors"))
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return f"{short_name(backbone)}-{hash_of(backbone, PINNED.get(backbone), stamps)[:8]}"


def hash_of(*parts: object) -> str:
    """A hash of values as Python writes them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
