"""The convolutions with which wav2vec 2.0 base reads a waveform, a short piece at a time.

On a whole clip each step fills 6.5 MB for a second of audio, far from the processor's cache, and
oneDNN compiles new kernels for every length.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from werbench.inference import onednn

_PIECE = 100  # frames of output
_GRAIN = 10  # the last piece is padded to a multiple, so that there are few lengths


def is_plain_stack(module: Any) -> bool:
    """A convolution with a norm for each channel, then some without, each followed by a GELU."""
    if not type(module).__name__.endswith("FeatureEncoder") or not hasattr(module, "conv_layers"):
        return False
    first = module.conv_layers[0]
    has_norm = type(first).__name__.endswith("GroupNormConvLayer")
    return has_norm and type(first.activation).__name__ == "GELUActivation"


class Stack(nn.Module):
    def __init__(self, original: Any, arithmetic: torch.dtype) -> None:
        super().__init__()
        first, *others = (layer.conv for layer in original.conv_layers)
        self.first, self.norm = first, original.conv_layers[0].layer_norm
        self.arithmetic = arithmetic
        self.others = [_with_gelu(conv, arithmetic) for conv in others]
        # One frame of output reads `span` frames of the first layer, and the next lies `hop` on.
        self.span = self.hop = 1
        for conv in others:
            self.span += (conv.kernel_size[0] - 1) * self.hop
            self.hop *= conv.stride[0]

    def forward(self, waves: Tensor) -> Tensor:
        return torch.stack([self._frames(wave) for wave in waves]).mT

    def _frames(self, wave: Tensor) -> Tensor:
        windows = wave.unfold(0, self.first.kernel_size[0], self.first.stride[0])
        first = onednn.linear(*self._with_norm(windows), gelu="none")
        count = (len(windows) - self.span) // self.hop + 1
        pieces = []
        for start in range(0, count, _PIECE):
            frames = min(_PIECE, _GRAIN * math.ceil((count - start) / _GRAIN))
            length = (frames - 1) * self.hop + self.span
            rows = windows[start * self.hop :][:length]
            rows = nn.functional.pad(rows, (0, 0, 0, length - len(rows)))
            rows = first(rows).to(self.arithmetic)
            for convolve in self.others:
                rows = convolve(rows)
            pieces.append(rows)
        return torch.cat(pieces)[:count].float()

    def _with_norm(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """The first layer's weight and bias, with the norm over the whole clip folded in.

        The layer is linear, so its output's mean and variance follow from those of its input.
        """
        weight, samples = self.first.weight[:, 0].double(), windows.double()
        variance = (weight @ samples.T.cov(correction=0) * weight).sum(1)
        weight = weight * (self.norm.weight / (variance + self.norm.eps).sqrt())[:, None]
        return weight.float(), (self.norm.bias - weight @ samples.mean(0)).float()


def _with_gelu(conv: Any, arithmetic: torch.dtype) -> onednn.Kernel:
    """From rows of channels to the same, as one matrix product."""
    bias = None if conv.bias is None else conv.bias.to(arithmetic)
    multiply = onednn.linear(conv.weight.mT.flatten(1).to(arithmetic), bias, gelu="none")
    width, step = (conv.in_channels * size for size in (*conv.kernel_size, *conv.stride))
    return lambda rows: multiply(rows.flatten().unfold(0, width, step))
