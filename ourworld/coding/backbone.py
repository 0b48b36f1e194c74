"""The SigLIP 2 network that turns pictures and phrases into comparable vectors."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoTokenizer, SiglipTextModel, SiglipVisionModel

from ourworld.coding.eight_bit import gains_from_eight_bits, round_to_eight_bits
from ourworld.coding.hub import best_device, files_of, load_network, made_fast, pixels_of
from ourworld.coding.networks import hash_of, identity_of
from ourworld.coding.vectors import DEPTHS, Embeddings, Floats, unit
from ourworld.domain.codes import CoderSettings
from ourworld.support.files import cache_folder, write_file

_HALF = (0.5, 0.5, 0.5)
_BATCH = 8
_EIGHT_BIT_BATCH = 2  # so that the rounding works within the processor's cache
_TEXT_LENGTH = 64  # SigLIP reads the last position, so it needs the padding that it was trained with


class Backbone:
    def __init__(self, name: str, device: str = "auto", *, eight_bits: bool = True) -> None:
        """Eight bits are used only where they are faster, and for the one network on which their error was measured."""
        self.name, self.device = name, device
        self._device, self._dtype = best_device(device)
        self._eight_bits = eight_bits and name == CoderSettings().backbone and gains_from_eight_bits(self._device)
        self._phrases: dict[str, Floats] = {}

    @cached_property
    def _image_tower(self) -> Any:
        with files_of(self.name) as folder:
            tower = load_network(SiglipVisionModel, folder)
            if self._eight_bits:
                round_to_eight_bits(tower)
            return made_fast(tower, tower.encoder, self.device)

    @torch.inference_mode()
    def embed_images(self, images: Sequence[Image.Image], side: int | None = None) -> Embeddings:
        """Time grows with the square of `side`, which is by default the size that the network was trained at."""
        tower = self._image_tower
        width, layers = tower.config.hidden_size, tower.config.num_hidden_layers
        pooled = np.empty((len(images), width), np.float32)
        patches = np.empty((len(images), len(DEPTHS), width), np.float32)
        size = _EIGHT_BIT_BATCH if self._eight_bits else _BATCH
        for start in range(0, len(images), size):
            batch = slice(start, start + size)
            pixels = pixels_of(images[batch], side or tower.config.image_size, _HALF, _HALF)
            output = tower(
                pixels.to(self._device, self._dtype), interpolate_pos_encoding=True, output_hidden_states=True
            )
            pooled[batch] = output.pooler_output.float().cpu().numpy()
            for at, depth in enumerate(DEPTHS):
                # Normalised first, since a few patches have huge values that would swamp the rest.
                layer = torch.layer_norm(output.hidden_states[round(depth * layers)], [width])
                patches[batch, at] = layer.float().mean(1).cpu().numpy()
        return Embeddings(unit(pooled), unit(patches.reshape(len(images), len(DEPTHS) * width)))

    def embed_texts(self, phrases: Sequence[str]) -> Floats:
        """Each phrase is embedded once and kept on disk, so that the text tower is seldom loaded."""
        folder = cache_folder("phrases") / identity_of(self.name)
        files = {phrase: folder / f"{hash_of(phrase)[:32]}.npy" for phrase in phrases if phrase not in self._phrases}
        for phrase, file in files.items():
            try:
                self._phrases[phrase] = np.load(file)
            except (OSError, ValueError, EOFError):
                continue
        if new := [phrase for phrase in files if phrase not in self._phrases]:
            for phrase, vector in zip(new, self._run_text_tower(new), strict=True):
                self._phrases[phrase] = vector
                np.save(saved := io.BytesIO(), vector)
                with suppress(OSError):  # the cache only saves time
                    write_file(files[phrase], saved.getvalue())
        return np.array([self._phrases[phrase] for phrase in phrases], np.float32)

    @torch.inference_mode()
    def _run_text_tower(self, phrases: list[str]) -> Floats:
        if (self._device.type, self._dtype, self._eight_bits) == ("cpu", torch.float32, False):
            vars(self).pop("_image_tower", None)  # as large as the text tower, and quick to map again
        with files_of(self.name) as folder:
            # The tokenizer is large too, so it is let go before the tower is loaded.
            tokens = AutoTokenizer.from_pretrained(folder)(
                [phrase.lower() for phrase in phrases], padding="max_length", max_length=_TEXT_LENGTH, truncation=True
            ).input_ids
            # Left in float32, most of its huge vocabulary is never read from the file.
            tower = load_network(SiglipTextModel, folder).to(self._device)
        batches = torch.tensor(tokens, device=self._device).split(_BATCH)
        return unit(torch.cat([tower(input_ids=batch).pooler_output for batch in batches]).cpu().numpy())
