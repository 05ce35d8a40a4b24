"""The inputs that both sides of each row work on."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(os.environ.get("WERBENCH_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
BERT = "google-bert/bert-base-cased"
WAV2VEC2 = "facebook/wav2vec2-base-960h"
WHISPER = "openai/whisper-base"
SST_MODELS = [BERT, "albert/albert-base-v2"]
CS = [1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]
LM = Path(__file__).parents[1] / "trained" / "an4.arpa"
AN4_STEP = int(os.environ.get("AN4_STEP", 1))  # with 4, every fourth speaker
SST_STEP = int(os.environ.get("SST_STEP", 1))  # with 4, every fourth row
SCRATCH = Path(os.environ.get("SCRATCH", ""))  # an empty folder for each measurement


def read(name):
    return pd.read_csv(DATA / name, dtype=str, keep_default_na=False)


def librispeech():
    rows = read("librispeech/manifest.csv").sort_values("id")
    return rows.assign(audio=f"{DATA.absolute()}/librispeech/" + rows["audio"])


def an4():
    """Whole speakers, with a dev split, so that both sides need no rule for carving one."""
    rows = read("an4/manifest.csv").sort_values("id")
    number = pd.factorize(rows["speaker"], sort=True)[0]
    rows["split"] = np.array(["train"] * 3 + ["dev", "test"])[number // AN4_STEP % 5]
    rows["audio"] = f"{DATA.absolute()}/an4/" + rows["audio"]
    return rows[number % AN4_STEP == 0].reset_index(drop=True)


def speech():
    """What the recognisers' rows hear."""
    return {"librispeech": librispeech, "an4": an4}[os.environ.get("SPEECH", "librispeech")]()


def sst():
    return read("sst/manifest.csv")[::SST_STEP].reset_index(drop=True)


def sentences():
    """Four sources of 800 commands. As in any study, many strings occur in several."""
    rows = read("slurp/manifest.csv").groupby("sentence").filter(lambda part: len(part) >= 3)
    nth = rows.groupby("sentence").nth
    heard = {f"asr{number}": list(nth(number)["asr"][:800]) for number in range(3)}
    return {"text": list(nth(0)["text"][:800])} | heard


@cache
def mels():
    """Random inputs for Whisper's encoder, whose work does not depend on what it hears."""
    return list(np.random.default_rng(0).uniform(-1, 1, (16, 80, 3000)).astype(np.float32))


@cache
def features(width):
    """Standardised, correlated features of four overlapping classes, in IEMOCAP's number."""
    random, train = np.random.default_rng(0), 3259
    labels = random.choice(4, train + 1241, p=[0.19, 0.27, 0.33, 0.21])
    causes = random.normal(size=(len(labels), 768))
    causes[:, :40] += 0.2 * random.normal(size=(4, 40))[labels]
    x = causes / np.arange(1, 769) @ random.normal(size=(768, width))
    x += 0.01 * random.normal(size=x.shape)
    x = (x - x[:train].mean(0)) / x[:train].std(0)
    return x[:train], labels[:train], x[train:]


@cache
def votes():
    """Twelve systems that are right on 60 % of 2,272 clips. Two classes, so odd votes never tie."""
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 2272)
    return np.where(random.random((12, 2272)) < 0.6, truth, 1 - truth), truth


@cache
def pairs():
    rows = pd.concat([read("slurp/manifest.csv")] * 8)
    return tuple([" ".join(text.split()) for text in rows[column]] for column in ("text", "asr"))


def transcript_files():
    """100,000 pairs of SLURP's, made distinct by two more words, as lines of `id text`."""
    rows, random = pd.concat([read("slurp/manifest.csv")] * 8)[:100_000], np.random.default_rng(0)
    words = np.unique(rows["text"].str.split().explode().to_numpy(str))
    first, last = random.choice(words, (2, len(rows)))
    for column in ("text", "asr"):
        lines = (f"u{n} {first[n]} {text} {last[n]}\n" for n, text in enumerate(rows[column]))
        (SCRATCH / f"{column}.txt").write_text("".join(lines))
    return SCRATCH / "text.txt", SCRATCH / "asr.txt"
