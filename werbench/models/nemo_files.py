"""Finds and opens NeMo checkpoints. Only `restore` and `quiet` import NeMo."""

import io
import logging
import tarfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from werbench import hub
from werbench.components import Seen
from werbench.errors import InputError, describe, suggestion
from werbench.files.atomic import replacing
from werbench.models import folder

QUARTZNET = "stt_en_quartznet15x5"
_NGC = "https://api.ngc.nvidia.com/v2/models/nvidia"
# NeMo 3 still runs these models but no longer lists them.
UNLISTED = {
    QUARTZNET: f"{_NGC}/nemo/{QUARTZNET}/versions/1.0.0rc1/files/{QUARTZNET}.nemo",
    "QuartzNet15x5Base-En": f"{_NGC}/nemospeechmodels/versions/1.0.0a5/files/"
    "QuartzNet15x5Base-En.nemo",
}
SUFFIX = ".nemo"


def _file_or_name(model: str | Path) -> str | Path:
    return Path(model) if str(model).endswith(SUFFIX) else model


NemoModel = Annotated[str | Path, AfterValidator(_file_or_name)]
"""A `.nemo` file, a name in NeMo's catalogue, or a hub id with an optional `@revision`."""


def revision(model: str | Path | None) -> str | None:
    """What a name stands for today. A file needs none: its digest is in the settings."""
    if not isinstance(model, str) or model in UNLISTED:
        return None
    # Each NeMo release ties a catalogue name to one version of the weights.
    return _from_hub(model).parent.name if "/" in model else metadata.version("nemo_toolkit")


def check(model: str | Path) -> None:
    if isinstance(model, Path):
        _record(model)


def seen(model: str | Path | None) -> Seen:
    """What a model was trained on here. Of other models, nothing is known."""
    record = _record(model) if isinstance(model, Path) else None
    return Seen() if record is None else folder.seen_in(record, model)


def _record(file: Path) -> bytes | None:
    try:
        with tarfile.open(file) as archive:
            members = {Path(member.name).name: member for member in archive if member.isfile()}
            if "model_config.yaml" not in members:
                raise tarfile.TarError("it has no model_config.yaml")
            content = (
                archive.extractfile(members[folder.RECORD]) if folder.RECORD in members else None
            )
            return content.read() if content else None
    except (tarfile.TarError, OSError, EOFError) as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise InputError(f"{file} is not a NeMo checkpoint ({reason}).") from error


def check_writable(file: Path) -> None:
    """Before training: `out` must be new, or an earlier model that was trained here."""
    if file.suffix != SUFFIX:
        raise InputError(f"`out` must end in {SUFFIX}, and {file} does not.")
    if file.exists() and _record(file) is None:
        raise InputError(f"{file} was not trained here and is not overwritten. Change `out`.")


def save(network: Any, file: Path, record: str) -> None:
    """Write an ordinary `.nemo` file, with the record of its training as one more member."""
    member = tarfile.TarInfo(f"./{folder.RECORD}")
    member.size = len(content := record.encode())
    with replacing(file) as temporary:
        network.save_to(str(temporary))
        with tarfile.open(temporary, "a") as archive:
            archive.addfile(member, io.BytesIO(content))


@contextmanager
def quiet() -> Iterator[None]:
    """NeMo and its dependencies log pages of notes while they import and build a model."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


@quiet()
def restore(model: str | Path) -> Any:
    """A CTC model on the CPU. NeMo refuses a config that names classes outside its own list."""
    import torch
    from nemo.collections.asr.models import EncDecCTCModel
    from nemo.core.connectors.save_restore_connector import SaveRestoreConnector

    class WeightsOnly(SaveRestoreConnector):  # type: ignore[misc]
        # NeMo's own leaves it to an environment variable.
        @staticmethod
        def _load_state_dict_from_disk(model_weights: str, map_location: Any = "cpu") -> Any:
            return torch.load(model_weights, map_location, weights_only=True)

    file = model if isinstance(model, Path) else _download(model)
    try:
        network = EncDecCTCModel.restore_from(
            str(file), map_location=torch.device("cpu"), save_restore_connector=WeightsOnly()
        )
    except Exception as error:
        raise InputError(
            f"'{model}' does not load as a NeMo CTC model of plain weights: {describe(error):.300}"
        ) from error
    if not isinstance(network, EncDecCTCModel):
        raise InputError(f"'{model}' is a NeMo {type(network).__name__}, not a CTC model.")
    return network


def _download(name: str) -> Path:
    from nemo.collections.asr.models import EncDecCTCModel, EncDecCTCModelBPE
    from nemo.utils.data_utils import resolve_cache_dir
    from torch.hub import download_url_to_file

    if "/" in name:
        return _from_hub(name)
    urls = UNLISTED | {
        entry.pretrained_model_name: entry.location
        for kind in (EncDecCTCModel, EncDecCTCModelBPE)
        for entry in kind.list_available_models()
    }
    if name not in urls:
        raise InputError(f"NeMo has no CTC model '{name}'. {suggestion(name, urls)}")
    file = Path(resolve_cache_dir(), name + SUFFIX)
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            # NeMo's own downloader would take an interrupted download for the model ever after.
            download_url_to_file(urls[name], str(file), progress=False)
        except OSError as error:
            raise InputError(
                f"{urls[name]} could not be fetched ({error}). Check your connection, "
                f"or download the {SUFFIX} file yourself and name it as `model`."
            ) from error
    return file


def _from_hub(model: str) -> Path:
    file = model.partition("@")[0].rpartition("/")[2] + SUFFIX
    try:
        return hub.file(model, file)
    except Exception as error:
        raise InputError(
            f"The Hugging Face hub did not serve {file} from '{model}' ({type(error).__name__}). "
            f"Check the name and your connection. A local file's name must end in {SUFFIX}."
        ) from error
