"""What a researcher would write without werbench. Each function returns what is compared."""

import os
import re
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
from inputs import (
    BERT,
    CS,
    SCRATCH,
    SST_MODELS,
    WAV2VEC2,
    WHISPER,
    an4,
    features,
    pairs,
    sentences,
    speech,
    sst,
    votes,
)


def transcripts(model, **options):
    import soundfile
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", model, device="cpu")
    clips = [soundfile.read(path, dtype="float32")[0] for path in speech()["audio"]]
    return [answer["text"].strip() for answer in recognise(clips, **options)]


def wav2vec2():
    return transcripts(WAV2VEC2)


def whisper():
    greedy = {"num_beams": 1, "language": "en", "task": "transcribe"}
    return transcripts(WHISPER, generate_kwargs=greedy)


def text_encoding():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(BERT, device="cpu")
    return np.concatenate([model.encode(texts) for texts in sentences().values()])


def pooled(name, sources):
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    for texts in sources:
        batches = [list(texts[i : i + 32]) for i in range(0, len(texts), 32)]
        with torch.inference_mode():
            tokens = (tokenizer(batch, padding=True, return_tensors="pt") for batch in batches)
            yield torch.cat([model(**batch).pooler_output for batch in tokens]).numpy()


def classify(x, rows):
    """Test UAR, and every row's prediction, at the C that is best on dev."""
    from sklearn.metrics import balanced_accuracy_score as uar
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    y, train, test = rows["label"], rows["split"] == "train", rows["split"] == "test"
    dev = ~train & ~test
    svms = (make_pipeline(StandardScaler(), LinearSVC(C=c, class_weight="balanced")) for c in CS)
    fits = [svm.fit(x[train], y[train]) for svm in svms]
    predicted = max(fits, key=lambda fit: uar(y[dev], fit.predict(x[dev]))).predict(x)
    return uar(y[test], predicted[test]), predicted


def transcript_study():
    rows = sst()
    features = (x for name in SST_MODELS for x in pooled(name, [rows["text"], rows["asr"]]))
    return [classify(x, rows)[0] for x in features]


def audio_study():
    import audio_script

    return audio_script.audio_study()


_NKULULEKO = """
[EXP]
root = ./
name = an4
[DATA]
databases = ['train', 'test']
target = kind
train = train.csv
train.type = csv
train.split_strategy = train
test = test.csv
test.type = csv
test.split_strategy = test
[FEATS]
type = ['os']
set = ComParE_2016
scale = standard
[MODEL]
type = svm
kernel = linear
C_val = 0.001
class_weight = True
n_jobs = {cores}
"""


def nkululeko():
    """It needs another version of pandas, so NKULULEKO_PYTHON names its own environment's."""
    rows = an4().rename(columns={"audio": "file", "label": "kind"})
    # It has no use for a dev split, so it trains on those clips too.
    for split, part in rows.groupby(rows["split"].replace("dev", "train")):
        part[["file", "speaker", "kind"]].to_csv(SCRATCH / f"{split}.csv", index=False)
    (SCRATCH / "an4.ini").write_text(_NKULULEKO.format(cores=os.cpu_count()))
    command = [os.environ["NKULULEKO_PYTHON"], "-m", "nkululeko.nkululeko", "--config", "an4.ini"]
    log = subprocess.check_output(command, cwd=SCRATCH, stderr=subprocess.STDOUT, text=True)
    return [float(re.findall(r"UAR: (\d*\.\d+)", log)[-1])]


def compare():
    import opensmile

    levels = [opensmile.Smile(feature_level=level) for level in ("func", "lld", "lld_de")]
    found = [[smile.process_file(path) for smile in levels] for path in an4()["audio"]]
    return pd.concat([tables[0] for tables in found]).to_numpy()


def choose_c(kind, width):
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    x, y, test = features(width)
    model = LinearSVC if kind == "svm" else LogisticRegression
    fits = (model(C=c, class_weight="balanced", max_iter=1000).fit(x, y) for c in CS)
    return [fit.predict(test) for fit in fits]


def fusion():
    from scipy.stats import mode
    from sklearn.metrics import recall_score

    ballots, truth = votes()
    subsets = (subset for size in range(3, 13) for subset in combinations(range(12), size))
    return {
        subset: recall_score(truth, mode(ballots[list(subset)]).mode, average="macro")
        for subset in subsets
    }


def error_counts():
    import jiwer

    references, hypotheses = pairs()
    words = jiwer.process_words(references, hypotheses)
    letters = jiwer.process_characters(references, hypotheses)
    edits = letters.substitutions + letters.deletions + letters.insertions
    return [words.substitutions, words.deletions, words.insertions, edits]


def score(*files):
    import jiwer
    from whisper_normalizer.english import EnglishTextNormalizer

    normalise = EnglishTextNormalizer()
    said, heard = (
        [normalise(line.partition(" ")[2]) for line in file.read_text().splitlines()]
        for file in files
    )
    return [jiwer.wer(said, heard), jiwer.cer(said, heard)]
