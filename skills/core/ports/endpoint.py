"""Which model does a job, where it runs, and what it may cost."""

import ipaddress
import re
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

Purpose = Literal["distil", "consolidate", "answer"]
Api = Literal["openai", "anthropic", "ollama"]
PURPOSES: tuple[Purpose, ...] = ("distil", "consolidate", "answer")


class Provider(NamedTuple):
    url: str
    api: Api = "openai"
    context: int = 16_384


PROVIDERS = {
    "ollama": Provider("http://127.0.0.1:11434/v1", "ollama", 8192),
    "llama.cpp": Provider("http://127.0.0.1:8080/v1", context=8192),
    "openai": Provider("https://api.openai.com/v1"),
    "anthropic": Provider("https://api.anthropic.com/v1", "anthropic"),
    "openrouter": Provider("https://openrouter.ai/api/v1"),
    "deepseek": Provider("https://api.deepseek.com/v1"),
}


class Endpoint(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    url: str = Field(description="The API's address, up to and including /v1.")
    model: str = Field(min_length=1, max_length=200, description="The model's name there.")
    api: Api = "openai"
    key: SecretStr | None = None
    price_in: float | None = Field(None, ge=0, description="Dollars for a million tokens sent.")
    price_out: float | None = Field(None, ge=0, description="Dollars for a million tokens received.")
    cap: float = Field(5.0, ge=0, description="The most dollars to spend in a calendar month.")
    context: int = Field(8192, ge=2048, description="The tokens that one call may use, in and out.")
    timeout: float = Field(900.0, gt=0, description="Seconds to wait for one answer.")

    @field_validator("url")
    @classmethod
    def _is_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
            raise ValueError("write it like http://127.0.0.1:11434/v1")
        if parts.username or parts.query or parts.fragment:
            raise ValueError("give the address alone, and the key apart from it")
        return re.sub(r"(/chat/completions|/messages)?/*$", "", url, count=1)

    @field_validator("key")
    @classmethod
    def _is_key(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not re.fullmatch(r"[!-~]{0,1000}", text):
            raise ValueError("a key is one word of plain letters, digits and marks; copy it again")
        return SecretStr(text) if text else None

    @model_validator(mode="after")
    def _is_priced(self) -> Self:
        if not self.nearby and (self.price_in is None or self.price_out is None):
            raise ValueError(
                "the spending cap needs price_in and price_out, in dollars for a million tokens. "
                "Take them from the provider's price list, or give 0 for a free model"
            )
        return self

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def on_this_machine(self) -> bool:
        return self.host == "localhost" or bool(self._address and self._address.is_loopback)

    @property
    def nearby(self) -> bool:
        """On this machine or its own network, where a model costs nothing unless a price is given."""
        if self._address:
            return not self._address.is_global
        return "." not in self.host or self.host.endswith((".local", ".lan", ".internal", ".home.arpa"))

    @property
    def where(self) -> str:
        """Where text goes, for a person to read."""
        if self.nearby and self.model.endswith((":cloud", "-cloud")):
            return f"Ollama's cloud, by way of {self.host}"
        if self.on_this_machine:
            return f"the server at {urlsplit(self.url).netloc}, on this machine"
        return f"{self.host}, on your own network" if self.nearby else self.host

    @property
    def _address(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None

    def price(self, tokens_in: int, tokens_out: int) -> float:
        return (tokens_in * (self.price_in or 0) + tokens_out * (self.price_out or 0)) / 1e6
