"""Runs most of SigLIP's image tower in 8-bit integers, which an x86 processor multiplies twice as fast as float32.

Each patch is rounded on a scale of its own, so a picture's embedding does not depend on the others in its batch.
The operators are those that torch's compiler uses; its older quantised tensors are deprecated.
"""

from typing import Any

import numpy as np
import torch
from scipy.linalg import hadamard
from torch import nn

from ourworld.coding.hub import release_file
from ourworld.support.devices import has_bfloat16

_EXACT_SHARE = 1 / 6  # of the layers, from the first: the rest of the tower magnifies their errors many times
_BLOCK = 32
# A few channels are far larger than the rest, which would be rounded to nothing. This rotation spreads them out.
_ROTATION = torch.tensor(np.random.RandomState(0).choice((-1, 1), (_BLOCK, 1)) * hadamard(_BLOCK) / _BLOCK**0.5).float()
_LARGEST = 127
_ZERO = 128  # inputs are unsigned
_SMALLEST_CHANNEL = 1e-3
_TINY = 1e-12


class EightBitLinear(nn.Module):
    """One or more linear layers of the same input, side by side. `norm` is the one that the input comes from."""

    def __init__(self, *layers: nn.Linear, norm: nn.LayerNorm | None = None) -> None:
        super().__init__()
        weight = torch.cat([layer.weight for layer in layers])
        self._bias = torch.cat([layer.bias for layer in layers])
        # Each channel's size is shared evenly between the input and the weights.
        sizes = torch.hypot(norm.weight, norm.bias).clamp(min=_SMALLEST_CHANNEL) if norm else 1
        self._balance = (weight.square().sum(0).sqrt().clamp(min=_TINY) / sizes).sqrt()
        weight = _rotated(weight.div_(self._balance))
        # Without VNNI, neighbouring products are added in 16 bits, so a pair of weights must fit the range too.
        reach = torch.maximum(weight.abs().amax(1), (weight[:, ::2] + weight[:, 1::2]).abs().amax(1))
        self._steps = reach.clamp(min=_TINY) / _LARGEST
        self._weight = torch.ops.onednn.qlinear_prepack(weight.div_(self._steps[:, None]).round_().char(), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        rows = _rotated(rows * self._balance)
        steps = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)).clamp(min=_TINY) / _LARGEST
        whole = rows.div_(steps).add_(_ZERO + 0.5).byte()
        products = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, steps, out=products)


class _Attention(nn.Module):
    """SigLIP's, but its input is rounded once for all three projections."""

    def __init__(self, plain: Any, norm: nn.LayerNorm) -> None:
        super().__init__()
        self._heads = plain.num_heads
        self._projections = EightBitLinear(plain.q_proj, plain.k_proj, plain.v_proj, norm=norm)
        self._output = EightBitLinear(plain.out_proj)

    def forward(self, hidden_states: torch.Tensor, **_: object) -> tuple[torch.Tensor, None]:
        projected = self._projections(hidden_states).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(*projected)
        return self._output(attended.transpose(1, 2).flatten(2)), None


def gains_from_eight_bits(device: torch.device) -> bool:
    return device.type == "cpu" and not has_bfloat16(device) and bool(torch.cpu.get_capabilities().get("avx2"))


@torch.no_grad()
def round_to_eight_bits(tower: Any) -> None:
    """Replaces the linear layers of a SigLIP image tower that is in float32 on the CPU."""
    layers = tower.encoder.layers
    for layer in layers[round(_EXACT_SHARE * len(layers)) :]:
        layer.self_attn = _Attention(layer.self_attn, layer.layer_norm1)
        layer.mlp.fc1 = EightBitLinear(layer.mlp.fc1, norm=layer.layer_norm2)
        layer.mlp.fc2 = EightBitLinear(layer.mlp.fc2)
    release_file(tower)


def _rotated(rows: torch.Tensor) -> torch.Tensor:
    return (rows.reshape(-1, _BLOCK) @ _ROTATION).view(rows.shape)
