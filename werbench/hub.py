"""Models named by a hub id (`owner/name`, optionally `@revision`) or by a local folder."""

import json
from pathlib import Path
from typing import Any

from werbench import digest
from werbench.errors import InputError

_SETTINGS = ("*.json", "*.txt", "*.model", "*.codes", "*.jinja")  # all but the weights


def revision(model: str | Path) -> str:
    """The hub commit that a run will load, or the digest of a local model."""
    return digest.of_path(model) if isinstance(model, Path) else commit_of(model)


def folder(model: str | Path, *extras: str) -> str:
    """A local folder that holds exactly what `revision` named, downloaded if need be.

    `extras` are patterns of further files. Given a hub id, transformers asks the hub about optional
    files on every load, and retries for minutes when it is offline.
    """
    if isinstance(model, Path):
        return str(model)
    if extras:
        _download(model, *extras, nested=True)
    found = _download(model, *_SETTINGS, "model.safetensors", "model-*.safetensors")
    if any(Path(found).glob("model*.safetensors")):
        return found
    return _download(model, "pytorch_model*.bin")


def config(model: str | Path, name: str = "config.json") -> Any:
    """One of a model's JSON files, or {} if it has none. Fetches no weights."""
    path = Path(model if isinstance(model, Path) else _download(model, "config.json", name)) / name
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}") from error


def _download(model: str, *patterns: str, nested: bool = False) -> str:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class OnlyIfSlow(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"delay": 2})  # type: ignore[no-untyped-call]

    return snapshot_download(
        model.partition("@")[0],
        revision=commit_of(model),
        allow_patterns=list(patterns),
        ignore_patterns=None if nested else "*/*",
        tqdm_class=OnlyIfSlow,
    )


def commit_of(model: str, name: str = "config.json") -> str:
    """The commit at which a repository's small file was downloaded, or now is."""
    try:
        found = file(model, name)
    except Exception as error:
        raise InputError(
            f"The model '{model}' is not a folder, and the Hugging Face hub did not serve it "
            f"({type(error).__name__}). Check its name and your connection."
        ) from error
    return found.parents[name.count("/")].name


def file(model: str, name: str) -> Path:
    """The downloaded revision comes first: a study then works offline and stays reproducible."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, _, wanted = model.partition("@")
    found = try_to_load_from_cache(repository, name, revision=wanted or None)
    if not isinstance(found, str):
        found = hf_hub_download(repository, name, revision=wanted or None)
    return Path(found)
