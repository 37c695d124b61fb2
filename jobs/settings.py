"""The site's settings: `vte.toml`, overridden by `VTE_*` variables. `docs/settings.md` describes each."""

import difflib
import os
import tomllib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as UnreadableVariable

from jobs.errors import SettingsError

AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


def default_home() -> Path:
    """`.vte` in the clone that the program runs from, or in the user's home folder once it is installed elsewhere."""
    clone = Path(__file__).resolve().parent.parent
    return (clone if (clone / "sql" / "sources").is_dir() else Path.home()) / ".vte"


class Settings(BaseSettings):
    """`Settings(...)` reads its arguments alone; `load_settings()` reads the file and the environment."""

    model_config = SettingsConfigDict(env_prefix="VTE_", env_ignore_empty=True, hide_input_in_errors=True)

    home: AbsolutePath = Field(default_factory=default_home)
    warehouse_url: str | None = Field(default=None, repr=False)
    embedded: bool = True
    source_url: str | None = Field(default=None, repr=False)
    source_query: str = "embedded"
    source_timezone: str = "UTC"
    omop_url: str | None = Field(default=None, repr=False)
    vocabulary: AbsolutePath | None = None
    spark_master: str = "local[*,3]"
    spark_python: str | None = None
    spark_conf: dict[str, str | int | float | bool] = Field(default={}, repr=False)
    window_start: date | None = None
    window_days: int | None = Field(default=None, ge=1, le=100_000)
    batch_size: int | None = Field(default=None, ge=1, le=1_000_000)
    max_withdrawn_share: float = Field(default=0.01, ge=0, le=1)
    max_rejected_share: float = Field(default=0.05, ge=0, le=1)

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], *_: Any, **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["init_settings"],)

    @field_validator("source_timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("not a time zone; use a name such as America/Chicago") from None
        return name

    @field_validator("vocabulary")
    @classmethod
    def _existing_folder(cls, folder: Path | None) -> Path | None:
        if folder and not folder.is_dir():
            raise ValueError(f"there is no folder {folder}")
        return folder

    def folder(self, name: str) -> Path:
        """A folder in the home, made if need be, that only its owner can enter."""
        path = self.home / name
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SettingsError(f"Cannot make {path}: {error.strerror}. Set VTE_HOME to a folder of yours.") from None
        return path


def load_settings() -> Settings:
    settings, faults = sound_settings()
    if faults:
        raise SettingsError(" ".join(faults))
    return settings


def sound_settings() -> tuple[Settings, list[str]]:
    """The settings without those that are wrong, and a message for each of those."""
    values, faults = {}, list(_misspelt_variables())
    for read in (_file_settings, EnvSettingsSource(Settings)):
        try:
            values.update(read())
        except SettingsError as error:
            faults.append(str(error))
        except UnreadableVariable as error:
            faults.append(f"A VTE_* variable that holds a list or table must be JSON: {error}.")
    try:
        return Settings(**values), faults
    except ValidationError as error:
        wrong = {fault["loc"][0]: fault for fault in error.errors()}
    causes = "; ".join(
        f"{name}: {'no such setting' if fault['type'] == 'extra_forbidden' else fault['msg']}"
        for name, fault in wrong.items()
    ).replace("Value error, ", "")
    file = os.environ.get("VTE_CONFIG") or "vte.toml"
    faults.append(f"Wrong setting. {causes}. Mend it in {file} or its VTE_* variable.")
    return Settings(**{name: value for name, value in values.items() if name not in wrong}), faults


def _file_settings() -> dict[str, Any]:
    named = os.environ.get("VTE_CONFIG")
    path = Path(named or "vte.toml").expanduser()
    if not named and not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"Cannot read the settings in {path}: {error.strerror}. Check VTE_CONFIG.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. Text values need quotes.") from None
    # A path in the file means the same from whichever folder the command starts.
    for name, value in values.items():
        if isinstance(value, str) and (name in ("home", "vocabulary") or value.endswith(".sql")):
            values[name] = str(path.resolve().parent / Path(value).expanduser())
    return values


def _misspelt_variables() -> Iterator[str]:
    """A misspelt VTE_WAREHOUSE_URL would otherwise send the labels to the embedded database without a word."""
    known = [name.upper() for name in Settings.model_fields] + ["CONFIG"]
    for variable in os.environ:
        name = variable.removeprefix("VTE_")
        if name != variable and name not in known and (near := difflib.get_close_matches(name, known, 1, 0.8)):
            yield f"{variable} is not a setting. Did you mean VTE_{near[0]}?"
