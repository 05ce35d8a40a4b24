"""OpenAI's Whisper, through transformers."""

from typing import Any

from pydantic import Field

from werbench import audio, hub
from werbench.asr.multilingual import Language, Multilingual
from werbench.audio import Samples
from werbench.components import Model, Recognizer, Transcribe
from werbench.errors import InputError
from werbench.runtime import Runtime
from werbench.text.language import code

# Where Whisper's code is not the one that `code` gives.
_OWN_CODES = {"fil": "tl", "jv": "jw", "nb": "no"}


class Whisper(Multilingual, Recognizer):
    """Whisper. A clip over 30 s is transcribed window by window, along its own timestamps."""

    supports_bfloat16 = True
    int8_models = ("openai/whisper-base",)
    gpu_batch_size = 64

    model: Model = "openai/whisper-base"
    """A hub id or a folder."""
    language: Language | None = None
    """By default, the study's. Where that is unknown, or with null, Whisper guesses it."""
    beam: int = Field(1, ge=1, le=20)
    """Beam width; 1 is greedy."""

    def settings(self) -> dict[str, Any]:
        self._own_code()  # refuses before any work, and before the cache is asked
        settings = super().settings()
        if not self._codes() and "language" not in self.model_fields_set:
            settings["language"] = "en"
        return settings

    def _codes(self) -> set[str]:
        """The languages that the model can be told. An English-only model has none."""
        config = hub.config(self.model, "generation_config.json")
        tokens = config.get("lang_to_id", {}) if config.get("is_multilingual") else {}
        return {token.strip("<|>") for token in tokens}

    def _own_code(self) -> str | None:
        if self.language is None:
            return None
        wanted = code(self.language)
        wanted = _OWN_CODES.get(wanted, wanted)
        if wanted not in (self._codes() or {"en"}):
            raise InputError(
                f"The model '{self.model}' does not know the language '{self.language}'. Choose "
                "one that does, or give this recogniser `language: null` to run it all the same."
            )
        return wanted

    def load(self, runtime: Runtime) -> Transcribe:
        import torch
        from transformers import AutoProcessor, WhisperForConditionalGeneration

        from werbench import inference
        from werbench.inference import cross_attention, single_clips

        # On a CPU the decoder is little of the work, and much of what rounding costs.
        exact = None if runtime.may_use_gpu else "decoder"
        kind = WhisperForConditionalGeneration
        network = inference.pretrained(kind, self.model, runtime, exact=exact)
        if network.device.type == "cpu":
            cross_attention.install(network)
            single_clips.install(network)
        processor = AutoProcessor.from_pretrained(hub.folder(self.model))
        window = processor.feature_extractor.n_samples
        options: dict[str, Any] = {"num_beams": self.beam, "do_sample": False}
        language = self._own_code()
        if self._codes():
            options |= {"language": language, "task": "transcribe"}

        @torch.inference_mode()
        def generate(clips: list[Samples], long: bool) -> list[str]:
            inputs = processor(
                [audio.pad(clip, 1) for clip in clips],
                sampling_rate=self.sample_rate,
                truncation=False,
                padding="longest" if long else "max_length",
                return_attention_mask=True,
                return_tensors="pt",
            ).to(network.device)
            tokens = network.generate(**inputs, **options, return_timestamps=long)
            return [t.strip() for t in processor.batch_decode(tokens, skip_special_tokens=True)]

        def transcribe(clips: list[Samples]) -> list[str]:
            short = [clip for clip in clips if len(clip) <= window]
            texts = iter(generate(short, long=False) if short else [])
            return [next(texts) if len(c) <= window else generate([c], long=True)[0] for c in clips]

        return transcribe
