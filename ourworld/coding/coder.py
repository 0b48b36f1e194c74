"""Images in, readings out, with no network loaded for an image that has been read before."""

import gc
import hashlib
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import chunked
from PIL import Image
from pydantic import ValidationError

from ourworld.coding import writing
from ourworld.coding.heads import heads_file, load_heads
from ourworld.coding.networks import hash_of, identity_of, short_name
from ourworld.coding.vectors import Floats
from ourworld.domain.codes import CoderSettings, Question, Reading
from ourworld.support.files import cache_folder, read_bytes, write_file
from ourworld.support.images import MAX_BYTES, open_image

if TYPE_CHECKING:
    from ourworld.coding.backbone import Backbone
    from ourworld.coding.reader import Reader

_BATCH = 8
_LARGEST_SIDE = 2048
# Raise this whenever a picture could get other codes. Trends restart at a new version, so nothing else may change it.
VERSION = 2


class Coder:
    def __init__(self, settings: CoderSettings) -> None:
        self.settings = settings
        self._heads = load_heads(heads_file(settings), settings.backbone)
        own_heads = f"-{self._heads.digest[:8]}" if settings.heads else ""
        # What follows the plus decides only which pictures are withheld, so it makes no new coder.
        screen = f"+{hash_of(sorted(set(settings.screen)))[:8]}" if settings.screen else ""
        self.version = f"{short_name(settings.backbone)}-v{VERSION}{own_heads}{screen}"

    @staticmethod
    def check(question: Question) -> None:
        """Refuse a question that needs something that is not installed."""
        if question.writing_echoes is not None:
            writing.check_installed()

    def read(self, images: Sequence[Path], question: Question) -> Iterator[Reading]:
        """One reading for each image, in order, as soon as its batch is done."""
        self.check(question)
        own = {name: feature for name, feature in question.features.items() if feature.coded_by == "coder"}
        question = question.model_copy(update={"features": own})
        asked = hash_of(identity_of(self.settings.backbone), self._heads.digest, question.model_dump())
        folder = cache_folder("readings") / self.version / asked[:16]
        for batch in chunked(images, _BATCH):
            yield from self._read_batch(batch, question, folder)

    def _read_batch(self, images: Sequence[Path], question: Question, folder: Path) -> list[Reading]:
        entries, readings, unread = [], {}, {}
        for path in images:
            data = read_bytes(path, MAX_BYTES)
            name = hashlib.sha256(data).hexdigest()
            entries.append(entry := folder / name[:2] / f"{name[2:32]}.json")
            try:
                readings[entry] = Reading.model_validate_json(entry.read_bytes())
            except (OSError, ValidationError):
                unread[entry] = _pixels(data, path)
        if unread:
            for entry, reading in zip(unread, self._reader.read(list(unread.values()), question), strict=True):
                readings[entry] = reading
                with suppress(OSError):  # the cache only saves time
                    write_file(entry, reading.model_dump_json())
        return [readings[entry].model_copy(deep=True) for entry in entries]

    def embed_images(self, paths: Sequence[Path]) -> Floats:
        """A row of unit length for each whole picture."""
        batches = chunked(paths, _BATCH) if paths else [[]]
        return np.vstack([self._backbone.embed_images([_pixels(p, p) for p in batch]).pooled for batch in batches])

    def embed_texts(self, phrases: Sequence[str]) -> Floats:
        """A row of unit length for each phrase, comparable with those of `embed_images`."""
        return self._backbone.embed_texts(phrases)

    def close(self) -> None:
        """Free the networks. They are loaded again if they are needed."""
        for name in ("_reader", "_backbone"):
            vars(self).pop(name, None)
        gc.collect()
        if (torch := sys.modules.get("torch")) and torch.accelerator.is_available():
            torch.accelerator.empty_cache()

    @cached_property
    def _backbone(self) -> "Backbone":
        from ourworld.coding.backbone import Backbone

        return Backbone(self.settings.backbone, self.settings.device)

    @cached_property
    def _reader(self) -> "Reader":
        from ourworld.coding.reader import Reader

        return Reader(self._backbone, self._heads, self.settings.screen)


def _pixels(source: Path | bytes, name: Path) -> Image.Image:
    image = open_image(source, name)
    # By area, so that a very long picture is not shrunk to a thread.
    shrink = min(1, _LARGEST_SIDE / math.sqrt(image.width * image.height))
    image.thumbnail((math.ceil(image.width * shrink), math.ceil(image.height * shrink)))
    return image
