"""The OWL-ViT network that finds bodies and faces. Told in words what to find, it copes with clay and paint."""

from collections.abc import Sequence

import numpy as np
import torch
from more_itertools import chunked
from PIL import Image
from transformers import AutoTokenizer, OwlViTForObjectDetection
from transformers.image_transforms import center_to_corners_format
from transformers.utils.constants import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from ourworld.coding.crops import crop, windows
from ourworld.coding.figures import WHOLE, Detections, placed
from ourworld.coding.hub import best_device, files_of, load_network, made_fast, pixels_of, release_file
from ourworld.coding.networks import DETECTOR
from ourworld.coding.vectors import Floats

_SIDE = 512  # trained at 768, which takes more than twice as long
_BATCH = 8
_BODIES = ("person", "man", "woman", "boy", "girl")
_FRAMES = ("picture frame", "framed picture", "painting", "canvas", "poster", "screen", "television")
_QUERIES = ("human face", *_BODIES, *_FRAMES)
_CUT = 0.01  # a box this near the edge of a window may go on beyond it


class Detector:
    @torch.no_grad()
    def __init__(self, device: str = "auto") -> None:
        self._device, self._dtype = best_device(device)
        with files_of(DETECTOR) as folder:
            network = load_network(OwlViTForObjectDetection, folder)
            self._network = made_fast(network, network.owlvit.vision_model.encoder, device)
            tokenizer = AutoTokenizer.from_pretrained(folder)
        phrases = [f"a photo of a {query}" for query in _QUERIES]
        tokens = tokenizer(phrases, padding="max_length", max_length=16, return_tensors="pt").to(self._device)
        self._queries = self._network.owlvit.get_text_features(**tokens).pooler_output
        del self._network.owlvit.text_model
        release_file(self._network)

    def detect(self, images: Sequence[Image.Image]) -> list[Detections]:
        views = [(at, window) for at, image in enumerate(images) for window in windows(image)]
        found: list[list[tuple[Floats, Floats]]] = [[] for _ in images]
        for batch in chunked(views, _BATCH):
            outputs = self._boxes_and_scores([crop(images[at], window) for at, window in batch])
            for (at, window), (boxes, scores) in zip(batch, outputs, strict=True):
                cut = (np.abs(boxes - WHOLE) < _CUT) & np.not_equal(window, WHOLE)
                found[at].append((placed(boxes, window), scores * ~cut.any(axis=1, keepdims=True)))
        joined = (map(np.vstack, zip(*parts, strict=True)) for parts in found)
        bodies = slice(1, 1 + len(_BODIES))
        return [
            Detections(boxes, scores[:, 0], scores[:, bodies].max(1), scores[:, bodies.stop :].max(1))
            for boxes, scores in joined
        ]

    @torch.inference_mode()
    def _boxes_and_scores(self, images: Sequence[Image.Image]) -> list[tuple[Floats, Floats]]:
        pixels = pixels_of(images, _SIDE, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD).to(self._device, self._dtype)
        grid, _ = self._network.image_embedder(pixels, interpolate_pos_encoding=True)
        patches = grid.flatten(1, 2)
        logits, _ = self._network.class_predictor(patches, self._queries.expand(len(images), -1, -1))
        centred = self._network.box_predictor(patches, grid, interpolate_pos_encoding=True)
        boxes = np.asarray(center_to_corners_format(centred.float().cpu())).clip(0, 1)
        return list(zip(boxes, logits.float().sigmoid().cpu().numpy(), strict=True))
