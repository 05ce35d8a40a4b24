"""A clip in a padded pass is heard as transformers hears it alone."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from speech import said
from tiny_parakeet import tiny_model

from werbench import Runtime, registry
from werbench.asr import wav2vec2, wav2vec2_batch
from werbench.asr.decoding import greedy
from werbench.asr.passes import in_passes
from werbench.audio import RATE

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 9}
SMALL |= {"intermediate_size": 64, "conv_dim": [16] * 7, "num_conv_pos_embedding_groups": 2}
LARGE_STYLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True}


@given(st.lists(st.integers(0, 3 * RATE), max_size=12), st.floats(0, 6))
def test_passes_keep_the_order_and_the_limit(lengths, seconds):
    def forward(clips):
        assert len(clips) == 1 or len(clips) * max(map(len, clips)) <= seconds * RATE
        return [len(clip) for clip in clips]

    assert in_passes(forward, [np.zeros(length) for length in lengths], seconds) == lengths


@pytest.mark.parametrize(
    ("kind", "options", "is_batched"),
    [
        *((kind, {}, True) for kind in ("wav2vec2", "hubert", "wavlm")),
        *((kind, LARGE_STYLE, True) for kind in ("wav2vec2", "hubert", "wavlm")),
        ("wav2vec2", LARGE_STYLE | {"adapter_attn_dim": 4}, True),  # MMS
        ("wav2vec2", {"add_adapter": True}, False),
        ("hubert", {"conv_pos_batch_norm": True}, False),
        ("data2vec-audio", {}, False),
    ],
)
@torch.no_grad()
def test_just_the_models_that_padding_leaves_alone_are_batched(kind, options, is_batched):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SMALL, **options, initializer_range=0.2)
    network = transformers.AutoModelForCTC.from_config(config).eval()
    for name, parameter in network.named_parameters():
        if name.endswith("bias"):
            parameter.normal_()
    waves = [torch.randn(length) for length in (9000, 1600, 20_000)]
    alone = [network(wave[None]).logits[0] for wave in waves]
    pairs = zip(wav2vec2_batch.logits(network, waves), alone, strict=True)
    is_equal = all(a.shape == b.shape and torch.allclose(a, b, atol=1e-3) for a, b in pairs)
    assert wav2vec2_batch.can_batch(config) == is_equal == is_batched


def test_wav2vec2_base_writes_the_same_in_one_pass(monkeypatch):
    clips = [said("happy"), said("wonderful")[: int(0.7 * RATE)], np.zeros(0, np.float32)]
    heard = []
    for seconds in (0, 320):
        monkeypatch.setitem(wav2vec2._SECONDS_A_PASS, "cpu", seconds)
        heard.append(registry.build("asr", {"type": "wav2vec2"}).load(Runtime("cpu"))(clips))
    for alone, together in zip(*heard, strict=True):
        assert greedy(alone) == greedy(together)
        assert np.allclose(np.exp(alone.log_probs), np.exp(together.log_probs), atol=1e-3)


@pytest.mark.parametrize("kind", ["TDT", "RNNT"])
def test_parakeet_writes_nothing_for_the_padding(tmp_path, kind):
    transcribe = registry.build("asr", tiny_model(tmp_path, kind)).load(Runtime("cpu"))
    network = getattr(transformers, f"ParakeetFor{kind}").from_pretrained(tmp_path)
    processor = transformers.AutoProcessor.from_pretrained(tmp_path)

    def alone(clip):
        inputs = processor(clip, sampling_rate=RATE, return_tensors="pt")
        tokens = network.generate(**inputs, max_new_tokens=500)
        return processor.decode(tokens.sequences[0], skip_special_tokens=True, group_tokens=False)

    clips = [said("happy")[:length] for length in (30_000, 4000, 12_800, 17_001)]
    expected = [alone(clip).strip() for clip in clips]
    assert len(set(expected)) > 2
    assert transcribe(clips) == expected
