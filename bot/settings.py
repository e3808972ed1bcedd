"""Settings: hearthkeep.toml in the data folder, under HEARTHKEEP_* variables."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from adapters.agents.mcp.settings import McpSettings
from adapters.discord.settings import DiscordSettings
from adapters.matrix.settings import MatrixSettings
from adapters.shares.settings import ShareSettings
from adapters.web.settings import WebSettings
from skills.core.disk import decode, expanded, write_whole
from skills.core.errors import Refusal
from skills.core.options import Options

FILE_NAME = "hearthkeep.toml"
PREFIX = "HEARTHKEEP_"


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_nested_delimiter="_", env_nested_max_split=1, env_ignore_empty=True
    )

    database_url: SecretStr | None = Field(None, description="A PostgreSQL URL. Without one, SQLite is used.")
    embedder: str = Field("Xenova/all-MiniLM-L6-v2", description="The embedding model: a hub name or a folder.")
    workers: int = Field(4, ge=1, le=64, description="How many tasks run at once.")
    discord: DiscordSettings = Field(default_factory=DiscordSettings)
    matrix: MatrixSettings = Field(default_factory=MatrixSettings)
    shares: ShareSettings = Field(default_factory=ShareSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    mcp: McpSettings = Field(default_factory=McpSettings)

    @property
    def url(self) -> str | None:
        return self.database_url.get_secret_value() if self.database_url else None

    @property
    def has_chat(self) -> bool:
        return self.discord.configured or self.matrix.configured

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
        return expanded(named).absolute()
    from platformdirs import user_data_path

    return user_data_path("hearthkeep")


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.exists() else ""


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(path))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Refusal(f"I cannot read {path}: {getattr(error, 'strerror', error)}. Correct the file.") from error


def described() -> dict[str, FieldInfo]:
    """Every setting, by its dotted name."""
    found: dict[str, FieldInfo] = {}
    for name, field in Settings.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            found |= {f"{name}.{inner}": each for inner, each in field.annotation.model_fields.items()}
        else:
            found[name] = field
    return found


def variable(name: str) -> str:
    return PREFIX + name.replace(".", "_").upper()


def _problem(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"The setting {name} is wrong: {error['msg']}."
    near = difflib.get_close_matches(name, [*described(), *Settings.model_fields], n=1)
    return f"There is no setting {name}." + (f" Did you mean {near[0]}?" if near else "")


def _refuse_mistyped_variables() -> None:
    """Only near misses, because scripts and orchestrators set HEARTHKEEP_* variables of their own."""
    known = [variable(name).removeprefix(PREFIX) for name in (*described(), *Settings.model_fields)]
    for name in (each.removeprefix(PREFIX) for each in os.environ if each.startswith(PREFIX)):
        if name not in known and not name.startswith(("MODELS_", "MODEL_SERVERS_")):
            for near in difflib.get_close_matches(name, known, n=1, cutoff=0.8):
                raise Refusal(f"There is no setting {PREFIX}{name}. Did you mean {PREFIX}{near}?")


def load() -> Settings:
    data = data_folder()
    _refuse_mistyped_variables()
    if "data" in (values := _read(data / FILE_NAME)):
        raise Refusal(f"Take the setting data out of {data / FILE_NAME}. Only {PREFIX}DATA can move the folder.")
    try:
        settings = Settings(**values, data=data)
    except ValidationError as error:
        problems = " ".join(map(_problem, error.errors()))
        raise Refusal(f"{problems} Look in {data / FILE_NAME} and at the {PREFIX}* variables.") from None
    except SettingsError as error:
        raise Refusal(f"A {PREFIX}* variable cannot be read: {error}. Write lists as JSON, like [1, 2].") from None
    return settings.model_copy(update={"data": data})


def save(data: Path, table: str | None, values: dict[str, Any]) -> None:
    """Set values in one table of the file, or at its top, keeping the rest and its comments. None removes one."""
    import tomlkit

    path = data / FILE_NAME
    document = tomlkit.parse(_text(path))
    section = document.setdefault(table, tomlkit.table()) if table else document
    for name, value in values.items():
        if value is None:
            section.pop(name, None)
        else:
            section[name] = value
    write_whole(path, tomlkit.dumps(document))
