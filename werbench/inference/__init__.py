"""Prepares torch models for quick inference. Import it inside `load`: it imports torch."""

from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from werbench import hub
from werbench.errors import InputError
from werbench.inference import gelu, int8, layers, onednn, waveform
from werbench.runtime import Runtime

Module = TypeVar("Module", bound=nn.Module)


def prepare(model: Module, runtime: Runtime, exact: str | None = None) -> Module:
    """Freeze a model on the runtime's device.

    Under `fast` only the layers inside its stacks of blocks are reduced. Embeddings, norms,
    poolers, output heads and a layer that reads the signal stay in float32, where rounding
    costs points of UAR. So does the part that `exact` names.
    """
    torch.set_num_threads(runtime.threads)
    without_tf32()
    model.eval().requires_grad_(False).to(runtime.device)
    floats, uses_onednn = getattr(torch, _floats(runtime)), _uses_onednn(runtime)
    for name, layer in list(model.named_modules()):
        path = name.split(".")
        is_reduced = any(part.isdigit() for part in path) and exact not in path
        arithmetic = floats if is_reduced else torch.float32
        if type(layer) is nn.Linear and is_reduced and runtime.arithmetic == "int8":
            _become(layer, int8.Int8Linear)
        elif type(layer) is nn.Linear:
            _become(layer, layers.Linear, arithmetic=arithmetic, uses_onednn=uses_onednn)
        elif type(layer).__name__ == "NewGELUActivation":  # the same function in eight steps
            model.set_submodule(name, nn.GELU("tanh"))
        elif uses_onednn and waveform.is_plain_stack(layer):
            model.set_submodule(name, waveform.Stack(layer, floats))
        elif uses_onednn:
            _prepare_for_onednn(layer, arithmetic)
    if uses_onednn:
        model.apply(gelu.fuse)
    return model


def without_tf32() -> None:
    """A GPU would otherwise keep 10 bits of mantissa in float32 convolutions and RNNs."""
    torch.backends.cudnn.allow_tf32 = False


def _floats(runtime: Runtime) -> str:
    """int8 is for linear layers alone."""
    return "float32" if runtime.arithmetic == "int8" else runtime.arithmetic


def _uses_onednn(runtime: Runtime) -> bool:
    return runtime.device == "cpu" and all(map(onednn.serves, {"float32", _floats(runtime)}))


def _prepare_for_onednn(layer: Any, arithmetic: torch.dtype) -> None:
    if nn.utils.parametrize.is_parametrized(layer, "weight"):  # or it is rebuilt for every clip
        nn.utils.parametrize.remove_parametrizations(layer, "weight")
    convolution = {nn.Conv1d: layers.Conv1d, nn.Conv2d: layers.Conv2d}.get(type(layer))
    if convolution and layer.padding_mode == "zeros" and not isinstance(layer.padding, str):
        reads_signal = layer.in_channels == 1
        _become(layer, convolution, arithmetic=torch.float32 if reads_signal else arithmetic)


def _become(layer: nn.Module, kind: type[nn.Module], **attributes: Any) -> None:
    """In place, so that shared weights and other references to the layer stay valid."""
    layer.__class__ = kind
    vars(layer).update(attributes)


def listens(network: Any) -> bool:
    """Whether a transformers model takes audio."""
    return network.main_input_name in ("input_values", "input_features")


def loaded(
    model_class: Any, model: str | Path, unused: tuple[str, ...] = (), **options: Any
) -> Any:
    """Load a transformers model. Only weights whose names hold one of `unused` may be absent.

    transformers fills absent weights with random numbers, which would give plausible wrong scores.
    """
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = model_class.from_pretrained(
        hub.folder(model), dtype=torch.float32, output_loading_info=True, **options
    )
    absent = sorted(key for key in report["missing_keys"] if not any(u in key for u in unused))
    if absent:
        raise InputError(
            f"The model '{model}' has no trained weights for {absent[0]}, so it cannot be used "
            f"as {type(network).__name__} with these options."
        )
    return network


def pretrained(
    model_class: Any,
    model: str | Path,
    runtime: Runtime,
    unused: tuple[str, ...] = (),
    exact: str | None = None,
) -> Any:
    """A transformers model, `loaded` and prepared."""
    network = prepare(loaded(model_class, model, unused), runtime, exact)
    if listens(network) and _uses_onednn(runtime) and network.config._attn_implementation == "sdpa":
        from werbench.inference import attention

        attention.install(network)
    return network
