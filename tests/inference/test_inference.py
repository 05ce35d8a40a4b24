"""Prepared models compute what torch's and transformers' own layers do."""

import copy

import numpy as np
import pytest
import torch
import transformers
from torch import nn

from werbench import inference
from werbench.inference import attention, cross_attention, onednn, waveform
from werbench.models import fitting
from werbench.runtime import Runtime

TOLERANCE = {"float32": 1e-4, "bfloat16": 0.06, "int8": 0.12}
BLOCKS = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
BLOCKS |= {"intermediate_size": 64}
SPEECH = BLOCKS | {"conv_dim": [16] * 7, "num_conv_pos_embedding_groups": 2}
TEXT_MODELS = ("albert", "bert", "electra", "roberta", "xlm-roberta")
WHISPER = {"d_model": 24, "encoder_layers": 1, "decoder_layers": 1, "max_source_positions": 250}


def assert_close(found, expected, arithmetic):
    assert found.dtype == expected.dtype
    assert found.shape == expected.shape
    assert (found - expected).abs().max() <= TOLERANCE[arithmetic] * expected.abs().max()


@pytest.mark.parametrize("arithmetic", TOLERANCE)
@pytest.mark.parametrize("seed", range(12))
@torch.no_grad()
def test_layers_of_any_shape(seed, arithmetic):
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    kernel, stride, dilation, groups, batch = map(int, random.integers(1, 4, 5))
    dimensions = 1 + seed % 2
    convolution = (nn.Conv1d, nn.Conv2d)[dimensions - 1](
        6, 12, kernel, stride, int(random.integers(3)), dilation, groups, bias=seed % 3 > 0
    )
    signal = torch.randn(batch, 6, *random.integers(20, 40, dimensions))
    width = convolution(signal).shape[-1]
    model = nn.Sequential(convolution, nn.Linear(width, 5, bias=seed % 4 > 0))
    prepared = inference.prepare(copy.deepcopy(model), Runtime("cpu", arithmetic=arithmetic))
    assert_close(prepared(signal), model(signal), arithmetic)
    assert_close(prepared[0](signal[0]), convolution(signal[0]), arithmetic)


def speech_case(name):
    config = transformers.AutoConfig.for_model(name, **SPEECH, initializer_range=0.2)
    return config, {"input_values": torch.randn(2, 80_000)}


def padded_case():
    config, inputs = speech_case("wav2vec2")
    mask = torch.arange(80_000) < torch.tensor([[80_000], [30_000]])
    return config, inputs | {"attention_mask": mask.long()}


def whisper_case():
    """With enough tokens that causal attention could be mistaken for the encoder's."""
    inputs = {
        "input_features": torch.randn(1, 80, 500),
        "decoder_input_ids": torch.arange(250)[None],
    }
    return transformers.WhisperConfig(**WHISPER, init_std=0.2), inputs


def text_case(name):
    config = transformers.AutoConfig.for_model(name, **BLOCKS, initializer_range=0.1)
    return config, {"input_ids": torch.arange(30)[None]}


CASES = {name: lambda name=name: speech_case(name) for name in ("wav2vec2", "hubert", "wavlm")}
CASES |= {name: lambda name=name: text_case(name) for name in TEXT_MODELS}
CASES |= {"padded": padded_case, "whisper": whisper_case}
needs_onednn = pytest.mark.skipif(not onednn.serves("float32"), reason="oneDNN does not serve")


@pytest.mark.parametrize("arithmetic", TOLERANCE)
@pytest.mark.parametrize("case", CASES)
@torch.no_grad()
def test_whole_models(case, arithmetic, tmp_path):
    torch.manual_seed(0)
    config, inputs = CASES[case]()
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(tmp_path)
    runtime = Runtime("cpu", arithmetic=arithmetic)
    prepared = inference.pretrained(transformers.AutoModel, tmp_path, runtime)
    assert_close(prepared(**inputs)[0], model(**inputs)[0], arithmetic)
    if arithmetic == "float32" and onednn.serves(arithmetic):
        assert any(getattr(layer, "gelu", None) for layer in prepared.modules())


WAVES = {
    "noise": torch.randn,
    "silence": torch.zeros,
    "offset": lambda *shape: 0.1 * torch.randn(*shape) + 1,
    "one click": lambda *shape: torch.zeros(*shape).index_fill(1, torch.tensor(7), 1),
}


@needs_onednn
@pytest.mark.parametrize("wave", WAVES)
@pytest.mark.parametrize("has_bias", [False, True])
@torch.no_grad()
def test_a_waveform_read_in_pieces_gives_the_frames_of_the_whole(wave, has_bias):
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(**SPEECH, conv_bias=has_bias)
    model = transformers.AutoModel.from_config(config).eval()
    for values in model.feature_extractor.conv_layers[0].layer_norm.parameters():
        values.normal_()
    stack = inference.prepare(copy.deepcopy(model), Runtime("cpu")).feature_extractor
    assert isinstance(stack, waveform.Stack)
    # One frame, then both sides of the end of a piece.
    for samples in (400, 719, 32_079, 32_080, 32_399, 32_400, 70_001):
        waves = WAVES[wave](2, samples)
        assert torch.allclose(stack(waves), model.feature_extractor(waves), atol=2e-4)


@needs_onednn
@pytest.mark.parametrize(("spread", "shift"), [(1, 0), (1, 50), (1, -50), (30, 0), (300, 0)])
def test_attention_neither_overflows_nor_vanishes(spread, shift):
    torch.manual_seed(0)
    queries, keys, values = torch.randn(3, 2, 2, 250, 8)
    heads = spread * queries.abs(), keys + shift, values
    found, _ = attention._attend(None, *heads, None, is_causal=False)
    expected = nn.functional.scaled_dot_product_attention(*(part.double() for part in heads))
    assert_close(found.transpose(1, 2), expected.float(), "float32")


@pytest.mark.parametrize("has_onednn", [onednn.serves("float32"), False])
@torch.no_grad()
def test_whisper_attends_to_the_audio_without_its_keys_and_values(has_onednn, monkeypatch):
    monkeypatch.setattr(onednn, "serves", lambda arithmetic: has_onednn)
    torch.manual_seed(0)
    config, _ = whisper_case()
    model = transformers.AutoModel.from_config(config).eval()
    model.decoder.layers[0].encoder_attn.v_proj.bias.normal_()
    changed = copy.deepcopy(model)
    cross_attention.install(changed)
    tokens = torch.arange(12).view(4, 3)
    tokens[0, -1] = config.eos_token_id
    for _batch in range(2):
        # The second clip has two beams, and the first has ended.
        inputs = {"input_features": torch.randn(3, 80, 500)[[0, 1, 1, 2]]}
        found, expected = (way(**inputs, decoder_input_ids=tokens)[0] for way in (changed, model))
        assert_close(found[1:], expected[1:], "float32")


def test_fits_switch_tf32_off(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    with fitting.repeatable(0):
        assert not torch.backends.cudnn.allow_tf32
