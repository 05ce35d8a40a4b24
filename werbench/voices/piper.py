"""Piper: small VITS voices that run on ONNX Runtime, faster than real time on one core."""

import json
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from werbench import audio, digest, hub
from werbench.audio import Samples
from werbench.components import ONE_OR_MORE, Speak, Voice
from werbench.errors import InputError, listing
from werbench.runtime import Runtime

_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_USUAL = {"en": ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]}
_PACE = (0.9, 1.1)  # of a voice's own
_MOST_CHARACTERS = 400  # at once, since memory grows with the square of a sentence's length
_PAUSE = 0.2  # seconds, around each sentence
_PEAK = 0.5


def _name_or_file(voice: str | Path) -> str | Path:
    if str(voice).endswith(".onnx"):
        return Path(voice)
    if not _NAME.fullmatch(str(voice)):
        raise ValueError(
            f"'{voice}' is neither a name like de_DE-thorsten-medium nor an .onnx file"
        )
    return str(voice)


class Piper(Voice):
    """Speaks with Piper, whose voices cover some forty languages."""

    needs = {"piper": "werbench[speech]"}
    unkeyed = frozenset({"voices"})  # each voice has a key of its own

    voices: Annotated[list[Annotated[str | Path, AfterValidator(_name_or_file)]], ONE_OR_MORE] = (
        Field(default_factory=list)
    )
    """Names in the hub's rhasspy/piper-voices, or .onnx files with their .onnx.json beside them.
    Each speaks the rows in its language. English has three by default."""

    def names(self, language: str) -> Sequence[str]:
        spoken = {str(voice): _language(voice) for voice in self.voices}
        if not language and len(set(spoken.values())) != 1:
            raise InputError(
                "the text's language is unsure, so no voice can be chosen. Set `language`"
            )
        named = [name for name, own in spoken.items() if language in (own, "")]
        if not named and language not in _USUAL:
            others = f"{listing(spoken)} speak another" if spoken else "it has none by default"
            raise InputError(
                f"no voice speaks the language '{language}': {others}. Name some from "
                f"https://huggingface.co/{_REPOSITORY}, as in "
                "`speech: {voices: [de_DE-thorsten-medium]}`"
            )
        return named or _USUAL[language]

    def identity_of(self, name: str) -> object:
        if name.endswith(".onnx"):
            return [digest.of_path(Path(name + ending)) for ending in ("", ".json")]
        return [name, {"revision": _revision(name)}]

    def load(self, runtime: Runtime, name: str) -> Speak:
        import onnxruntime
        from piper import PiperConfig, PiperVoice, SynthesisConfig

        model, settings = _files(name)
        options = onnxruntime.SessionOptions()
        # The last bits of a sum depend on the thread count. Workers share the cores instead.
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        config = PiperConfig.from_dict(_settings(settings))
        voice = PiperVoice(session, config)
        pause = np.zeros(round(_PAUSE * config.sample_rate), np.float32)

        def speak(text: str, seed: int) -> Samples:
            random = Random(seed)
            # Its noise cannot be seeded for one call, so it is off, and the pace varies instead.
            manner = SynthesisConfig(
                speaker_id=random.randrange(config.num_speakers),
                length_scale=config.length_scale * random.uniform(*_PACE),
                noise_scale=0,
                noise_w_scale=0,
            )
            parts = [pause]
            for passage in textwrap.wrap(text.replace("[", " "), _MOST_CHARACTERS):  # [[ is IPA
                for sentence in voice.synthesize(passage, manner):
                    parts += [_PEAK * sentence.audio_float_array, pause]
            return audio.resample(np.concatenate(parts), config.sample_rate, audio.RATE)

        return speak


def _in_repository(name: str) -> str:
    locale, speaker, quality = name.split("-")
    return f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"


def _files(name: str) -> tuple[Path, Path]:
    if name.endswith(".onnx"):
        return Path(name), Path(f"{name}.json")
    pinned, model = f"{_REPOSITORY}@{_revision(name)}", _in_repository(name)
    return hub.file(pinned, model), hub.file(pinned, f"{model}.json")


def _revision(name: str) -> str:
    try:
        return hub.commit_of(_REPOSITORY, f"{_in_repository(name)}.json")
    except InputError as error:
        raise InputError(
            f"speech: the Hugging Face hub did not serve the voice '{name}' of {_REPOSITORY}. "
            "Check its name and your connection."
        ) from error


def _language(voice: str | Path) -> str:
    if isinstance(voice, str):
        return voice.partition("_")[0]
    settings = _settings(Path(f"{voice}.json"))
    family: str = settings.get("language", {}).get("family") or settings["espeak"]["voice"]
    return family.partition("-")[0]


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"the voice's settings cannot be read from {path}: {error}") from error
    if not isinstance(settings, dict) or not {"espeak", "phoneme_id_map"} <= settings.keys():
        raise InputError(f"{path} does not hold the settings of a Piper voice")
    return settings
