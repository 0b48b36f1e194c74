"""Makes a network's linear layers about a fifth faster on a CPU, with the same arithmetic.

torch rearranges a layer's weights for the processor on every call. Its compiler does that once, with these operators,
but it needs a C++ compiler, which users may lack.
"""

import torch
from torch import nn

_USUAL_ROWS = 800  # only a hint


class _PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear, *, then_gelu: bool) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().bfloat16(), _USUAL_ROWS)
        self._bias = layer.bias
        self._activation: tuple[str, list[float], str] = ("gelu", [], "tanh") if then_gelu else ("none", [], "")

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, *self._activation)
        return output


def pack_linear_layers(encoder: nn.Module) -> None:
    """For the encoder of a SigLIP or OWL-ViT network that is about to be run in bfloat16 on the CPU."""
    for parent in [module for module in encoder.modules() if not isinstance(module, nn.Linear)]:
        fused = getattr(getattr(parent, "config", None), "hidden_act", None) == "gelu_pytorch_tanh"
        for name in [name for name, child in parent.named_children() if isinstance(child, nn.Linear)]:
            then_gelu = fused and name == "fc1"
            setattr(parent, name, _PackedLinear(getattr(parent, name), then_gelu=then_gelu))
            if then_gelu:
                parent.activation_fn = nn.Identity()
