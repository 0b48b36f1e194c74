"""What the coder and the image models both need to know of the CPU."""

from collections.abc import Mapping


def has_bfloat16(capabilities: Mapping[str, object]) -> bool:
    """From torch's list. bfloat16 is about three times as fast as float32 in hardware, and far slower emulated."""
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
