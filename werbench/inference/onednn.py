"""oneDNN's kernels, which torch offers only as private operators, and a trial of each.

torch's public route is MKL, which on AMD processors reaches half of oneDNN's speed or less.
"""

import timeit
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from werbench.runtime import is_x86

Kernel = Callable[[Tensor], Tensor]

_USUAL_ROWS = 512  # guides oneDNN's choice of layout; any number of rows works with it
_NO_ACTIVATION: tuple[Any, ...] = ("none", [], "")
# Under AVX2, oneDNN's GELU adds a fifth to a product's time, and torch's a twentieth.
_HAS_QUICK_GELU = torch.backends.cpu.get_cpu_capability() == "AVX512"
# Wide enough that a busy machine does not change the choice, and with it a result's last bits.
_SLOWEST = 2


def product(
    input: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: str | None = None
) -> Tensor:
    """As `functional.linear`. `gelu` asks for a GELU after it, and names the approximation."""
    if gelu and not _HAS_QUICK_GELU:
        return functional.gelu(product(input, weight, bias), approximate=gelu)
    activation = ("gelu", [], gelu) if gelu else _NO_ACTIVATION
    output: Tensor = torch.ops.mkldnn._linear_pointwise(
        input.contiguous(), weight, bias, *activation
    )
    return output


def linear(weight: Tensor, bias: Tensor | None = None, gelu: str | None = None) -> Kernel:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _USUAL_ROWS)
    return lambda input: product(input, packed, bias, gelu)


def convolution(weight: Tensor, bias: Tensor | None, *geometry: Any) -> Kernel:
    """In two dimensions. `geometry` is the padding, stride, dilation and number of groups."""
    packed = torch.ops.mkldnn._reorder_convolution_weight(weight, *geometry)
    convolve = torch.ops.mkldnn._convolution_pointwise
    return lambda image: convolve(image, packed, bias, *geometry, *_NO_ACTIVATION)


def integer_linear(weight: Tensor, scales: Tensor) -> Kernel:
    """Multiplies rows of uint8 by weights of int8, and each output by its scale."""
    packed = torch.ops.onednn.qlinear_prepack(weight, [_USUAL_ROWS, weight.shape[1]])
    zeros = torch.zeros(len(weight), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, 0, packed, scales, zeros, None, 1.0, 0, torch.float32, *_NO_ACTIVATION
    )


@cache
def serves(arithmetic: str) -> bool:
    """Whether this torch has the kernels, and here they are right and not slower than its own."""
    if not is_x86():
        return False
    random = torch.Generator().manual_seed(0)
    rows = torch.randint(0, 256, (128, 256), generator=random)
    weight = torch.randint(-63, 64, (256, 256), generator=random)
    try:
        if arithmetic == "int8":
            return _integers_pass(rows, weight)
        dtype = getattr(torch, arithmetic)
        return _floats_pass(rows.to(dtype), weight.to(dtype))
    except (AttributeError, RuntimeError, TypeError):
        return False


def _integers_pass(rows: Tensor, weight: Tensor) -> bool:
    kernel = integer_linear(weight.to(torch.int8), torch.ones(len(weight)))
    return _passes(lambda: kernel(rows.byte()), lambda: rows.float() @ weight.float().T)


def _floats_pass(rows: Tensor, weight: Tensor) -> bool:
    image = rows.view(1, 1, 512, 64).permute(0, 3, 1, 2)
    filters = weight.view(64, 1, 16, 64).permute(0, 3, 1, 2)
    multiply = linear(weight, None, "none")
    convolve = convolution(filters, None, (0, 0), (1, 1), (1, 1), 1)
    multiplies = _passes(lambda: multiply(rows), lambda: functional.gelu(rows @ weight.T))
    return multiplies and _passes(lambda: convolve(image), lambda: torch.conv2d(image, filters))


def _passes(kernel: Callable[[], Tensor], own: Callable[[], Tensor]) -> bool:
    found, expected = kernel(), own()
    if (found - expected).abs().max() > 0.01 * expected.abs().max():
        return False
    # Taken in turns, so that another program's burst of work slows both.
    turns = [[timeit.timeit(way, number=1) for way in (kernel, own)] for _ in range(8)]
    kernel_seconds, own_seconds = map(min, zip(*turns, strict=True))
    return bool(kernel_seconds <= _SLOWEST * own_seconds)
