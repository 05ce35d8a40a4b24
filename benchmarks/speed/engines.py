"""The same models in CTranslate2 and ONNX Runtime, with a worker of one thread for each core.

Usage: python benchmarks/speed/engines.py converts the models once, which no row pays for.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import soundfile
from inputs import BERT, LM, WAV2VEC2, WHISPER, mels, sentences, speech

CONVERTED = LM.with_name("converted")


def on_each_core(function, items):
    """Both engines release Python's lock. The longest go first, so that workers end together."""
    order = sorted(range(len(items)), key=lambda index: -len(items[index]))
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        results = dict(zip(order, workers.map(function, [items[i] for i in order]), strict=True))
    return [results[index] for index in range(len(items))]


def clips():
    return [soundfile.read(path, dtype="float32")[0] for path in speech()["audio"]]


def session(name):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(CONVERTED / f"{name}.onnx", options)


def faster_whisper(arithmetic):
    """Greedy, without timestamps or second attempts, as the others decode."""
    from faster_whisper import WhisperModel

    workers = {"cpu_threads": 1, "num_workers": os.cpu_count()}
    model = WhisperModel(str(CONVERTED / "whisper"), "cpu", compute_type=arithmetic, **workers)
    options = {"language": "en", "beam_size": 1, "temperature": 0, "without_timestamps": True}

    def transcribe(clip):
        return "".join(segment.text for segment in model.transcribe(clip, **options)[0]).strip()

    return on_each_core(transcribe, clips())


def whisper_encoder():
    model = session("whisper-encoder")
    return lambda: on_each_core(lambda mel: model.run(None, {"input": mel[None]})[0][0], mels())


def onnx_wav2vec2():
    import itertools
    import json

    model = session("wav2vec2")
    vocabulary = json.loads((CONVERTED / "vocab.json").read_text())
    letters = {number: token for token, number in vocabulary.items() if len(token) == 1}

    def transcribe(clip):
        wave = (clip - clip.mean()) / np.sqrt(clip.var() + 1e-7)
        best = model.run(None, {"input": wave[None]})[0][0].argmax(1)
        text = "".join(letters.get(number, "") for number, _ in itertools.groupby(best))
        return text.replace("|", " ").strip()

    return on_each_core(transcribe, clips())


def mean_states(forward):
    """As werbench does, each distinct text once, and in batches that hold little padding."""
    from tokenizers import Tokenizer

    texts = [text for source in sentences().values() for text in source]
    tokenizer = Tokenizer.from_file(str(CONVERTED / "bert" / "tokenizer.json"))
    ids = {text: tokenizer.encode(text).ids for text in set(texts)}
    batches = []
    for length in set(map(len, ids.values())):
        alike = [text for text in ids if len(ids[text]) == length]
        batches += [alike[start : start + 64] for start in range(0, len(alike), 64)]
    means = on_each_core(lambda batch: forward([ids[text] for text in batch]).mean(1), batches)
    vectors = {}
    for batch, rows in zip(batches, means, strict=True):
        vectors.update(zip(batch, rows, strict=True))
    return np.array([vectors[text] for text in texts])


def onnx_bert():
    model = session("bert")
    return mean_states(lambda ids: model.run(None, {"input": np.array(ids)})[0])


def ctranslate2_bert():
    from ctranslate2 import Encoder

    model = Encoder(str(CONVERTED / "bert"), inter_threads=os.cpu_count(), intra_threads=1)
    return mean_states(lambda ids: np.array(model.forward_batch(ids).last_hidden_state))


def export(network, example, name, varying):
    import torch

    class FirstOutput(torch.nn.Module):
        def forward(self, input):
            return self.network(input)[0]

    wrapper = FirstOutput().eval()
    wrapper.network = network
    options = {"input_names": ["input"], "dynamic_axes": {"input": varying}, "dynamo": False}
    torch.onnx.export(wrapper, (example,), CONVERTED / f"{name}.onnx", **options)


def convert():
    """CTranslate2 has no wav2vec2 base: it wants a layer norm after each convolution."""
    import torch
    from ctranslate2.converters import TransformersConverter
    from huggingface_hub import hf_hub_download
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModel, AutoModelForCTC

    for name, model in {"whisper": WHISPER, "bert": BERT}.items():
        converter = TransformersConverter(model, copy_files=["tokenizer.json"])
        converter.convert(str(CONVERTED / name), force=True)
    hf_hub_download(WAV2VEC2, "vocab.json", local_dir=CONVERTED)
    export(AutoModelForCTC.from_pretrained(WAV2VEC2), torch.zeros(1, 16_000), "wav2vec2", [1])
    export(AutoModel.from_pretrained(BERT), torch.ones(2, 9, dtype=torch.long), "bert", [0, 1])
    encoder = AutoModel.from_pretrained(WHISPER).encoder
    export(encoder, torch.zeros(1, 80, 3000), "whisper-encoder", [])
    for name, kind in {"wav2vec2": "bart", "bert": "bert", "whisper-encoder": "bart"}.items():
        path = str(CONVERTED / f"{name}.onnx")
        optimize_model(path, kind, opt_level=0).save_model_to_file(path)


if __name__ == "__main__":
    convert()
