"""The [matrix] table of the settings."""

import re
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

_ACCOUNT = re.compile(r"@[^\s:]+:\S+")
_SERVER = re.compile(r"(\[[0-9a-fA-F:.]+\]|[A-Za-z0-9.-]+)(:\d+)?")
_ROOM = re.compile(r"!\S+|#[^\s:]+:\S+")


class MatrixSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    homeserver: str = Field("", description="The address of the bot's homeserver, such as https://matrix.example.org.")
    user: str = Field("", description="The bot's own account, such as @hearthkeep:example.org.")
    password: SecretStr | None = Field(
        None, description="Used once, to log in. Not needed after `hearthkeep setup` or the first start."
    )
    allowed_accounts: list[str] = Field([], description="Accounts that may join, such as @sam:example.org.")
    allowed_servers: list[str] = Field(
        [], description="Servers all of whose accounts may join. Never list one that is open to the public."
    )
    rooms: list[str] = Field(
        [], description="Shared rooms in which dropped files are imported, by id (!abc) or alias (#home:example.org)."
    )

    @property
    def configured(self) -> bool:
        return bool(self.homeserver and self.user)

    def admits(self, account: str) -> bool:
        return account in self.allowed_accounts or account.partition(":")[2].lower() in self.allowed_servers

    @field_validator("homeserver")
    @classmethod
    def _address(cls, address: str) -> str:
        address = address.strip()
        if not address:
            return ""
        parts = urlsplit(address if "://" in address else f"https://{address}")
        if parts.scheme not in ("http", "https") or not _SERVER.fullmatch(parts.netloc):
            raise ValueError("write the homeserver's address like https://matrix.example.org")
        return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"

    @field_validator("user")
    @classmethod
    def _user(cls, user: str) -> str:
        return user and _matching([user], _ACCOUNT, "@hearthkeep:example.org")[0]

    @field_validator("allowed_accounts")
    @classmethod
    def _accounts(cls, accounts: list[str]) -> list[str]:
        return _matching(accounts, _ACCOUNT, "@sam:example.org")

    @field_validator("allowed_servers")
    @classmethod
    def _servers(cls, servers: list[str]) -> list[str]:
        return [server.lower() for server in _matching(servers, _SERVER, "example.org")]

    @field_validator("rooms")
    @classmethod
    def _rooms(cls, rooms: list[str]) -> list[str]:
        return _matching(rooms, _ROOM, "#home:example.org or !abc")


def _matching(values: list[str], pattern: re.Pattern[str], example: str) -> list[str]:
    for value in values:
        if not pattern.fullmatch(value.strip()):
            raise ValueError(f"write {value!r} like {example}")
    return [value.strip() for value in values]
