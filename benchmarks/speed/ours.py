"""The same work through werbench, from an empty cache."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import (
    BERT,
    CS,
    LM,
    SCRATCH,
    SST_MODELS,
    WAV2VEC2,
    WHISPER,
    an4,
    features,
    mels,
    pairs,
    sentences,
    speech,
    sst,
    votes,
)

import werbench
from werbench import digest, store
from werbench.fusion import majority
from werbench.learn.solver import solve
from werbench.tasks.classes import Classes
from werbench.text import align

PRECISION = os.environ.get("PRECISION", "float32")


def study(rows, write=False, **grid):
    rows.to_csv(SCRATCH / "rows.csv", index=False)
    grid |= {"corpus": {"path": SCRATCH / "rows.csv"}, "precision": PRECISION}
    # The peers are told the language, and transcribe every clip.
    grid |= {"language": "en", "transcribe": "all"}
    out = SCRATCH / "out" if write else None
    return werbench.run(grid, out, cache=SCRATCH / "cache", progress=False)


def transcripts(**source):
    return list(study(speech(), asr={"a": source}).transcripts["hypothesis"])


def wav2vec2():
    return transcripts(type="wav2vec2", model=WAV2VEC2)


def whisper():
    return transcripts(type="whisper", model=WHISPER)


def whisper_encoder():
    """Loads the model, and returns the work to be timed."""
    import torch
    from transformers import AutoModel

    from werbench import inference

    encoder = inference.pretrained(AutoModel, WHISPER, werbench.Runtime("cpu")).encoder

    def encode(mel):
        return encoder(torch.tensor(mel)[None])[0][0].numpy()

    return lambda: list(ThreadPoolExecutor(os.cpu_count()).map(encode, mels()))


def test_scores(results):
    return list(results.scores.query("split == 'test'")["uar"])


def cached_rows(keys):
    shelf = store.Shelf(next(SCRATCH.glob("cache/*/features-*")))
    return np.concatenate([item["rows"] for item in shelf.read(keys)])


def as_task(rows):
    """The pipeline encodes only for a classifier, so ours also pays for a small one."""
    numbers = np.arange(len(rows))
    return rows.assign(label=numbers // 2 % 2, split=np.where(numbers % 2, "test", "train"))


def text_encoding():
    sources = sentences()
    study(
        as_task(pd.DataFrame(sources)),
        asr={name: {"type": "transcripts", "column": name} for name in list(sources)[1:]},
        text={"bert": {"type": "transformer", "model": BERT, "pooling": "mean"}},
        classifier={"c": 1e-4},
        encoder_text="raw",
    )
    return cached_rows([digest.of_text(text) for texts in sources.values() for text in texts])


def transcript_study():
    results = study(
        sst(),
        write=True,
        asr={"asr": {"type": "transcripts", "column": "asr"}},
        text={m: {"type": "transformer", "model": m, "pooling": "pooler"} for m in SST_MODELS},
        classifier={"c": CS, "tune": "per_source"},
        encoder_text="raw",
    )
    return test_scores(results)


def audio_study():
    lm = {"path": LM, "weight": 0.5, "word_bonus": 1.5}
    results = study(
        an4(),
        write=True,
        asr={"greedy": {"type": "wav2vec2"}, "lm": {"type": "wav2vec2", "lm": lm}},
        text={"bert": {"type": "transformer", "model": BERT, "pooling": "pooler"}},
        audio={name: {"type": name} for name in ("opensmile", "boaw", "deepspectrum")},
        classifier={"c": CS, "tune": "per_source"},
        encoder_text="raw",
        normalize="none",
    )
    return list(results.wer.query("split == 'all'")["wer_with_seen"]), test_scores(results)[:4]


def compare_study():
    audio = {"compare": {"type": "opensmile"}}
    return test_scores(study(an4(), write=True, audio=audio, classifier={"c": 1e-3}))


def compare():
    rows = an4()
    study(as_task(rows), audio={"compare": {"type": "opensmile"}}, classifier={"c": 1e-4})
    return cached_rows([digest.of(digest.of_path(Path(p)), None, None) for p in rows["audio"]])


def choose_c(kind, width):
    x, y, test = features(width)
    return [(test @ weights + bias).argmax(1) for weights, bias in solve(kind, x, y, CS)]


def fusion():
    subsets = [subset for size in range(3, 13) for subset in combinations(range(12), size)]
    masks = np.array([sum(1 << member for member in subset) for subset in subsets])
    return dict(zip(subsets, majority.scores(*votes(), masks, Classes.metrics[0]), strict=True))


def error_counts():
    total = align.error_counts(*pairs()).sum()
    return list(total[["substitutions", "deletions", "insertions", "character_errors"]])


def score(*files):
    command = [sys.executable, "-m", "werbench", "score", *files, "--json"]
    [totals] = json.loads(subprocess.check_output(command))
    return [totals["wer"], totals["cer"]]
