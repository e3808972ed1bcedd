"""Settings: hearthkeep.toml in the data folder, under HEARTHKEEP_* variables."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from adapters.discord.settings import DiscordSettings
from adapters.matrix.settings import MatrixSettings
from adapters.shares.settings import ShareSettings
from adapters.web.settings import WebSettings
from skills.errors import Refusal
from skills.options import Options

FILE_NAME = "hearthkeep.toml"
PREFIX = "HEARTHKEEP_"


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="_", env_nested_max_split=1)

    database_url: SecretStr | None = Field(None, description="A PostgreSQL URL. Without one, SQLite is used.")
    embedder: str = Field("Xenova/all-MiniLM-L6-v2", description="The embedding model: a hub name or a folder.")
    workers: int = Field(4, ge=1, le=64, description="How many tasks run at once.")
    discord: DiscordSettings = Field(default_factory=DiscordSettings)
    matrix: MatrixSettings = Field(default_factory=MatrixSettings)
    shares: ShareSettings = Field(default_factory=ShareSettings)
    web: WebSettings = Field(default_factory=WebSettings)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def data_folder() -> Path:
    if named := os.environ.get(f"{PREFIX}DATA"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("hearthkeep")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise Refusal(f"I cannot read {path}: {error}. Correct the file.") from error


def _problem(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"The setting {name} is wrong: {error['msg']}."
    near = difflib.get_close_matches(name, Settings.model_fields, n=1)
    return f"There is no setting {name}." + (f" Did you mean {near[0]}?" if near else "")


def load() -> Settings:
    data = data_folder()
    try:
        values: dict[str, Any] = _read(data / FILE_NAME) | {"data": data}
        settings = Settings(**values)
    except ValidationError as error:
        problems = " ".join(map(_problem, error.errors()))
        raise Refusal(f"{problems} Look in {data / FILE_NAME} and at the {PREFIX}* variables.") from None
    except SettingsError as error:
        raise Refusal(f"A {PREFIX}* variable cannot be read: {error}. Write lists as JSON, like [1, 2].") from None
    return settings.model_copy(update={"data": data})


def save(data: Path, table: str, values: dict[str, Any]) -> None:
    """Set values in one table of the file, keeping the rest and its comments."""
    import tomlkit

    path = data / FILE_NAME
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig")) if path.exists() else tomlkit.document()
    document.setdefault(table, tomlkit.table()).update(values)
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(tomlkit.dumps(document), encoding="utf-8")
    draft.replace(path)
