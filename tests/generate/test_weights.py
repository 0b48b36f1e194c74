"""Finding a model in a folder."""

import shutil
import subprocess
import sys

import pytest

from ourworld.support.errors import OurworldError
from tests.harness.files import REPOSITORY
from tests.harness.generation import opened


def revision_of(*frozen, **settings):
    with opened(*frozen, **settings) as model:
        return model.provenance.revision


def test_a_folders_revision_survives_a_copy_and_follows_its_weights(tiny, tmp_path):
    revision = revision_of(**tiny)
    copy = shutil.copytree(tiny["diffusers"], tmp_path / "models" / "mine", copy_function=shutil.copy)
    (copy / "README.md").write_text("Notes.")
    (copy / "unet" / ".DS_Store").write_text("")
    assert revision_of(revision, tmp_path, diffusers="models/mine") == revision
    weights = copy / "unet" / "diffusion_pytorch_model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\1")
    with pytest.raises(OurworldError, match=f"revision {revision} is wanted"):
        opened(revision, tmp_path, diffusers="models/mine")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("./missing", "no such folder"),
        ("models/missing", "no such folder"),
        ("models", "not a diffusers folder"),
        ("models/one.safetensors", "not a diffusers folder"),
        ("damaged", "is damaged"),
    ],
)
def test_a_wrong_folder_is_named(tmp_path, source, words):
    for name in ("models", "damaged"):
        (tmp_path / name).mkdir()
    (tmp_path / "damaged" / "model_index.json").write_text("{")
    (tmp_path / "models" / "one.safetensors").write_text("")
    with pytest.raises(OurworldError, match=words):
        opened(None, tmp_path, diffusers=source)


def test_estimating_and_failing_to_find_a_model_import_no_torch():
    script = """
import contextlib, pathlib, sys
from ourworld.support.errors import OurworldError
from ourworld.column.models import ModelSettings
from ourworld.generate import estimate, open_model
settings = ModelSettings(diffusers="./missing", device="cpu")
estimate(settings)
with contextlib.suppress(OurworldError):
    open_model(settings, pathlib.Path())
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=REPOSITORY)
