"""The [web] table."""

from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

LOOPBACK = "127.0.0.1"


class WebSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    address: str = Field("", description="Where people reach the upload page. Without it, no link is handed out.")
    port: int = Field(8477, ge=0, le=65535, description="The port that the upload page listens on.")
    listen: str = Field("", description="The interface to listen on: all for a plain http address, else loopback.")
    link_minutes: float = Field(30, gt=0, description="How long an upload link may wait to be used.")

    @field_validator("address")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        parts = urlsplit(address := address.strip().rstrip("/"))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if address and (not usable or parts.query or parts.fragment or parts.username or " " in address):
            raise ValueError("write it like https://files.example.org or http://192.168.1.20:8477")
        return address

    @property
    def interface(self) -> str:
        """An https address means a proxy in front, which reaches the page on loopback."""
        parts = urlsplit(self.address)
        direct = parts.scheme == "http" and parts.hostname not in ("localhost", LOOPBACK, "::1")
        return self.listen or ("0.0.0.0" if direct else LOOPBACK)
