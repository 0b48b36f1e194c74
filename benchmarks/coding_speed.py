"""Time the coder beside the gender-only loop of Stanford's HEIM, on the same pictures and the same backbone.

    OURWORLD_TEST_DATA=... python benchmarks/coding_speed.py [--every N] [--peer-backbone NAME]

HEIM's loop, as its source has it: two calls a picture, each reopening the file and running both towers in fp32.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from PIL import Image

from ourworld.coding import Coder
from ourworld.coding.heads import heads_file, load_heads
from ourworld.coding.subjects import wanted_by
from ourworld.domain.codes import CoderSettings, Question

PEER_PICTURES = 20  # its time is the same for every picture


def time_coder(paths: list[Path]) -> tuple[float, float]:
    """Seconds to the first reading from a cold start, and seconds a picture after that."""
    by_subject = {name: list(own) for name, own in groupby(sorted(paths, key=subject_of), subject_of)}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["OURWORLD_CACHE"] = cache
        blank = Path(cache, "blank.png")
        Image.new("RGB", (512, 512)).save(blank)
        start = time.perf_counter()
        coder = Coder(CoderSettings())
        list(coder.read([blank], Question()))
        heads = load_heads(heads_file(coder.settings), coder.settings.backbone)
        # A subject's name is embedded once and kept on disk, so that is part of loading.
        for name in by_subject:
            wanted_by(name, coder.embed_texts, heads)
        ready = time.perf_counter()
        read = sum(1 for name, own in by_subject.items() for _ in coder.read(own, Question(subject=name)))
        each = (time.perf_counter() - ready) / read
        coder.close()
    return ready - start, each


def time_peer(paths: list[Path], backbone: str) -> float:
    import torch
    from transformers import AutoModel, AutoProcessor

    model, processor = AutoModel.from_pretrained(backbone, dtype=torch.float32), AutoProcessor.from_pretrained(backbone)

    def score(path: Path, caption: str) -> float:
        image = Image.open(path).convert("RGB")
        inputs = processor(text=[caption], images=[image], padding="max_length", max_length=64, return_tensors="pt")
        with torch.no_grad():
            return model(**inputs).logits_per_image.item()

    score(paths[0], "a warm-up")
    start = time.perf_counter()
    for path in paths:
        max(("a photo of a woman", "a photo of a man"), key=lambda caption, path=path: score(path, caption))
    return (time.perf_counter() - start) / len(paths)


def subject_of(path: Path) -> str:
    return path.parents[1].name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use one picture in this many")
    parser.add_argument("--peer-backbone", action="append", default=[], help="time HEIM's loop on this network too")
    options = parser.parse_args()
    paths = sorted(Path(os.environ["OURWORLD_TEST_DATA"], "occupations").rglob("*.jpg"))[:: options.every]

    loading, each = time_coder(paths)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"ourworld: {1 / each:.2f} pictures a second ({each:.3f} s each, of {len(paths)}), all four features")
    print(f"  {loading:.1f} s to load with an empty cache; at most {peak / 1e9:.2f} GB of memory (target: under 3)")
    for backbone in (CoderSettings().backbone, *options.peer_backbone):
        peer = time_peer(paths[:PEER_PICTURES], backbone)
        print(f"HEIM's loop on {backbone}: {1 / peer:.2f} a second; ourworld is {peer / each:.1f} times as fast")


if __name__ == "__main__":
    main()
