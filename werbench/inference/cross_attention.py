"""Whisper's attention to the audio, without a key and a value for each frame and layer.

A clip has 1,500 frames and seldom 50 tokens, so it is less work to project each token's query
back onto the encoder's states than to project all the states. It also spares their cache, which
is 490 MB a clip for the large model.
"""

from typing import Any

import torch
from torch import Tensor, nn

from werbench.inference import onednn


class Audio:
    """The encoder's states as all layers read them, and the rows whose text has not ended."""

    def __init__(self, end_token: int) -> None:
        self._end_token = end_token
        self._states: Tensor | None = None
        self._kernels: list[tuple[onednn.Kernel, onednn.Kernel]] = []
        self._unfinished: list[int] = []

    def note_tokens(self, _embedding: nn.Module, arguments: tuple[Tensor]) -> None:
        self._unfinished = (arguments[0][:, -1] != self._end_token).nonzero()[:, 0].tolist()

    def mixed(self, queries: Tensor, states: Tensor) -> Tensor:
        """For each of a row's queries, a mean of its states. Nobody reads a finished row's."""
        if states is not self._states:
            self._lay_out(states)
        mixed = torch.zeros_like(queries)
        for row in self._unfinished:
            score, mix = self._kernels[row]
            mixed[row] = mix(score(queries[row]).softmax(-1))
        return mixed

    def _lay_out(self, states: Tensor) -> None:
        self._states, self._kernels = states, []
        for row, own in enumerate(states):
            is_another_beam = row > 0 and own.equal(states[row - 1])
            self._kernels.append(self._kernels[-1] if is_another_beam else (_by(own), _by(own.T)))


def _by(weight: Tensor) -> onednn.Kernel:
    return onednn.linear(weight) if onednn.serves("float32") else lambda rows: rows @ weight.T


class CrossAttention(nn.Module):
    def __init__(self, original: Any, audio: Audio) -> None:
        super().__init__()
        self.query, self.out, self.scaling = original.q_proj, original.out_proj, original.scaling
        by_head = (original.num_heads, original.head_dim, -1)
        self.key_weight = original.k_proj.weight.view(by_head)
        self.value_weight = original.v_proj.weight.view(by_head)
        self.value_bias = original.v_proj.bias
        self.audio = audio

    def forward(self, tokens: Tensor, key_value_states: Tensor, **_: Any) -> tuple[Tensor, None]:
        heads, head_width, _width = self.key_weight.shape
        queries = (self.query(tokens) * self.scaling).unflatten(-1, (heads, head_width))
        queries = torch.einsum("bthd,hdw->bthw", queries, self.key_weight)
        mixed = self.audio.mixed(queries.flatten(1, 2), key_value_states)
        values = torch.einsum("bthw,hdw->bthd", mixed.reshape(queries.shape), self.value_weight)
        return self.out(values.flatten(2) + self.value_bias), None


def install(network: Any) -> None:
    decoder, audio = network.get_decoder(), Audio(network.config.eos_token_id)
    decoder.embed_tokens.register_forward_pre_hook(audio.note_tokens)
    for layer in decoder.layers:
        layer.encoder_attn = CrossAttention(layer.encoder_attn, audio)
