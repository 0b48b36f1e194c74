"""Texts as vectors, so that those which mean much the same lie close together."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ourworld.coding.vectors import Floats, unit
from ourworld.support.errors import OurworldError

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_WINDOW = 256  # tokens, as its makers set it
_BATCH = 64


def embed(texts: Sequence[str], done: Callable[[], None] = lambda: None) -> Floats:
    """A row of unit length for each text. `done` is called once for each different text."""
    import torch

    tokenizer, network = _load()
    distinct = sorted(set(texts), key=lambda text: (len(text), text))  # like lengths need little padding
    rows = {text: row for row, text in enumerate(distinct)}
    sums = np.zeros((len(distinct), network.config.hidden_size), np.float32)
    for start in range(0, len(distinct), _BATCH):
        batch = distinct[start : start + _BATCH]
        # A long text is read in several windows: cut short, two that differ only at the end would seem the same.
        tokens = tokenizer(
            batch,
            padding=True,
            truncation=True,
            max_length=_WINDOW,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        for owners, ids, mask in zip(
            *(tokens[name].split(_BATCH) for name in ("overflow_to_sample_mapping", "input_ids", "attention_mask")),
            strict=True,
        ):
            with torch.inference_mode():
                states = network(input_ids=ids, attention_mask=mask).last_hidden_state
                np.add.at(sums, start + owners.numpy(), (states * mask[..., None]).sum(1).numpy())
        for _ in batch:
            done()
    return unit(sums)[[rows[text] for text in texts]]


def nearest(vectors: Floats, classes: Sequence[Sequence[str]]) -> Floats:
    """For each vector and each class, the cosine similarity of the closest of that class's phrases."""
    starts = np.cumsum([0, *map(len, classes[:-1])])
    phrases = embed([phrase for each in classes for phrase in each])
    found: Floats = np.maximum.reduceat(vectors @ phrases.T, starts, axis=1)
    return found


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoTokenizer, BertModel

    from ourworld.coding.hub import files_of, load_network

    try:
        with files_of(MODEL) as folder:
            return AutoTokenizer.from_pretrained(folder), load_network(BertModel, folder)
    except OurworldError as error:
        raise OurworldError(
            f"'{MODEL}' cannot be loaded ({error.__context__}). It is downloaded from huggingface.co on first use, "
            "so check your connection."
        ) from None
