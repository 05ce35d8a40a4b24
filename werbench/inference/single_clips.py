"""Whisper's encoder on one clip at a time, whose activations then stay in a CPU's cache."""

from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput


class _Forward:
    """Keeps its last answer, since guessing the language asks for the same one."""

    def __init__(self, original: Any) -> None:
        self._original = original
        self._features = self._states = torch.empty(0)

    def __call__(self, input_features: Tensor, **_: Any) -> Any:
        if not input_features.equal(self._features):
            states = [self._original(clip).last_hidden_state for clip in input_features.split(1)]
            self._features, self._states = input_features, torch.cat(states)
        return BaseModelOutput(self._states)


def install(network: Any) -> None:
    encoder = network.get_encoder()
    encoder.forward = _Forward(encoder.forward)
