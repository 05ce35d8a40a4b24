"""Self-attention over a clip's frames through oneDNN, as a transformers attention function.

It stays in float32: rounding its scores to bfloat16 doubles the error of wav2vec 2.0's outputs.
"""

import math
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from werbench.inference.onednn import product

_FEWEST_FRAMES = 200  # below this, torch's one call for all heads is faster
_LARGEST_SUM = 1e30  # leaves room in float32 for the product with the values


def install(network: Any) -> None:
    AttentionInterface.register("werbench", _attend)
    AttentionMaskInterface.register("werbench", sdpa_mask)
    network.set_attn_implementation("werbench")


def _attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    **options: Any,
) -> Any:
    """Takes batch x heads x frames x width, and returns batch x frames x heads x width."""
    is_plain = (
        attention_mask is None
        and not options.get("is_causal", getattr(module, "is_causal", True))
        and options.get("position_bias") is None
        and query.shape == key.shape == value.shape
    )
    if not is_plain or query.shape[2] < _FEWEST_FRAMES:
        return sdpa_attention_forward(
            module, query, key, value, attention_mask, scaling=scaling, **options
        )
    queries = query * ((scaling or query.shape[-1] ** -0.5) * math.log2(math.e))
    # A shift of all keys changes no weight. With this one each query's scores average 0.
    keys = key - key.mean(2, keepdim=True)
    heads = (part.flatten(0, 1).contiguous() for part in (queries, keys, value))
    mixed = [_one_head(*head) for head in zip(*heads, strict=True)]
    return torch.stack(mixed).view(query.shape).transpose(1, 2).contiguous(), None


def _one_head(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Powers of 2 take a third of `softmax`'s time. Scores that average 0 can only overflow."""
    weights = product(queries, keys).exp2_()
    sums = weights.sum(-1, keepdim=True)
    if sums.max() < _LARGEST_SUM:
        return product(weights, values.T).div_(sums)
    return product(product(queries * math.log(2), keys).softmax(-1), values.T)
