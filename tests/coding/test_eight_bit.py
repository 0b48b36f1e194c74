"""Eight-bit layers against the float32 ones that they replace."""

import pytest
import torch
from transformers import SiglipVisionConfig, SiglipVisionModel

from ourworld.coding.eight_bit import EightBitLinear, round_to_eight_bits

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="eight bits need AVX2")


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def error(found, exact):
    return ((found - exact).norm(dim=-1) / exact.norm(dim=-1)).max()


def test_a_huge_channel_or_patch_does_not_drown_the_rest():
    layer, rows = torch.nn.Linear(256, 64), torch.randn(50, 256)
    rows[:, 7] *= 40
    layer.weight[:, 7] /= 40
    rows[3] *= 1000
    norm = torch.nn.LayerNorm(256)
    norm.weight[7] = 40
    assert error(EightBitLinear(layer, norm=norm)(rows), layer(rows)) < 0.025


def test_the_largest_inputs_and_weights_do_not_overflow(monkeypatch):
    monkeypatch.setattr("ourworld.coding.eight_bit._ROTATION", torch.eye(32))
    layer, rows = torch.nn.Linear(64, 8), torch.ones(4, 64)
    layer.weight.fill_(1)
    assert error(EightBitLinear(layer)(rows), layer(rows)) < 0.01


def test_rows_and_weights_of_zeros_give_the_bias():
    layer = torch.nn.Linear(64, 8)
    layer.weight[2] = layer.weight[:, 5] = 0
    torch.testing.assert_close(EightBitLinear(layer)(torch.zeros(1, 64))[0], layer.bias)


def test_a_tower_keeps_its_answer_whatever_shares_the_batch():
    size = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 6, "num_attention_heads": 2}
    tower = SiglipVisionModel(SiglipVisionConfig(**size, image_size=64)).eval()
    picture, other = torch.randn(2, 1, 3, 64, 64)
    exact = tower(picture).last_hidden_state
    round_to_eight_bits(tower)
    first, second = (tower(torch.cat([picture, each])).last_hidden_state[:1] for each in (other, 1000 * other))
    assert 0 < error(first, exact) < 0.05
    assert torch.equal(first, second)
