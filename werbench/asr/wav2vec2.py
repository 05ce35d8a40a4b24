"""Any Hugging Face CTC model: wav2vec 2.0, HuBERT, WavLM and their relatives."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from werbench import audio, hub
from werbench.asr import fairseq, mms
from werbench.asr.multilingual import Language, Multilingual
from werbench.asr.passes import in_passes
from werbench.asr.windows import WHOLE, in_windows
from werbench.audio import Samples
from werbench.components import CtcRecognizer, Emissions, Model
from werbench.errors import InputError
from werbench.models.labels import labels_of
from werbench.runtime import Runtime

_SHORTEST = 1600  # samples; the convolutions cannot take a clip under 400
_SECONDS_A_PASS = {"cpu": 12, "cuda": 320}

Inputs = Callable[[Samples], dict[str, Any]]  # one clip to the network's arguments


class Wav2Vec2(Multilingual, CtcRecognizer):
    """wav2vec 2.0 from the hub or from fairseq, or any other CTC model that transformers loads."""

    supports_bfloat16 = True
    int8_models = ("facebook/wav2vec2-base-960h",)
    gpu_batch_size = 128

    model: Model = "facebook/wav2vec2-base-960h"
    """A hub id, a folder, or a fine-tuned fairseq checkpoint (`.pt`)."""
    dictionary: Path | None = None
    """A fairseq checkpoint's dictionary. By default, `dict.ltr.txt` beside it."""
    language: Language | None = None
    """For MMS: the language, or an adapter's name. By default, the study's language."""

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        del settings["dictionary"], settings["language"]
        if adapter := mms.adapter(self.model, self.language):
            settings["adapter"] = adapter
        if self._is_fairseq:
            settings["labels"] = self._fairseq_labels()
        return settings

    def check(self) -> None:
        if self._is_fairseq:
            self._fairseq_labels()
        elif str(self.model).endswith(".pt"):
            raise InputError(f"The checkpoint {self._folder / self.model} does not exist.")
        elif self.dictionary:
            raise InputError("`dictionary` is for a fairseq checkpoint. Name its file as `model`.")

    def load(self, runtime: Runtime) -> Callable[[list[Samples]], list[Emissions]]:
        import torch

        from werbench.asr import wav2vec2_batch

        load = self._from_fairseq if self._is_fairseq else self._from_hub
        network, inputs_of, labels = load(runtime)
        can_batch = wav2vec2_batch.can_batch(network.config)
        seconds = _SECONDS_A_PASS.get(runtime.device_kind, 0) if can_batch else 0

        @torch.inference_mode()
        def alone(clip: Samples) -> Samples:
            return _log_probs(network(**inputs_of(audio.pad(clip, _SHORTEST))).logits[0])

        @torch.inference_mode()
        def together(clips: list[Samples]) -> list[Samples]:
            if len(clips) == 1 or max(map(len, clips)) > WHOLE:
                return [in_windows(alone, clip) for clip in clips]
            waves = [inputs_of(audio.pad(clip, _SHORTEST))["input_values"][0] for clip in clips]
            return [_log_probs(logits) for logits in wav2vec2_batch.logits(network, waves)]

        return lambda clips: [Emissions(own, labels) for own in in_passes(together, clips, seconds)]

    def _from_hub(self, runtime: Runtime) -> tuple[Any, Inputs, list[str]]:
        from transformers import AutoFeatureExtractor, AutoModelForCTC, AutoTokenizer

        from werbench import inference

        network = inference.pretrained(AutoModelForCTC, self.model, runtime, ("masked_spec_embed",))
        extractor = AutoFeatureExtractor.from_pretrained(hub.folder(self.model))
        adapter = mms.adapter(self.model, self.language)
        vocabulary = {"target_lang": adapter} if adapter else {}
        tokenizer = AutoTokenizer.from_pretrained(hub.folder(self.model), **vocabulary)
        if adapter:
            hub.folder(self.model, f"adapter.{adapter}.*")
            network.load_adapter(adapter)

        def inputs_of(clip: Samples) -> dict[str, Any]:
            rate = extractor.sampling_rate
            clip = audio.resample(clip, self.sample_rate, rate)
            return dict(extractor(clip, sampling_rate=rate, return_tensors="pt").to(network.device))

        return network, inputs_of, _labels(tokenizer, network.config)

    def _from_fairseq(self, runtime: Runtime) -> tuple[Any, Inputs, list[str]]:
        import torch

        from werbench import inference
        from werbench.models.fairseq import load

        labels = self._fairseq_labels()
        network, standardises = load(Path(self.model))
        if network.config.vocab_size != len(labels):
            raise InputError(
                f"{self.model} has {network.config.vocab_size} outputs, but its dictionary gives "
                f"{len(labels)}. Name the `dictionary` that it was tuned on."
            )
        inference.prepare(network, runtime)

        def inputs_of(clip: Samples) -> dict[str, Any]:
            wave = torch.tensor(clip, device=network.device)
            if standardises:
                # As fairseq does. transformers' extractor adds a hundredth of this epsilon.
                wave = torch.nn.functional.layer_norm(wave, wave.shape)
            return {"input_values": wave[None]}

        return network, inputs_of, labels

    @property
    def _is_fairseq(self) -> bool:
        return isinstance(self.model, Path) and self.model.is_file()

    def _fairseq_labels(self) -> list[str]:
        path = self.dictionary or Path(self.model).with_name(fairseq.DEFAULT_DICTIONARY)
        if not path.is_file():
            raise InputError(f"{self.model} needs its `dictionary`, and {path} is not a file.")
        return fairseq.labels(path)


def _log_probs(logits: Any) -> Samples:
    return np.asarray(logits.log_softmax(-1).cpu())


def _labels(tokenizer: Any, config: Any) -> list[str]:
    """The text of each output column. Special tokens write nothing, like the blank."""
    delimiter = getattr(tokenizer, "word_delimiter_token", None)
    tokens = tokenizer.convert_ids_to_tokens(list(range(config.vocab_size)))
    labels = labels_of(tokens, {*tokenizer.all_special_tokens, "<s>", "</s>"}, delimiter)
    labels[config.pad_token_id] = ""
    lowers = getattr(tokenizer, "do_lower_case", False)
    return [label.lower() for label in labels] if lowers else labels
