"""Fitting, with a tiny random backbone and coloured cards for faces."""

import numpy as np
import pytest
from PIL import Image

from ourworld.coding import Coder
from ourworld.coding.heads import load_heads
from ourworld.domain.codes import CoderSettings
from ourworld.domain.features import CATEGORIES
from ourworld.support.errors import OurworldError

GROUPS = CATEGORIES["ethnicity"]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipModel

    folder = tmp_path_factory.mktemp("tiny")
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    letters = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    letters.pre_tokenizer = pre_tokenizers.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="~").save_pretrained(folder)
    size = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    text, vision = size | {"vocab_size": 256}, size | {"image_size": 32}
    SiglipModel(SiglipConfig(text_config=text, vision_config=vision)).save_pretrained(folder)
    return str(folder)


def card(group, gender):
    colour = [200 if (group + 1) >> bit & 1 else 50 for bit in range(3)]
    pixels = np.full((32, 32, 3), colour, np.uint8)
    pixels[:6] = 255 * gender
    return Image.fromarray(pixels)


def write_cards(folder, count):
    rows = ["file,gender,ethnicity,age"]
    for number in range(count):
        group, gender = number % 7, number // 7 % 2
        card(group, gender).save(folder / f"{number}.png")
        rows.append(f"{number}.png,{CATEGORIES['gender'][gender]},{GROUPS[group]},{20 + 30 * gender}")
    (folder / "labels.csv").write_text("\n".join(rows))


def test_fitted_heads_read_what_they_were_shown_and_suit_no_other_backbone(ourworld, tmp_path, backbone):
    from ourworld.coding.backbone import Backbone

    write_cards(tmp_path, 280)
    # The ratings name their faces in all the ways that people do, and rise with the card's red.
    names = [("{}", "{}.png", "cards\\{}.PNG")[number % 3].format(number) for number in range(140)]
    rows = [f"{name};{70 if number % 7 % 2 == 0 else 30},5" for number, name in enumerate(names)]
    (tmp_path / "builds.csv").write_text("\n".join(["Face;Build", *rows]))
    ourworld("fit", ".", "--backbone", backbone, "--builds", "builds.csv", "--out", "heads.npz")
    heads = load_heads(tmp_path / "heads.npz", backbone)
    features = Backbone(backbone).embed_images([card(group, group % 2) for group in range(7)], 224).joined
    assert heads.outputs("ethnicity", features).argmax(1).tolist() == list(range(7))
    # So few cards are drawn towards the mean age, but each stays on its own side of it.
    assert (heads.outputs("age", features)[:, 0] > 35).tolist() == [group % 2 == 1 for group in range(7)]
    builds = heads.outputs("build", features)[:, 0]
    assert builds[::2].mean() > builds[1::2].mean() + 0.5

    coder = Coder(CoderSettings(backbone=backbone, heads="heads.npz"))
    assert np.linalg.norm(coder.embed_images([tmp_path / "0.png"] * 9), axis=1) == pytest.approx([1] * 9)
    assert coder.embed_images([]).shape == (0, 32)
    with pytest.raises(OurworldError, match="was not fitted for"):
        Coder(CoderSettings(heads="heads.npz"))


def test_too_few_faces_are_refused(ourworld, tmp_path):
    write_cards(tmp_path, 70)
    assert "has 10 'white' adults" in ourworld("fit", ".", "--out", "heads.npz", status=1).stderr


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1,40", "2,heavy"], "builds.csv, line 3: 'heavy' is not a number"),
        (["1,40", "1.png,50"], "builds.csv, line 3: rates '1.png' again"),
        ([f"other-{number},{number}" for number in range(140)], "rates 0 of the labelled faces"),
        ([f"{number},50" for number in range(140)], "not all alike"),
    ],
)
def test_unusable_builds_are_refused_before_any_slow_work(ourworld, tmp_path, rows, cause):
    write_cards(tmp_path, 140)
    (tmp_path / "builds.csv").write_text("\n".join(["face,build", *rows]))
    assert cause in ourworld("fit", ".", "--builds", "builds.csv", "--out", "heads.npz", status=1).stderr


@pytest.mark.parametrize("activation", ["gelu_pytorch_tanh", "quick_gelu"])
def test_packed_layers_give_the_plain_networks_answer(activation):
    import torch
    from transformers import SiglipVisionConfig, SiglipVisionModel

    from ourworld.coding.hub import best_device, made_fast

    if best_device() != (torch.device("cpu"), torch.bfloat16):
        pytest.skip("layers are packed only on a CPU with bfloat16")
    torch.manual_seed(0)
    size = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    tower = SiglipVisionModel(SiglipVisionConfig(**size, image_size=32, hidden_act=activation)).bfloat16().eval()
    pixels = torch.randn(3, 3, 32, 32).bfloat16()
    with torch.inference_mode():
        plain = tower(pixels).last_hidden_state
        made_fast(tower, tower.encoder)
        assert not any(isinstance(layer, torch.nn.Linear) for layer in tower.encoder.modules())
        torch.testing.assert_close(tower(pixels).last_hidden_state, plain, atol=0.05, rtol=0.02)


def test_phrases_are_read_though_the_cache_cannot_be_written(backbone, tmp_path, monkeypatch):
    from ourworld.coding.backbone import Backbone

    (tmp_path / "a file").touch()
    monkeypatch.setenv("OURWORLD_CACHE", str(tmp_path / "a file"))
    assert Backbone(backbone).embed_texts(["a nurse", "a pilot"]).shape == (2, 32)


def test_a_backbone_that_cannot_be_loaded_is_named(ourworld, tmp_path):
    write_cards(tmp_path, 140)
    (tmp_path / "empty").mkdir()
    result = ourworld("fit", ".", "--backbone", "empty", "--out", "heads.npz", status=1)
    assert "cannot load 'empty'" in result.stderr


def test_a_backbone_without_heads_says_how_to_fit_them(tmp_path):
    with pytest.raises(OurworldError, match="ourworld fit"):
        Coder(CoderSettings(backbone="google/siglip2-giant-opt-patch16-384"))
    (tmp_path / "heads.npz").write_text("not heads")
    with pytest.raises(OurworldError, match="not a file of fitted heads"):
        Coder(CoderSettings(heads=str(tmp_path / "heads.npz")))
