"""Stand-ins for torch's layers that compute the same function faster, for inference alone."""

from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

from werbench.inference import onednn


class Linear(nn.Linear):
    """Multiplies in `arithmetic` and answers in its input's type."""

    arithmetic: torch.dtype
    uses_onednn: bool
    gelu: str | None = None
    """With oneDNN: the approximation of a GELU to apply. The answer then stays in `arithmetic`."""

    @cached_property
    def _kernel(self) -> onednn.Kernel:
        """It holds copies, because some models read `weight` themselves."""
        weight = self.weight.to(self.arithmetic)
        bias = None if self.bias is None else self.bias.to(self.arithmetic)
        if self.uses_onednn:
            return onednn.linear(weight, bias, self.gelu)
        return partial(nn.functional.linear, weight=weight, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        output = self._kernel(input.to(self.arithmetic))
        return output if self.gelu else output.to(input.dtype)


class _Convolution(nn.modules.conv._ConvNd):
    """For a CPU with oneDNN, which torch would not use on small inputs. Otherwise as `Linear`."""

    arithmetic: torch.dtype

    @cached_property
    def _kernel(self) -> onednn.Kernel:
        weight = _channels_last(self.weight, self.arithmetic)
        bias = None if self.bias is None else self.bias.to(self.arithmetic)
        return onednn.convolution(weight, bias, *self._geometry())

    def _geometry(self) -> tuple[Any, ...]:
        if self.weight.ndim == 3:
            return (0, *self.padding), (1, *self.stride), (1, *self.dilation), self.groups
        return self.padding, self.stride, self.dilation, self.groups

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim < self.weight.ndim:
            return self.forward(input[None])[0]
        image = self._kernel(_channels_last(input, self.arithmetic))
        return (image.squeeze(-2) if input.ndim == 3 else image).to(input.dtype)


class Conv1d(_Convolution, nn.Conv1d): ...


class Conv2d(_Convolution, nn.Conv2d): ...


def _channels_last(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """In the layout where oneDNN is twice as fast. A signal becomes an image, one row high."""
    image = tensor.unsqueeze(-2) if tensor.ndim == 3 else tensor
    return image.to(dtype).contiguous(memory_format=torch.channels_last)
