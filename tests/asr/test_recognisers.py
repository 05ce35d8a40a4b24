"""The pretrained recognisers on awkward audio, the cutting of long clips, and the demo corpus."""

import shutil
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import soundfile
import transformers
from hypothesis import given
from hypothesis import strategies as st
from speech import DEMO, ROWS, long_clip, said

from werbench import audio, hub, registry
from werbench.asr.pauses import pieces
from werbench.audio import RATE
from werbench.plugins import assert_conforms
from werbench.plugins.probes import text_of
from werbench.runtime import Runtime
from werbench.text.normalize import basic

SPECS = {
    "wav2vec2": {"type": "wav2vec2"},
    "whisper": {"type": "whisper", "model": "openai/whisper-tiny"},
}


@pytest.fixture(scope="module", params=SPECS)
def recogniser(request):
    return registry.build("asr", SPECS[request.param])


@pytest.fixture(scope="module")
def hear(recogniser):
    function = recogniser.load(Runtime())
    return lambda clips: [basic(text_of(output)) for output in function(clips)]


def test_conforms(recogniser):
    """Covers order, silence, clips of 0, 160 and 800 samples, and a sentence at 33 of 35 s."""
    assert_conforms(recogniser)


def test_a_short_clip_is_heard_the_same_beside_a_long_one(hear):
    short = said("wonderful")[: int(0.7 * RATE)]
    long = long_clip({10: "office"})
    [alone] = hear([short])
    assert alone
    assert hear([long, short])[1] == alone


def test_words_at_33_and_41_seconds_appear_once_and_in_order(hear):
    [text] = hear([long_clip({33: "wonderful", 41: "office"})])
    assert [w for w in text.split() if w in ("wonderful", "office")] == ["wonderful", "office"]


def test_sample_rate_and_channels_leave_the_text_alone(hear, tmp_path):
    clip, copies = said("wonderful"), []
    for rate, channels in [(8000, 1), (44_100, 2)]:
        samples = np.tile(audio.resample(clip, RATE, rate)[:, None], channels)
        soundfile.write(tmp_path / "clip.wav", samples, rate)
        copies.append(audio.read(audio.Segment(tmp_path / "clip.wav")))
    original, *others = hear([clip, *copies])
    assert "wonderful" in original
    assert others == [original, original]


@pytest.mark.parametrize("beam", [1, 3])
def test_whisper_writes_what_transformers_does(beam):
    spec, clips = SPECS["whisper"], [said("happy"), said("office")]
    recognise = transformers.pipeline("automatic-speech-recognition", spec["model"], device="cpu")
    answers = recognise(list(clips), generate_kwargs={"num_beams": beam, "language": "en"})
    transcribe = registry.build("asr", spec | {"beam": beam, "language": "en"}).load(Runtime())
    assert transcribe(clips) == [answer["text"].strip() for answer in answers]


def test_whisper_hears_on_from_timestamps_that_it_writes_unasked(tmp_path):
    folder = shutil.copytree(hub.folder(SPECS["whisper"]["model"]), tmp_path / "model")
    processor = transformers.AutoProcessor.from_pretrained(folder)
    settings = transformers.GenerationConfig.from_pretrained(folder)
    full_stop = processor.tokenizer.convert_tokens_to_ids(".")
    at_20_seconds = settings.no_timestamps_token_id + 1001
    ending = [full_stop, at_20_seconds, at_20_seconds + 1, settings.eos_token_id]
    settings.sequence_bias = [[list(pair), 100.0] for pair in pairwise(ending)]
    settings.save_pretrained(folder)
    network = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    clips = [said("happy"), said("office")]
    inputs = processor(clips, sampling_rate=16_000, return_tensors="pt")
    tokens = network.generate(**inputs, language="en")
    assert at_20_seconds in tokens
    expected = [text.strip() for text in processor.batch_decode(tokens, skip_special_tokens=True)]
    spec = {"type": "whisper", "model": folder, "language": "en"}
    assert registry.build("asr", spec).load(Runtime())(clips) == expected


def test_a_hub_model_is_keyed_without_the_fairseq_options():
    assert registry.build("asr", SPECS["wav2vec2"]).settings().keys() == {"model", "lm"}


@given(st.integers(0, 12 * RATE), st.floats(2, 5), st.integers(0, 9))
def test_pieces_keep_every_sample_and_the_limit(length, seconds, seed):
    clip = np.random.default_rng(seed).standard_normal(length, np.float32)
    parts = list(pieces(clip, seconds))
    assert np.array_equal(np.concatenate(parts), clip)
    assert max(map(len, parts)) <= seconds * RATE
    assert len(parts) == 1 or min(map(len, parts)) >= seconds * RATE // 4


def test_a_cut_falls_in_the_pause_and_not_in_a_shorter_gap():
    clip = np.ones(14 * RATE, np.float32)
    clip[6 * RATE : 6 * RATE + 800] = 0
    clip[8 * RATE : 8 * RATE + 4000] = 0.01
    first, _ = pieces(clip, 10)
    assert 8 * RATE < len(first) < 8 * RATE + 4000


def test_demo_corpus_is_small_balanced_and_shares_nothing_between_splits():
    assert sum(path.stat().st_size for path in DEMO.rglob("*")) < 3_000_000
    assert all((DEMO / row["audio"]).is_file() for row in ROWS)
    assert len({basic(row["text"]) for row in ROWS}) == len(ROWS)
    assert len({(r["speaker"], r["split"]) for r in ROWS}) == len({r["speaker"] for r in ROWS})
    cells = Counter((row["split"], row["noise"], row["label"]) for row in ROWS)
    for split, noise, _ in cells:
        assert len({cells[split, noise, e] for e in ("angry", "happy", "neutral", "sad")}) == 1
