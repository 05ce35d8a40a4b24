"""Lets a linear layer apply the GELU that follows it, which spares a pass over its output."""

from typing import Any

from torch import nn

from werbench.inference import layers

# Blocks in which a layer's output goes through the activation and nowhere else: the names of both.
_PAIRS = {
    **dict.fromkeys(
        [f"{family}Intermediate" for family in ("Bert", "Electra", "Roberta", "XLMRoberta")],
        ("dense", "intermediate_act_fn"),
    ),
    **dict.fromkeys(
        [f"{family}FeedForward" for family in ("Hubert", "Wav2Vec2", "WavLM")],
        ("intermediate_dense", "intermediate_act_fn"),
    ),
    "AlbertLayer": ("ffn", "activation"),
    "WhisperEncoderLayer": ("fc1", "activation_fn"),
}


def fuse(block: Any) -> None:
    if not (names := _PAIRS.get(type(block).__name__)):
        return
    layer, activation = (getattr(block, name, None) for name in names)
    if isinstance(layer, layers.Linear) and (approximation := _approximation(activation)):
        layer.gelu = approximation
        setattr(block, names[1], nn.Identity())


def _approximation(activation: Any) -> str | None:
    if isinstance(activation, nn.GELU):
        return activation.approximate
    return "none" if type(activation).__name__ == "GELUActivation" else None
