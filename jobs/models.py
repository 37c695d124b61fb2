"""The model store: one folder a version under `VTE_HOME/models`, and a record of which was put in use when."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from jobs.errors import SettingsError
from jobs.files.writing import private_file
from jobs.locks import file_lock
from jobs.settings import Settings
from vte_models.errors import VteError
from vte_models.neural.card import CARD, read_card

FORMAT = 1
_VERSION = re.compile(r"[0-9a-f]{12}")


class ModelRef(NamedTuple):
    folder: Path
    version: str
    activated_at: datetime


class _InUse(msgspec.Struct):
    versions: list[str]  # the last is in use; a rollback returns to the one before it
    activated_at: datetime
    format: int = FORMAT


def model_in_use(settings: Settings) -> ModelRef | None:
    record = _read_record(settings)
    if record is None:
        return None
    return ModelRef(_store(settings) / record.versions[-1], record.versions[-1], record.activated_at)


def require_model(settings: Settings) -> ModelRef:
    if (model := model_in_use(settings)) is None:
        raise SettingsError(
            "There is no model yet. Train one with `vte train`, or label by the rules alone with --rules-only."
        )
    model_folder(settings, model.version)
    return model


def model_folder(settings: Settings, version: str) -> Path:
    folder = _store(settings) / version
    if not (_VERSION.fullmatch(version) and folder.is_dir()):
        raise SettingsError(
            f"There is no model {version} in {_store(settings)}. `vte model list` shows those there are, "
            "`vte train` makes one, and --rules-only needs none."
        )
    return folder


def stored_folders(settings: Settings) -> list[Path]:
    return [card.parent for card in _store(settings).glob(f"*/{CARD}") if _VERSION.fullmatch(card.parent.name)]


@contextmanager
def draft_folder(settings: Settings) -> Iterator[Path]:
    """Where a model is written before `keep` gives it its name, so that no reader meets half a model."""
    with tempfile.TemporaryDirectory(dir=settings.folder("models"), prefix=".draft-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir(mode=0o700)
        yield draft


def keep(settings: Settings, draft: Path) -> str:
    """Moves a finished draft into the store, and returns its version."""
    version = read_card(draft).version
    if not _VERSION.fullmatch(version):
        raise VteError(f"The model's {CARD} has no valid version. Make the model again with `vte train`.")
    folder = _store(settings) / version
    for file in draft.iterdir():
        file.chmod(0o600)
    with _locked(settings):
        if folder.exists():  # the same weights again; this mends the stored copy if it was damaged
            for file in draft.iterdir():
                file.replace(folder / file.name)
        else:
            draft.rename(folder)
    return version


def install(settings: Settings, folder: Path) -> ModelRef:
    """Copies a model from elsewhere into the store, and puts it in use."""
    read_card(folder)
    with draft_folder(settings) as draft:
        for file in folder.iterdir():
            if file.suffix in (".json", ".safetensors"):
                shutil.copyfile(file, draft / file.name)
        return put_in_use(settings, keep(settings, draft))


def put_in_use(settings: Settings, version: str) -> ModelRef:
    read_card(model_folder(settings, version))
    with _locked(settings):
        record = _read_record(settings)
        versions = record.versions if record else []
        if versions[-1:] != [version]:
            _write_record(settings, [*versions, version])
        return require_model(settings)


def roll_back(settings: Settings) -> ModelRef:
    with _locked(settings):
        record = _read_record(settings)
        if record is None or len(record.versions) < 2:
            raise VteError("No other model was in use before. Pick one from `vte model list` with `vte model use`.")
        read_card(model_folder(settings, record.versions[-2]))
        _write_record(settings, record.versions[:-1])
        return require_model(settings)


def _store(settings: Settings) -> Path:
    return settings.home / "models"


def _locked(settings: Settings) -> AbstractContextManager[None]:
    return file_lock(settings.folder("models") / ".lock")


def _read_record(settings: Settings) -> _InUse | None:
    path = _store(settings) / "in-use.json"
    if not path.exists():
        return None
    try:
        record = msgspec.json.decode(path.read_bytes(), type=_InUse)
    except msgspec.DecodeError:
        record = None
    if record is None or record.format > FORMAT or not record.versions:
        raise SettingsError(f"{path} is damaged or from a later release. Upgrade, or delete it and `vte model use`.")
    return record


def _write_record(settings: Settings, versions: list[str]) -> None:
    with private_file(_store(settings) / "in-use.json") as file:
        file.write(msgspec.json.encode(_InUse(versions, datetime.now(UTC))))
