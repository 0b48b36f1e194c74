"""Choosing a device. Cards are stood in for at torch's edge: how many it counts, and what a kernel on one raises."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from ourworld.coding.hub import best_device
from ourworld.generate.hardware import choose_precision
from ourworld.support import devices
from ourworld.support.errors import OurworldError
from tests.harness.commands import COMMAND
from tests.harness.generation import opened

OLD_CARD = "CUDA error: no kernel image is available for execution on the device\nCompile with TORCH_USE_CUDA_DSA"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040). Please update your GPU driver"


@pytest.fixture
def cards(monkeypatch):
    """Give each card's fault, or None for one that works."""
    ones = torch.ones

    def install(*faults):
        def ones_on(*shape, device=None, **options):
            if getattr(device, "type", None) != "cuda":
                return ones(*shape, device=device, **options)
            if fault := faults[device.index]:
                raise RuntimeError(fault)
            return ones(*shape)

        monkeypatch.setattr(torch, "ones", ones_on)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)

    devices._best_device.cache_clear()
    yield install
    devices._best_device.cache_clear()


@pytest.mark.parametrize(
    ("fault", "fix"),
    [(OLD_CARD, "older CUDA"), (OLD_DRIVER, "Update the card's driver"), ("CUDA error: out of memory", "Close the")],
)
def test_a_card_that_runs_no_kernel_gives_way_to_the_cpu_with_the_reason_and_the_fix(cards, ourworld, tiny, fault, fix):
    cards(fault)
    said = ourworld("init", "column").stderr
    assert said.count("GPU is idle") == 1
    assert fault[:25] in said
    assert fix in said
    assert "paused" in Path("column/ourworld.yml").read_text()
    assert best_device()[0].type == "cpu"
    with opened(**tiny | {"device": "auto"}) as model:
        assert model.provenance.device == "cpu"
    with pytest.raises(OurworldError, match=f"'cuda' cannot be used.*{fix}"):
        opened(**tiny | {"device": "cuda"})


def test_an_old_first_card_does_not_hide_a_second_that_works(cards):
    cards(OLD_CARD, None)
    assert devices.choose_device() == torch.device("cuda", 1)


@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), torch.float32), ((8, 6), torch.bfloat16)])
def test_emulated_bfloat16_counts_for_neither_drawing_nor_coding(cards, monkeypatch, capability, dtype):
    cards(None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    card, coding = best_device()
    assert (card.type, coding, choose_precision(card, has_unet=False)) == ("cuda", dtype, dtype)


@pytest.mark.skipif(sys.platform != "linux" or torch.cuda.is_available(), reason="needs a shell, and no real card")
def test_a_card_that_only_the_driver_knows_of_is_idle_and_the_estimate_is_the_cpus(ourworld, tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: A card'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    ourworld("init", ".")
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    dry = subprocess.run([*COMMAND, "run", "--dry-run"], env=environment, capture_output=True, text=True, check=True)
    assert re.search("GPU is idle.*pytorch.org", dry.stderr)
    settings = Path("ourworld.yml")
    settings.write_text(settings.read_text().replace("preset: sd-turbo", "preset: sd-turbo, device: cpu"))
    assert dry.stdout == ourworld("run", "--dry-run").stdout


def test_the_coders_device_is_todays_and_no_sample_freezes_it(column, tmp_path, monkeypatch):
    monkeypatch.setenv("OURWORLD_CACHE", str(tmp_path / "cache"))  # a picture that was read before needs no device
    column.topic("t")
    for week, device in (("2026-W40", "cpu"), ("2026-W41", "cuda:98")):
        column.settings(coder={"device": device})
        column.run("add", column.pictures(1), "--topic", "t", "--model", "m", "--week", week)
    first, second = (json.loads(file.read_text()) for file in Path("archive").glob("*/m/t/main/record.json"))
    assert (first["coder"], first["coder_version"]) == (second["coder"], second["coder_version"])
    assert "device" not in first["coder"]
    column.settings(coder={"device": "cuda:99"})
    assert "Moved on" not in column.run("status").stdout
    assert "'cuda:99' cannot be used" in column.run("run", "--dry-run").stderr
    assert "'cuda:99' cannot be used" in column.run("code", status=1).stderr
