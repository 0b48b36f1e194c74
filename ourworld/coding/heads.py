"""The small fitted part of the coder, which turns a face's embedding into gender, ethnicity and age."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ourworld.coding import phrases
from ourworld.coding.networks import hash_of, short_name
from ourworld.coding.vectors import DEPTHS, Floats
from ourworld.domain.codes import CoderSettings
from ourworld.support.errors import OurworldError
from ourworld.support.files import read_bytes, write_file

SUBJECT_SIDE = 224  # a subject's face is embedded at this many pixels
BACKGROUND_SIDE = 112
GENERATED_ETHNICITY = "generated ethnicity"  # a head that `ourworld fit` alone does not make
_SHIPPED = Path(__file__).with_name("fitted")
_MAX_BYTES = 10_000_000


@dataclass(frozen=True)
class Heads:
    arrays: dict[str, Floats]
    digest: str

    def outputs(self, head: str, features: Floats) -> Floats:
        return features @ self.arrays[f"{head} weights"] + self.arrays[f"{head} bias"]

    def at_size(self, curve: str, pixels: float) -> float:
        """A figure that was measured on faces of several sizes, for a crop this many pixels across."""
        return float(np.interp(np.log(pixels), np.log(self.arrays["sizes"]), self.arrays[curve]))

    def at_age(self, curve: str, years: int) -> float:
        return float(np.interp(years, self.arrays["ages"], self.arrays[curve]))

    def by_strangeness(self, features: Floats, ends: tuple[float, float]) -> float:
        """From the first end, for a face like most of those in the fit, to the second, for one like hardly any."""
        return float(np.interp(features @ self.arrays["usual face"], self.arrays["usual range"], ends[::-1]))

    def concepts(self, names: Sequence[str]) -> Floats:
        return np.vstack([self.arrays[f"concept {name}"] for name in names])

    def likeness(self, pooled: Floats, concept: str) -> float:
        return float((self.arrays[f"concept {concept}"] @ pooled).max())

    def leaning(self, pooled: Floats, towards: str, away_from: str) -> float:
        return self.likeness(pooled, towards) - self.likeness(pooled, away_from)


def heads_file(settings: CoderSettings) -> Path:
    if settings.heads:
        return Path(settings.heads)
    shipped = _SHIPPED / f"{short_name(settings.backbone)}.npz"
    if not shipped.is_file():
        ready = " or ".join(f"google/{file.stem}" for file in sorted(_SHIPPED.glob("*.npz")))
        raise OurworldError(
            f"ourworld.yml: coder > backbone: nothing has been fitted for '{settings.backbone}'. Choose {ready}, "
            "or make a file with 'ourworld fit' and name it under 'coder: heads'."
        )
    return shipped


def save_heads(file: Path, arrays: dict[str, Floats], backbone: str) -> None:
    stored = {name: np.asarray(array, np.float32) for name, array in arrays.items()}
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, made_for=_made_for(backbone), **stored)
    write_file(file, content.getvalue())


def load_heads(file: Path, backbone: str) -> Heads:
    content = read_bytes(file, _MAX_BYTES)
    try:
        arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(content)))
        made_for = str(arrays.pop("made_for"))
    except (zipfile.BadZipFile, ValueError, KeyError):
        raise OurworldError(f"{file}: is not a file of fitted heads. Make one with 'ourworld fit'.") from None
    if made_for != _made_for(backbone):
        raise OurworldError(
            f"{file}: was not fitted for '{backbone}' by this version of ourworld. Make it again with 'ourworld fit'."
        )
    return Heads(arrays, hash_of(content))


def _made_for(backbone: str) -> str:
    return hash_of(short_name(backbone), phrases.AVERAGED, phrases.ALTERNATIVES, SUBJECT_SIDE, BACKGROUND_SIDE, DEPTHS)
